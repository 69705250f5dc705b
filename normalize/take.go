package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// place is one value, key or item that verbs name, in each view of a walk.
type place struct {
	walk.Site
	c     *change
	verbs []*Verb
}

// lacks reports whether a view has nothing here.
func (p place) lacks(view walk.View) bool { return p.c.unset(p.Path, p.Of(view)) }

// isBlank is lacks in the provider's dialect.
func (p place) isBlank(view walk.View) bool { return p.c.isBlank(p.Path, p.Of(view)) }

func (p place) byKeys() bool { return slices.ContainsFunc(p.verbs, (*Verb).HasKeys) }

// isNewTo reports whether a view lacks the item or the object that this place is, or is in. For a key, that is the
// object around the map: a map that is null merely has no keys.
func (p place) isNewTo(view walk.View) bool {
	holder, isKey := p.Holder, !p.IsAttribute() || p.byKeys()
	switch {
	case p.IsItem():
		holder = &p.Site
	case isKey && !holder.IsItem() && holder.Holder != nil:
		holder = holder.Holder
	}
	return holder.Of(view).IsNull()
}

// choice is what becomes of a place.
type choice int

const (
	keepOwn choice = iota
	// takeModel takes what the model has there, which may be nothing.
	takeModel
	drop
)

func takeIf(test func(place) bool) func(place) choice {
	return func(p place) choice {
		if test(p) {
			return takeModel
		}
		return keepOwn
	}
}

// taking is one walk that makes a choice at each place that the verbs name. All the verbs share it, so their order cannot matter.
type taking struct {
	sight
	verbs  []*Verb
	choose func(place) choice
	// drops says that choose may drop, so an attribute can change although it is the same in the model.
	drops bool
	order order
	// willMove, if not nil, reports whether a later step moves an item of the subject. No item goes behind such an item.
	willMove func(item walk.Site) bool
	// prunes gives a container that the walk empties the model's spelling.
	prunes bool
	// refreshes is for hiding in a Read, which must leave nothing that looks like the user's. An optional attribute's
	// zero value becomes null: if the user did set it, the plan reads the live value. A container that held only
	// hidden values goes too, or the plan would remove the container and those values with it.
	refreshes bool
	// settles takes an item that holds unknowns too, with null for them.
	settles bool
	// removes reports whether the plan removes an object that the subject lacks. Foreign values in it then go too.
	removes func(walk.Site) bool
}

// taker carries out one taking, and gathers its findings.
type taker struct {
	*change
	taking
	shut  []cty.Path
	taken []place
}

func (c *change) take(how taking) edited {
	if !how.hasWork(how.verbs) {
		return unedited(how.views[how.subject])
	}
	t := &taker{change: c, taking: how}
	t.mirrors = true
	done := c.edit(edit{sight: t.sight, verbs: t.verbs, skipsSame: !t.drops, atStop: t.at, way: walk.Editor{
		Enter: t.watchShape, Grow: t.mayRegrow, Prune: t.prunes, Vanishes: t.vanishes,
	}})
	done.shut, done.taken = append(done.shut, t.shut...), t.taken
	return done
}

// find returns the places that pass a test, among those where a taking would have a choice.
func (c *change) find(verbs []*Verb, s sight, test func(place) bool) []place {
	var found []place
	c.take(taking{sight: s, verbs: verbs, choose: func(p place) choice {
		if test(p) {
			found = append(found, p)
		}
		return keepOwn
	}})
	return found
}

func verbsAt(places []place) []*Verb {
	var verbs []*Verb
	for _, p := range places {
		verbs = append(verbs, p.verbs...)
	}
	return verbs
}

func pathsOf(places []place) []cty.Path {
	paths := make([]cty.Path, len(places))
	for i, p := range places {
		paths[i] = p.Path
	}
	return paths
}

func (t *taker) at(site walk.Site, here stop) walk.Change {
	forValue, forItems := byWhere(here.verbs)
	if len(forValue) > 0 {
		if change := t.takeValue(place{site, t.change, forValue}); change.Made() {
			return here.credit(forValue, change)
		}
	}
	if len(forItems) == 0 || site.Value.IsNull() && !t.mayGrow(site) {
		return here.Below(site)
	}
	return site.Inside(func(list walk.Site) walk.Change { return t.takeItems(list, here) })
}

func (t *taker) decide(p place) choice {
	chosen := t.choose(p)
	if chosen == takeModel && t.model == walk.Live {
		t.taken = append(t.taken, p)
	}
	return chosen
}

