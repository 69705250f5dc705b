package repair

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// beside holds the objects that go with the one being edited. Any may be left out.
type beside struct {
	// source is the one that the edit takes from, or compares with.
	source                 wire.Object
	prior, config, planned wire.Object
}

// edit is one walk over an object, for one verb or for several at once.
type edit struct {
	beside
	verbs []*rules.Verb
	// at edits a place, to the credit of all the verbs that name it. An edit that needs more has atStop in its place.
	at     func(walk.Site) walk.Change
	atStop func(walk.Site, stop) walk.Change
	// unknown, enter, grow, vanishes and prune are as in walk.Editor.
	unknown               func(walk.Site) walk.Change
	enter, grow, vanishes func(walk.Site) bool
	prune                 bool
	// pairing is nil for an edit that does no harm if it takes one item for another.
	pairing *pairing
	// byPosition is in its place for copies of one plan, and for seeing lists as core and the SDKs do.
	byPosition bool
	// copies says that the edit only takes from the source, so an attribute with the same bytes there needs no decoding.
	copies bool
	// holders makes the sites the maps that an ignore's paths name, in place of the keys in them.
	holders bool
	// mirrors shows, as the configuration of an attribute such as object, that of the attribute which it repeats.
	mirrors bool
	// ownText is as in taking.
	ownText bool
	// shut, if not nil, gets the documents that had to be opened and could not.
	shut *[]cty.Path
}

// stop is a walk at a place that verbs name.
type stop struct {
	walk.Stop
	verbs   []*rules.Verb
	credits *Repairs
}

// credit counts a change as the work of verbs.
func (s stop) credit(verbs []*rules.Verb, change walk.Change) walk.Change {
	for _, verb := range verbs {
		s.credits.add(Repair{Verb: verb, Paths: change.Paths})
	}
	return change
}

// reach is the patterns that can lead into one attribute, and the verb of each.
type reach struct {
	patterns []walk.Pattern
	verbs    []*rules.Verb
}

func (r *reach) at(trail walk.Trail) []*rules.Verb {
	verbs := make([]*rules.Verb, len(trail.Named))
	for i, n := range trail.Named {
		verbs[i] = r.verbs[n]
	}
	return slices.Compact(verbs)
}

func reaches(verbs []*rules.Verb, holders bool) map[string]*reach {
	byAttribute := map[string]*reach{}
	for _, verb := range verbs {
		for _, path := range verb.Paths {
			pattern := path.Pattern
			if !holders {
				pattern = verb.Places(path)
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

// edit returns the edited object, and what each verb set.
func (c *call) edit(subject wire.Object, e edit) (wire.Object, Repairs) {
	var made Repairs
	byAttribute := reaches(e.verbs, e.holders)
	for _, name := range slices.Sorted(maps.Keys(byAttribute)) {
		if subject.IsNull() || c.err != nil || e.copies && bytes.Equal(subject.Raw(name), e.source.Raw(name)) {
			continue
		}
		r := byAttribute[name]
		var credits Repairs
		at := func(site walk.Site, here walk.Stop) walk.Change {
			s := stop{here, r.at(here.Trail), &credits}
			switch field, _ := c.Schema.At(site.Path); {
			case field != nil && field.WriteOnly:
				return walk.Change{}
			case e.atStop != nil:
				return e.atStop(site, s)
			default:
				return s.credit(s.verbs, e.at(site))
			}
		}
		change := walk.Edit(c.root(name, subject, e), walk.Editor{At: at, Unknown: e.unknown, Enter: e.enter, Grow: e.grow, Prune: e.prune, Vanishes: e.vanishes}, r.patterns...)
		if change.Made() {
			subject = c.with(subject, name, change.Value.GetAttr(name))
			made = append(made, credits.within(change.Paths)...)
		}
	}
	return subject, made
}

// visit is edit for looking.
func (c *call) visit(subject wire.Object, e edit, look func(walk.Site)) {
	e.at = func(site walk.Site) walk.Change {
		look(site)
		return walk.Change{}
	}
	c.edit(subject, e)
}

// root is the site of an object that has just the one attribute.
func (c *call) root(name string, subject wire.Object, e edit) walk.Site {
	names := []string{name}
	others := walk.Beside{Source: c.part(e.source, names), Prior: c.part(e.prior, names), Config: c.part(e.config, names), Planned: c.part(e.planned, names)}
	if from := c.mirrored[name]; e.mirrors && from != "" && e.config.Lacks(name) {
		others.Config = cty.ObjectVal(map[string]cty.Value{name: c.get(e.config, from)})
		others.PriorConfig = cty.ObjectVal(map[string]cty.Value{name: c.get(c.request.Prior, from)})
	}
	root := walk.Site{Declared: c.Schema.Only(names).Type(), Value: c.part(subject, names), Others: others.ByRole()}
	if !e.byPosition {
		root.Pairing = cmp.Or(e.pairing, c.pairing(aligned))
	}
	if len(c.byName[rules.Document]) > 0 {
		root.Opener = documents{c, e.shut, e.ownText}
	}
	return root
}

// editWhole applies an edit that no pattern guides to one attribute.
func (c *call) editWhole(subject wire.Object, name string, e edit) wire.Object {
	if change := c.root(name, subject, e).Children(e.at); change.Made() {
		return c.with(subject, name, change.Value.GetAttr(name))
	}
	return subject
}

// besideSource keeps an edit out of containers that the source does not have.
func besideSource(site walk.Site) bool { return value.Filled(site.Source()) }

func always(walk.Site) bool { return true }
