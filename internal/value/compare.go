package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
)

// Same reports whether a and b are equal. Any two nulls are; what holds an unknown equals nothing.
func Same(a, b cty.Value) bool {
	if a.IsNull() || b.IsNull() {
		return a.IsNull() && b.IsNull()
	}
	equal := a.Equals(b)
	return equal.IsKnown() && equal.True()
}

// Identical is Same, but takes two unknowns in one place for equal.
func Identical(a, b cty.Value) bool {
	if !Filled(a) || !Filled(b) {
		return a.IsKnown() == b.IsKnown() && a.IsNull() == b.IsNull()
	}
	return a.RawEquals(b)
}

// CanBecome reports whether later is earlier with at most its unknowns filled in. Null can become only null,
// and an unknown whatever core would let it.
func CanBecome(earlier, later cty.Value) bool {
	if earlier.IsNull() || later.IsNull() {
		return !earlier.IsKnown() || Same(earlier, later)
	}
	const name = "value"
	wrap := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{name: v}) }
	return len(contract.CheckCompatible(schema.Object{name: {Type: cty.DynamicPseudoType}}, wrap(earlier), wrap(later))) == 0
}

// Includes reports whether whole has all that part sets. Whole may have more keys, at any depth.
// A null in part sets nothing, and an unknown on either side is not included.
func Includes(whole, part cty.Value) bool {
	switch {
	case part.IsNull():
		return true
	case IsKeyed(whole) && IsKeyed(part):
		children := whole.AsValueMap()
		for key, child := range part.AsValueMap() {
			if !Includes(children[key], child) {
				return false
			}
		}
		return true
	case IsSequence(whole) && IsSequence(part):
		return slices.EqualFunc(whole.AsValueSlice(), part.AsValueSlice(), Includes)
	case IsPrimitive(whole) && IsPrimitive(part):
		converted, err := convert.Convert(part, whole.Type())
		return err == nil && Same(whole, converted)
	default:
		return false
	}
}
