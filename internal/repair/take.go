package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// place is one value, key or item that verbs name, in each object of the call.
type place struct {
	walk.Site
	verbs []*rules.Verb
}

// taking is one operation: at the places that the verbs name and that it wants, an object takes what the source has
// there, which may be nothing. All the verbs share one walk, so their order cannot matter.
type taking struct {
	beside
	verbs   []*rules.Verb
	pairing *pairing
	wants   func(place) bool
	// leavesOut can have a wanted place take nothing, whatever the source has.
	leavesOut func(place) bool
	// configures is set when the subject is a configuration. What that leaves to the provider must stay so:
	// a computed map with only foreign keys in it would tell the provider to delete the others.
	configures bool
	// hides is set for a reply, in which a container that is emptied takes the source's spelling.
	hides bool
	// anchors keeps a taken item where the subject has it, or else behind the item that it follows in the source.
	// Without it the item goes to its index in the source, which does not depend on what an unknown turns out to be.
	anchors bool
	// asConfigured puts a taken item at its index in the configuration, which stays while the server's list changes.
	asConfigured bool
	// settles takes an item that holds unknowns too, with null for them.
	settles bool
	// refreshes is set for hiding in a Read, which must leave nothing that looks like the user's. An optional attribute's
	// zero value, as SDKv2 spells one that is not set, becomes null: if the user did set it, the plan reads the live value.
	// And a container in which only hidden values are left goes too, or the plan would remove it, and them with it.
	refreshes bool
	// ownText keeps the comments and spellings of a document that the user may have edited, even where the merge comes
	// out with the value of another text.
	ownText bool
	// removes reports whether the plan removes an object that the subject lacks. Foreign values in it then go too.
	removes func(walk.Site) bool
	// shut, if not nil, gets the documents in which the source has something new that the subject has no room for.
	shut *[]cty.Path
}

func (c *call) take(subject wire.Object, t taking) (wire.Object, Repairs) {
	mayGrow := func(site walk.Site) bool {
		return !t.configures || !c.Schema.InComputed(site.Path) || site.IsInDocument()
	}
	mayRegrow := func(site walk.Site) bool {
		return mayGrow(site) && (t.removes == nil || c.isSharedMap(site) || !t.removes(site))
	}
	return c.edit(subject, edit{
		enter:  t.watchShape,
		beside: t.beside, verbs: t.verbs, pairing: t.pairing, grow: mayRegrow, vanishes: func(site walk.Site) bool { return t.refreshes && c.canVanish(site) },
		ownText: t.ownText, prune: t.hides, mirrors: true, copies: t.leavesOut == nil, shut: t.shut,
		atStop: func(site walk.Site, here stop) walk.Change {
			whole := slices.DeleteFunc(slices.Clone(here.verbs), func(verb *rules.Verb) bool { return verb.Where != nil })
			if len(whole) > 0 {
				if change := c.takeValue(place{site, whole}, t); change.Made() {
					return here.credit(whole, change)
				}
			}
			if len(whole) == len(here.verbs) || site.Value.IsNull() && !mayGrow(site) {
				return here.Below(site)
			}
			return site.Inside(func(list walk.Site) walk.Change { return c.takeItems(list, here, t) })
		},
	})
}

// canVanish is for the containers in which none and an empty one are both possible, and differ to a plan.
func (c *call) canVanish(site walk.Site) bool {
	isPlain := site.IsInDocument() || c.mirrors(site) && !site.Value.Type().IsObjectType()
	return isPlain && !site.IsItem() && !site.IsDocument()
}

// isSharedMap reports whether a site is a map of the provider's own, such as labels. A user who removes the last of
// their keys there says nothing about the keys of others.
func (c *call) isSharedMap(site walk.Site) bool {
	if site.IsDocument() || site.IsInDocument() {
		return false
	}
	isMap := site.Source().Type().IsMapType() && (c.isField(site.Path) || site.IsAttribute())
	return isMap || slices.ContainsFunc(c.byName[rules.Ignore], func(verb *rules.Verb) bool {
		return verb.HasKeys() && slices.ContainsFunc(verb.Paths, func(p rules.Path) bool { return p.Names(site.Path) })
	})
}

// watchShape notes a part of a document that is a list on one side and not on the other, or likewise an object.
func (t taking) watchShape(site walk.Site) bool {
	own, source := site.Value, site.Source()
	reshaped := value.Filled(own) && value.IsContainer(source) && (value.IsKeyed(own) != value.IsKeyed(source) || !value.IsContainer(own))
	if t.shut != nil && reshaped && (site.IsDocument() || site.IsInDocument()) && !value.Identical(source, site.Prior()) {
		*t.shut = append(*t.shut, site.Path)
	}
	return true
}

func (c *call) takeValue(p place, t taking) walk.Change {
	source := p.Source()
	leftOut := t.leavesOut != nil && t.leavesOut(p)
	if leftOut {
		source = cty.NilVal
	}
	field, exact := c.Schema.At(p.Path)
	if t.refreshes && exact && value.IsZero(source) {
		if field.Required {
			return walk.Change{}
		}
		source = cty.NullVal(source.Type())
	}
	switch {
	case t.configures && exact && (!field.Block && !field.Optional && !field.Required || field.Required && source.IsNull()):
		return walk.Change{}
	case leftOut && exact && field.Computed:
		// The provider may need it to find the object.
		return walk.Change{}
	case c.unset(p.Path, p.Value) && c.unset(p.Path, source) && !p.IsInDocument():
		if t.hides && p.Value != cty.NilVal && source != cty.NilVal && p.Declared == cty.DynamicPseudoType {
			// Core compares the types of nulls too.
			return p.Set(source)
		}
		return walk.Change{}
	case !t.wants(p):
		return walk.Change{}
	case !source.IsKnown() && p.IsAttribute() && !p.byKeys() && p.Value != cty.NilVal:
		// The plan has this attribute, so the result's type must have it too.
		return p.Set(cty.NullVal(p.Value.Type()))
	case !source.IsKnown():
		return p.Set(cty.NilVal)
	case !source.IsWhollyKnown():
		return walk.Change{}
	case source == cty.NilVal && exact && field.Block:
		return p.SetItems(nil, p.Declared)
	case source == cty.NilVal && !leftOut && c.mirrors(p.Site) && p.IsAttribute() && p.isNewTo(walk.Source) && !p.byKeys() && !p.IsInDocument():
		// The provider gives every item of a kind the same attributes.
		return p.Set(cty.NullVal(p.Value.Type()))
	default:
		return p.Set(source)
	}
}

func (p place) byKeys() bool { return slices.ContainsFunc(p.verbs, (*rules.Verb).HasKeys) }

// isNewTo reports whether a role lacks the item or the object that this place is, or is in. A map is no such thing:
// one that is null only has no keys.
func (p place) isNewTo(role walk.Role) bool {
	holder := p.Holder
	switch {
	case p.IsItem():
		holder = &p.Site
	case !holder.IsItem() && holder.Holder != nil && (!p.IsAttribute() || p.byKeys()):
		holder = holder.Holder
	}
	return holder.Of(role).IsNull()
}
