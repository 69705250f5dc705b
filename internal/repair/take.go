package repair

import (
	"cmp"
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
	// settles takes an item that holds unknowns too, with null for them.
	settles bool
	shut    *[]cty.Path
}

func (c *call) take(subject wire.Object, t taking) (wire.Object, Repairs) {
	mayGrow := func(site walk.Site) bool {
		return !t.configures || !c.Schema.InComputed(site.Path) || site.IsInDocument()
	}
	return c.edit(subject, edit{
		beside: t.beside, verbs: t.verbs, pairing: t.pairing, grow: mayGrow, prune: t.hides, mirrors: true, copies: t.leavesOut == nil, shut: t.shut,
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

func (c *call) takeValue(p place, t taking) walk.Change {
	source := p.Source()
	leftOut := t.leavesOut != nil && t.leavesOut(p)
	if leftOut {
		source = cty.NilVal
	}
	field, exact := c.Schema.At(p.Path)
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

func (c *call) whereHolds(verb *rules.Verb, item cty.Value) bool {
	return verb.Where != nil && item != cty.NilVal && value.Same(c.Judge.Holds(verb.Where, map[string]cty.Value{rules.Item: item}), cty.True)
}

// slot is an item of the edited list. from is its index in the source, or value.NoIndex.
type slot struct {
	item cty.Value
	from int
}

// takeItems is take for the verbs with where. In the items that stay, the walk goes on.
func (c *call) takeItems(list walk.Site, here stop, t taking) walk.Change {
	source := list.Source()
	if !value.IsSequence(list.Value) && (!list.Value.IsNull() || !value.IsSequence(source)) {
		return here.Below(list)
	}
	var staying, taken []slot
	var inner []cty.Path
	var fired []*rules.Verb
	for _, row := range list.Rows() {
		own, theirs := row.Own.Value, *row.Of(walk.Source)
		if theirs.Value == cty.NilVal {
			theirs.Index = value.NoIndex
		}
		p, wanted := c.wantedItem(list, row, here.verbs, t)
		if !wanted {
			if own != cty.NilVal {
				if change := list.EditRow(row, here.Into); change.Made() && change.Value != cty.NilVal {
					own, inner = change.Value, append(inner, change.Paths...)
				}
				staying = append(staying, slot{own, theirs.Index})
			}
			continue
		}
		switch {
		case t.leavesOut != nil && t.leavesOut(p):
			theirs.Value = cty.NilVal
		case t.settles:
			theirs.Value = cty.UnknownAsNull(theirs.Value)
		case !theirs.Value.IsWhollyKnown():
			theirs.Value = own
		}
		if (own == cty.NilVal) != (theirs.Value == cty.NilVal) || !value.Identical(own, theirs.Value) || !t.anchors && row.Own.Index != theirs.Index && own != cty.NilVal {
			fired = append(fired, p.verbs...)
		}
		switch {
		case theirs.Value == cty.NilVal:
		case t.anchors && own != cty.NilVal:
			staying = append(staying, slot{theirs.Value, theirs.Index})
		default:
			taken = append(taken, slot{theirs.Value, theirs.Index})
		}
	}
	if len(fired)+len(inner) == 0 {
		return walk.Change{}
	}

	slices.SortFunc(taken, func(a, b slot) int { return cmp.Compare(a.from, b.from) })
	items := atTheirIndexes(staying, taken)
	if t.anchors {
		items = behindTheirNeighbours(staying, taken)
	}
	change := list.SetItems(items, source.Type())
	if len(items) == 0 && source.IsNull() && (source != cty.NilVal || !list.Declared.IsCollectionType()) {
		change = list.Set(source)
	}
	if len(fired) == 0 && change.Made() {
		change.Paths = nil
	}
	here.credit(fired, change)
	if change.Value != cty.NilVal || change.Made() {
		change.Paths = append(change.Paths, inner...)
	}
	return change
}

// wantedItem raises a doubt where the answer depends on which rival the item is. A rival that is not known yet is
// taken for another thing: the re-plan will know, and core stops if that changes the plan.
func (c *call) wantedItem(list walk.Site, row *walk.Row, verbs []*rules.Verb, t taking) (place, bool) {
	judge := func(row *walk.Row) (place, bool) {
		p := place{Site: list.Row(row)}
		for _, verb := range verbs {
			if c.whereHolds(verb, p.Value) || c.whereHolds(verb, row.Of(walk.Source).Value) {
				p.verbs = append(p.verbs, verb)
			}
		}
		return p, len(p.verbs) > 0 && t.wants(p)
	}
	p, wanted := judge(row)
	if wanted && !value.IsPrimitive(p.Value) && !value.IsPrimitive(p.Source()) && slices.ContainsFunc(row.Rivals, func(rival *walk.Row) bool {
		_, also := judge(row.With(rival))
		return !also && !awaitsInput(rival)
	}) {
		list.Pairing.Doubt(list, row)
	}
	return p, wanted
}

func atTheirIndexes(staying, taken []slot) []cty.Value {
	var items []cty.Value
	for len(staying)+len(taken) > 0 {
		if len(taken) > 0 && (len(staying) == 0 || taken[0].from <= len(items)) {
			items, taken = append(items, taken[0].item), taken[1:]
		} else {
			items, staying = append(items, staying[0].item), staying[1:]
		}
	}
	return items
}

func behindTheirNeighbours(staying, taken []slot) []cty.Value {
	var anchors []int
	for _, s := range staying {
		if s.from != value.NoIndex {
			anchors = append(anchors, s.from)
		}
	}
	slices.Sort(anchors)
	var items []cty.Value
	behind := map[int][]cty.Value{}
	for _, s := range taken {
		if n, _ := slices.BinarySearch(anchors, s.from); n == 0 {
			items = append(items, s.item)
		} else {
			behind[anchors[n-1]] = append(behind[anchors[n-1]], s.item)
		}
	}
	for _, s := range staying {
		items = append(append(items, s.item), behind[s.from]...)
	}
	return items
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

// mirrors reports whether the configuration at a site is that of another attribute.
func (c *call) mirrors(site walk.Site) bool {
	name := value.TopLevel(site.Path)
	return c.mirrored[name] != "" && c.request.Config.Lacks(name)
}
