package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// equivalence is the verb equivalent, for one kind or for several at once.
type equivalence struct {
	judge    Judge
	kinds    []value.Spelling
	planning bool
	set      func(normalize.Site, cty.Value) normalize.Change
}

func (e equivalence) has(kind value.Spelling) bool { return slices.Contains(e.kinds, kind) }

// keep gives each part of the site's value the first other value's spelling, where the two mean the same.
func (e equivalence) keep(site normalize.Site) normalize.Change {
	v, old := site.Value, site.Others[0]
	switch {
	case !v.IsKnown() || !old.IsKnown():
		return normalize.Change{}
	case value.IsPrimitive(v) && value.IsPrimitive(old) && e.spell(v) == e.spell(old):
		return e.set(site, old)
	case value.IsKeyed(v) && value.IsKeyed(old) && v.LengthInt()+old.LengthInt() > 0:
		return site.Children(e.keep)
	case value.IsSequence(v) && value.IsSequence(old) && v.LengthInt()+old.LengthInt() > 0:
		if change := e.keepOrder(site); change.Made() {
			return change
		}
		return site.Children(e.keep)
	case e.has(value.Empty) || e.has(value.Zero):
		return e.keepEmpty(site)
	default:
		return normalize.Change{}
	}
}

func (e equivalence) keepEmpty(site normalize.Site) normalize.Change {
	v, old := site.Value, cty.UnknownAsNull(site.Others[0])
	switch {
	case !e.isEmpty(old) || !e.isEmpty(cty.UnknownAsNull(v)):
		return normalize.Change{}
	case e.planning && (old == cty.NilVal || value.IsKeyed(v) && v.Type().IsMapType() && v.LengthInt() > 0):
		// The first plan may have had an unknown under this key, and core lets no key vanish.
		return normalize.Change{}
	case v.IsWhollyKnown():
		return e.set(site, old)
	case e.planning:
		// The re-plan may find all of it empty, and show the old spelling.
		return e.set(site, unknownFor(site))
	default:
		return normalize.Change{}
	}
}

// isEmpty counts a map or an object that holds only empty values, but not such a list: its length means something.
func (e equivalence) isEmpty(v cty.Value) bool {
	switch {
	case v.IsNull():
		return true
	case value.IsKeyed(v):
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !e.isEmpty(child) })
	case value.IsSequence(v):
		return v.LengthInt() == 0
	default:
		return e.spell(v) == ""
	}
}

// spell returns one text for all that mean the same as primitive, and "" for what means the same as null.
func (e equivalence) spell(primitive cty.Value) string {
	if value.IsZero(primitive) && (e.has(value.Zero) || e.has(value.Empty) && primitive.Type() == cty.String) {
		return ""
	}
	return "=" + e.judge.Canonical(e.kinds, primitive)
}

// keepOrder takes the old order only if that leaves no other difference.
func (e equivalence) keepOrder(site normalize.Site) normalize.Change {
	old := site.Others[0]
	if !e.has(value.Order) || !value.IsOrdered(site.Value) || !value.IsOrdered(old) || site.Value.LengthInt() != old.LengthInt() {
		return normalize.Change{}
	}
	reordering := site.SetItems(inOrderOf(old.AsValueSlice(), site.Value.AsValueSlice(), e.spell), old.Type())
	if !reordering.Made() {
		return normalize.Change{}
	}
	moved := site
	moved.Value = reordering.Value
	if inner := moved.Children(e.keep); inner.Made() {
		moved.Value = inner.Value
	}
	switch {
	case e.planning && !moved.Value.IsWhollyKnown() && value.CanBecome(moved.Value, old):
		// The re-plan may find the same items as before, and show the old order.
		return e.set(site, unknownFor(site))
	case value.CanBecome(old, moved.Value):
		return e.set(site, moved.Value)
	default:
		return normalize.Change{}
	}
}

// inOrderOf puts each item where its counterpart in model is, and the others in the gaps.
func inOrderOf(model, items []cty.Value, spell func(cty.Value) string) []cty.Value {
	ordered := make([]cty.Value, len(model))
	var unpaired []cty.Value
	for i, j := range normalize.Pair(items, model, spell) {
		if j < 0 {
			unpaired = append(unpaired, items[i])
		} else {
			ordered[j] = items[i]
		}
	}
	for j := range ordered {
		if ordered[j] == cty.NilVal {
			ordered[j], unpaired = unpaired[0], unpaired[1:]
		}
	}
	return ordered
}
