package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// keepBlockCount is the verb empty_blocks. A block is empty when it holds only zero values, because SDKv2 cannot tell
// those from null. In a plan, as many blocks as before are left alone: what differs in them is the user's change.
func keepBlockCount(inPlan bool, set func(normalize.Site, cty.Value) normalize.Change) func(normalize.Site) normalize.Change {
	return func(site normalize.Site) normalize.Change {
		old := site.Others[0]
		if !old.IsKnown() || value.BlockCount(site.Value) == value.BlockCount(old) && (inPlan || !old.IsWhollyKnown()) {
			return normalize.Change{}
		}
		if old = cty.UnknownAsNull(old); !value.OnlyZeros(site.Value) || !value.OnlyZeros(old) {
			return normalize.Change{}
		}
		return set(site, old)
	}
}

// notAddedByUser keeps a block that the user adds in the plan, however empty it is.
func notAddedByUser(verb *rules.Verb, site normalize.Site) bool {
	prior, config := site.Others[1], site.Others[2]
	return verb.Name != rules.EmptyBlocks || config.IsKnown() && value.BlockCount(config) <= value.BlockCount(prior)
}
