package normalize

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// views holds the objects of one walk, by name.
type views [walk.Views]Object

// view is an object with its name.
type view struct {
	name   walk.View
	object Object
}

func (v views) with(other view) views {
	v[other.name] = other.object
	return v
}

// sight says what a walk sees.
type sight struct {
	views views
	// subject is the view that is edited. model, if any, is the view that the edit takes from or compares with.
	subject, model walk.View
	rigour         rigour
	// mirrors shows, as the configuration of an attribute such as object, that of the attribute which it repeats.
	mirrors bool
	// ownText keeps the comments and spellings of a document that the user may have edited, even where the edit
	// comes out with the value of another view's text.
	ownText bool
}

// edit is one walk over an object, to the places that some verbs name.
type edit struct {
	sight
	verbs []*Verb
	// at edits a place, to the credit of all the verbs that name it. An edit that needs more has atStop instead.
	at     func(walk.Site) walk.Change
	atStop func(walk.Site, stop) walk.Change
	// way says what to do on the way to those places. Its At is not used.
	way walk.Editor
	// skipsSame passes over an attribute that is the same in the model, and so saves decoding it.
	skipsSame bool
	// holders makes the places the maps that a verb's paths name, and not the keys in them.
	holders bool
}

// edited is the outcome of a walk. Its findings count only where the caller takes them up.
type edited struct {
	Result
	// doubts are the lists in which a value would have had to cross between items that cannot be told apart.
	doubts []Note
	// loose says that items were left over on both sides of a step that needs certainty.
	loose bool
	// shut are the documents in which the model has something new that the subject has no room for.
	shut []cty.Path
	// taken are the places at which take chose a live value.
	taken []place
}

func unedited(object Object) edited { return edited{Result: Result{Object: object}} }

// add goes on from a later edit: it takes that edit's object, repairs and notes, and returns the object.
func (r *Result) add(later edited) Object {
	r.Object, r.Repairs, r.Notes = later.Object, slices.Concat(r.Repairs, later.Repairs), slices.Concat(r.Notes, later.Notes)
	return r.Object
}

// stop is a walk at a place that verbs name.
type stop struct {
	walk.Stop
	verbs   []*Verb
	credits *Repairs
}

// credit counts a change as the work of verbs.
func (s stop) credit(verbs []*Verb, change walk.Change) walk.Change {
	for _, verb := range verbs {
		if change.Made() {
			*s.credits = append(*s.credits, Repair{Verb: verb, Paths: change.Paths})
		}
	}
	return change
}

// reach is the patterns that can lead into one attribute, and the verb of each.
type reach struct {
	patterns []walk.Pattern
	verbs    []*Verb
}

func (r *reach) at(trail walk.Trail) []*Verb {
	verbs := make([]*Verb, len(trail.Named))
	for i, n := range trail.Named {
		verbs[i] = r.verbs[n]
	}
	return slices.Compact(verbs)
}

func reaches(verbs []*Verb, holders bool) map[string]*reach {
	byAttribute := map[string]*reach{}
	for _, verb := range verbs {
		for _, path := range verb.Paths {
			pattern := path.Pattern
			if !holders {
				pattern = verb.places(path)
			}
			for _, name := range path.Attributes {
				if byAttribute[name] == nil {
					byAttribute[name] = &reach{}
				}
				r := byAttribute[name]
				r.patterns, r.verbs = append(r.patterns, pattern), append(r.verbs, verb)
			}
		}
	}
	return byAttribute
}

// reachesOf works out the reaches of all the ignore blocks once, since most walks of a call are theirs.
func (r *Resource) reachesOf(verbs []*Verb, holders bool) map[string]*reach {
	if holders || !slices.Equal(verbs, r.byName[Ignore]) {
		return reaches(verbs, holders)
	}
	if r.ignoring == nil {
		r.ignoring = reaches(verbs, false)
	}
	return r.ignoring
}

// hasWork is false for most walks of a call. Asking first saves them the copy of their views that a walk keeps.
func (s *sight) hasWork(verbs []*Verb) bool { return len(verbs) > 0 && !s.views[s.subject].IsNull() }

func (c *change) edit(e edit) edited {
	if !e.hasWork(e.verbs) {
		return unedited(e.views[e.subject])
	}
	return c.editAll(e)
}

