package shim

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/normalize"
)

// equivalence is the verb equivalent, for one kind or for several at once.
type equivalence struct {
	judge    Judge
	kinds    []rules.Spelling
	planning bool
	set      func(normalize.Site, cty.Value) normalize.Change
}

func (e equivalence) has(kind rules.Spelling) bool { return slices.Contains(e.kinds, kind) }

// keep gives each part of the site's value the first other value's spelling, where the two mean the same.
func (e equivalence) keep(site normalize.Site) normalize.Change {
	value, old := site.Value, site.Others[0]
	switch {
	case !value.IsKnown() || !old.IsKnown():
		return normalize.Change{}
	case isPrimitive(value) && isPrimitive(old) && e.spell(value) == e.spell(old):
		return e.set(site, old)
	case isKeyed(value) && isKeyed(old) && value.LengthInt()+old.LengthInt() > 0:
		return site.Children(e.keep)
	case isSequence(value) && isSequence(old) && value.LengthInt()+old.LengthInt() > 0:
		if change := e.keepOrder(site); change.Made() {
			return change
		}
		return site.Children(e.keep)
	case e.has(rules.Empty) || e.has(rules.Zero):
		return e.keepEmpty(site)
	default:
		return normalize.Change{}
	}
}

func (e equivalence) keepEmpty(site normalize.Site) normalize.Change {
	value, old := site.Value, cty.UnknownAsNull(site.Others[0])
	switch {
	case !e.isEmpty(old) || !e.isEmpty(cty.UnknownAsNull(value)):
		return normalize.Change{}
	case e.planning && (old == cty.NilVal || isKeyed(value) && value.Type().IsMapType() && value.LengthInt() > 0):
		// The first plan may have had an unknown under this key, and core lets no key vanish.
		return normalize.Change{}
	case value.IsWhollyKnown():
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
	case isKeyed(v):
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !e.isEmpty(child) })
	case isSequence(v):
		return v.LengthInt() == 0
	default:
		return e.spell(v) == ""
	}
}

// spell returns one text for all that mean the same as primitive, and "" for what means the same as null.
func (e equivalence) spell(primitive cty.Value) string {
	if isZero(primitive) && (e.has(rules.Zero) || e.has(rules.Empty) && primitive.Type() == cty.String) {
		return ""
	}
	return "=" + e.judge.Canonical(e.kinds, primitive)
}

// keepOrder takes the old order only if that leaves no other difference.
func (e equivalence) keepOrder(site normalize.Site) normalize.Change {
	old := site.Others[0]
	if !e.has(rules.Order) || !isOrdered(site.Value) || !isOrdered(old) || site.Value.LengthInt() != old.LengthInt() {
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
	case e.planning && !moved.Value.IsWhollyKnown() && canBecome(moved.Value, old):
		// The re-plan may find the same items as before, and show the old order.
		return e.set(site, unknownFor(site))
	case canBecome(old, moved.Value):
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
