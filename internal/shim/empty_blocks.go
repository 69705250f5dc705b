package shim

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/normalize"
)

// keepBlockCount is the verb empty_blocks. A block is empty when it holds only zero values, because SDKv2 cannot tell
// those from null. In a plan, as many blocks as before are left alone: what differs in them is the user's change.
func keepBlockCount(inPlan bool, set func(normalize.Site, cty.Value) normalize.Change) func(normalize.Site) normalize.Change {
	return func(site normalize.Site) normalize.Change {
		old := site.Others[0]
		if !old.IsKnown() || blockCount(site.Value) == blockCount(old) && (inPlan || !old.IsWhollyKnown()) {
			return normalize.Change{}
		}
		if old = cty.UnknownAsNull(old); !onlyZeros(site.Value) || !onlyZeros(old) {
			return normalize.Change{}
		}
		return set(site, old)
	}
}

// notAddedByUser keeps a block that the user adds in the plan, however empty it is.
func notAddedByUser(verb *rules.Verb, site normalize.Site) bool {
	prior, config := site.Others[1], site.Others[2]
	return verb.Name != rules.EmptyBlocks || config.IsKnown() && blockCount(config) <= blockCount(prior)
}

func blockCount(v cty.Value) int {
	switch {
	case !filled(v):
		return 0
	case v.Type().IsObjectType() || !isContainer(v):
		return 1
	default:
		return v.LengthInt()
	}
}

func onlyZeros(v cty.Value) bool {
	switch {
	case !v.IsKnown():
		return false
	case isContainer(v):
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !onlyZeros(child) })
	default:
		return v.IsNull() || isZero(v)
	}
}

func isZero(primitive cty.Value) bool {
	return primitive.RawEquals(cty.StringVal("")) || primitive.RawEquals(cty.Zero) || primitive.RawEquals(cty.False)
}