func (c *change) editAll(e edit) edited {
	done := unedited(e.views[e.subject])
	byAttribute := c.reachesOf(e.verbs, e.holders)
	for _, name := range slices.Sorted(maps.Keys(byAttribute)) {
		if e.skipsSame && done.Object.sameAttr(e.views[e.model], name) {
			continue
		}
		var credits Repairs
		e.way.At = func(site walk.Site, here walk.Stop) walk.Change {
			s := stop{here, byAttribute[name].at(here.Trail), &credits}
			switch field, _ := c.schema.At(site.Path); {
			case field != nil && field.WriteOnly:
				return walk.Change{}
			case e.atStop != nil:
				return e.atStop(site, s)
			default:
				return s.credit(s.verbs, e.at(site))
			}
		}
		if change := walk.Edit(c.root(name, e.sight, &done), e.way, byAttribute[name].patterns...); change.Made() {
			done.Object = done.Object.with(name, change.Value.GetAttr(name))
			done.Repairs = append(done.Repairs, within(credits, change.Paths)...)
		}
	}
	return done
}

// within leaves out the edits that a walk tried and did not keep.
func within(tried Repairs, changed []cty.Path) Repairs {
	names := map[string]bool{}
	for _, path := range changed {
		names[value.PathName(path)] = true
	}
	return slices.DeleteFunc(tried, func(repair Repair) bool { return !names[value.PathName(repair.Paths[0])] })
}

// visit is edit for looking.
func (c *change) visit(e edit, look func(walk.Site)) {
	e.at = func(site walk.Site) walk.Change {
		look(site)
		return walk.Change{}
	}
	c.edit(e)
}

// changes returns the places that the verbs name and at which a later view differs from the prior state, or may.
func (c *change) changes(verbs []*Verb, later view) []walk.Site {
	var changed []walk.Site
	all := views{walk.Prior: c.Prior}.with(later)
	for _, verb := range verbs {
		// Each object is walked beside the other, since a walk does not enter what its subject lacks.
		for _, s := range []sight{{views: all, subject: walk.Prior, model: later.name}, {views: all, subject: later.name, model: walk.Prior}} {
			c.visit(edit{verbs: []*Verb{verb}, sight: s, skipsSame: true}, func(site walk.Site) {
				if !value.Same(site.Value, site.Model()) {
					changed = append(changed, site)
				}
			})
		}
	}
	return changed
}

// editAttributes applies an edit that no pattern guides to some top-level attributes.
func (c *change) editAttributes(s sight, at func(walk.Site) walk.Change, names ...string) Object {
	done := unedited(s.views[s.subject])
	for _, name := range names {
		if change := c.root(name, s, &done).Children(at); change.Made() {
			done.Object = done.Object.with(name, change.Value.GetAttr(name))
		}
	}
	return done.Object
}

// root returns the site of an object that has just the one attribute. The walk's findings go into done.
func (c *change) root(name string, s sight, done *edited) walk.Site {
	site := walk.Site{Declared: c.schema.Only([]string{name}).Type(), Value: done.Object.only(name), Frame: walk.Frame{Subject: s.subject, Model: s.model}}
	add := func(view walk.View, v cty.Value) {
		site.Frame.Beside, site.Others = append(site.Frame.Beside, view), append(site.Others, v)
	}
	inPlaceOf := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{name: v}) }
	isMirror := s.mirrors && c.isMirror(name)
	// A document takes new parts from the first view that has them, so the model comes first.
	order := []walk.View{s.model}
	for view := range walk.Views {
		order = append(order, view)
	}
	for _, view := range order {
		switch object := s.views[view]; {
		case !object.isGiven() || site.Frame.Has(view):
		case view == walk.Config && isMirror:
			add(view, inPlaceOf(object.Attr(c.mirrored[name])))
		default:
			add(view, object.only(name))
			done.Object = done.Object.failed(object.err)
		}
	}
	if isMirror {
		add(walk.LastConfig, inPlaceOf(c.Prior.Attr(c.mirrored[name])))
	}
	if s.rigour != byIndex {
		site.Pairing = &alignment{change: c, rigour: s.rigour, done: done}
	}
	if c.has(Document) {
		site.Opener = documents{c.Resource, s.ownText, done}
	}
	return site
}

// besideModel keeps an edit out of containers that the model does not have.
func besideModel(site walk.Site) bool { return value.Filled(site.Model()) }

func always(walk.Site) bool { return true }