// mayGrow leaves to the provider what a configuration leaves to it. A computed map with only foreign keys in it
// would tell the provider to delete the other keys.
func (t *taker) mayGrow(site walk.Site) bool {
	return t.subject != walk.SentConfig || !t.schema.InComputed(site.Path) || site.IsInDocument()
}

func (t *taker) mayRegrow(site walk.Site) bool {
	isRemoved := t.removes != nil && !t.isSharedMap(site) && t.removes(site)
	return !isRemoved && t.mayGrow(site)
}

// vanishes is for the containers in which none and an empty one are both possible, and differ to a plan.
func (t *taker) vanishes(site walk.Site) bool {
	if !t.refreshes || site.IsItem() || site.IsDocument() {
		return false
	}
	return site.IsInDocument() || t.isInMirror(site) && !site.Value.Type().IsObjectType()
}

// isSharedMap reports whether a site is a map of the provider's own, such as labels. A user who removes the last of
// their keys there says nothing about the keys of others.
func (c *change) isSharedMap(site walk.Site) bool {
	if site.IsDocument() || site.IsInDocument() {
		return false
	}
	isMap := site.Model().Type().IsMapType() && (c.isField(site.Path) || site.IsAttribute())
	return isMap || slices.ContainsFunc(c.byName[Ignore], func(verb *Verb) bool { return verb.HasKeys() && verb.names(site.Path) })
}

// watchShape notes a part of a document that is a list on one side and not on the other, or likewise an object.
func (t *taker) watchShape(site walk.Site) bool {
	own, model := site.Value, site.Model()
	if !value.Filled(own) || !value.IsContainer(model) {
		return true
	}
	reshaped := value.IsKeyed(own) != value.IsKeyed(model) || !value.IsContainer(own)
	if inDocument := site.IsDocument() || site.IsInDocument(); reshaped && inDocument {
		if !value.Identical(model, site.Prior()) {
			t.shut = append(t.shut, site.Path)
		}
	}
	return true
}

func (t *taker) takeValue(p place) walk.Change {
	model, field := p.Model(), t.fieldAt(p.Path)
	if t.refreshes && field != nil && value.IsZero(model) {
		if field.Required {
			return walk.Change{}
		}
		model = cty.NullVal(model.Type())
	}
	isEmpty := t.unset(p.Path, p.Value) && !p.IsInDocument()
	if isEmpty && t.unset(p.Path, model) {
		return t.takeTypeOfNull(p, model)
	}
	switch t.decide(p) {
	case keepOwn:
		return walk.Change{}
	case drop:
		// The provider may need a computed value to find the object.
		if isEmpty || field != nil && field.Computed {
			return walk.Change{}
		}
		model = cty.NilVal
	case takeModel:
		if model == cty.NilVal && t.keepsAttribute(p) {
			return p.Set(cty.NullVal(p.Value.Type()))
		}
	}
	return t.put(p, field, model)
}

// takeTypeOfNull is for a dynamically typed place, where core compares the types of nulls too.
func (t *taker) takeTypeOfNull(p place, model cty.Value) walk.Change {
	bothThere := p.Value != cty.NilVal && model != cty.NilVal
	if t.prunes && bothThere && p.Declared == cty.DynamicPseudoType {
		return p.Set(model)
	}
	return walk.Change{}
}

// keepsAttribute is for a new item in a mirror, since the provider gives every item of a kind the same attributes.
func (t *taker) keepsAttribute(p place) bool {
	isAttribute := p.IsAttribute() && !p.byKeys() && !p.IsInDocument()
	return isAttribute && t.isInMirror(p.Site) && p.isNewTo(t.model)
}

func (t *taker) put(p place, field *schema.Field, v cty.Value) walk.Change {
	isAttribute := p.IsAttribute() && !p.byKeys() && p.Value != cty.NilVal
	switch {
	case t.subject == walk.SentConfig && field != nil && !canBeConfiguredAs(field, v):
		return walk.Change{}
	case !v.IsKnown() && isAttribute:
		// The plan has this attribute, so the result's type must have it too.
		return p.Set(cty.NullVal(p.Value.Type()))
	case !v.IsKnown():
		return p.Set(cty.NilVal)
	case !v.IsWhollyKnown():
		return walk.Change{}
	case v == cty.NilVal && field != nil && field.Block:
		return p.SetItems(nil, p.Declared)
	default:
		return p.Set(v)
	}
}

func canBeConfiguredAs(field *schema.Field, v cty.Value) bool {
	return isSettable(field) && (!field.Required || !v.IsNull())
}
