package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// equivalence is the verb equivalent, for one kind or for several at once.
type equivalence struct {
	speller
	// planning is as in respelling, and replying is for a Read or a result.
	planning, replying bool
	set                func(walk.Site, cty.Value) walk.Change
	// isStructured reports whether a site holds a document that some rule reads as one.
	isStructured func(walk.Site) bool
}

// wouldFlatten reports whether the kinds would fold the text of a document, in which space and case are structure.
// They reach its strings through the declared document, or together with its kind.
func (e equivalence) wouldFlatten(site walk.Site) bool {
	return slices.ContainsFunc(e.kinds, value.Spelling.Folds) && !slices.ContainsFunc(e.kinds, value.Spelling.IsLayout) && e.isStructured(site)
}

// keep gives each part of the site's value the source's spelling, where the two mean the same.
func (e equivalence) keep(site walk.Site) walk.Change {
	v, old := site.Value, site.Source()
	switch {
	case e.has(value.Omitted):
		return e.keepOmitted(site)
	case !v.IsKnown() || !old.IsKnown():
		return walk.Change{}
	case value.IsPrimitive(v) && value.IsPrimitive(old) && e.spell(v) == e.spell(old) && !e.wouldFlatten(site):
		return e.set(site, old)
	case isText(v) && isText(old):
		change, _ := site.InDocument(e.keep)
		return change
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
		return walk.Change{}
	}
}

// keepOmitted looks at the named place alone. An object with no attribute set is how a provider's type spells {}.
func (e equivalence) keepOmitted(site walk.Site) walk.Change {
	omitted := func(v cty.Value) bool {
		return value.IsOmitted(v) || value.IsHollow(cty.UnknownAsNull(v)) && v.Type().IsObjectType()
	}
	if !omitted(site.Value) || !omitted(site.Source()) {
		return walk.Change{}
	}
	e.speller = speller{judge: e.judge, kinds: []value.Spelling{value.Empty}}
	return e.keepEmpty(site)
}

func (e equivalence) keepEmpty(site walk.Site) walk.Change {
	v, old := site.Value, cty.UnknownAsNull(site.Source())
	switch {
	case !e.isEmpty(old) || !e.isEmpty(cty.UnknownAsNull(v)):
		return walk.Change{}
	case e.planning && (old == cty.NilVal || value.IsKeyed(v) && v.Type().IsMapType() && v.LengthInt() > 0):
		// The first plan may have had an unknown under this key, and core lets no key vanish.
		return walk.Change{}
	case v.IsWhollyKnown():
		return e.set(site, old)
	case e.planning:
		// The re-plan may find all of it empty, and show the old spelling.
		return e.set(site, unknownFor(site))
	default:
		return walk.Change{}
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

// keepOrder gives a plan the old order only if that leaves no other difference. A reply takes it in any case, since SDKv2
// fills in zero values, and the server's order in state would look like an edit.
func (e equivalence) keepOrder(site walk.Site) walk.Change {
	old := site.Source()
	if !e.has(value.Order) || !value.IsOrdered(site.Value) || !value.IsOrdered(old) || site.Value.LengthInt() != old.LengthInt() {
		return walk.Change{}
	}
	reordering := site.SetItems(inSourceOrder(site), old.Type())
	if !reordering.Made() {
		return walk.Change{}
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
	case e.replying || value.CanBecome(old, moved.Value):
		return e.set(site, moved.Value)
	default:
		return walk.Change{}
	}
}

// inSourceOrder puts each item where the source, which is as long, has it, and the others in the gaps.
func inSourceOrder(list walk.Site) []cty.Value {
	ordered := make([]cty.Value, list.Value.LengthInt())
	var unpaired []cty.Value
	for _, row := range list.Rows()[:len(ordered)] {
		if theirs := row.Of(walk.Source); theirs.Value == cty.NilVal {
			unpaired = append(unpaired, row.Own.Value)
		} else {
			ordered[theirs.Index] = row.Own.Value
		}
	}
	for j := range ordered {
		if ordered[j] == cty.NilVal {
			ordered[j], unpaired = unpaired[0], unpaired[1:]
		}
	}
	return ordered
}
