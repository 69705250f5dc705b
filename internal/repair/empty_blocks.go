package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// keepBlockCount is the verb empty_blocks. A block is empty when it holds only zero values, because SDKv2 cannot tell
// those from null. In a plan, as many blocks as before are left alone: what differs in them is the user's change.
func keepBlockCount(inPlan bool, set func(walk.Site, cty.Value) walk.Change) func(walk.Site) walk.Change {
	return func(site walk.Site) walk.Change {
		old := site.Source()
		if !old.IsKnown() || value.BlockCount(site.Value) == value.BlockCount(old) && (inPlan || !old.IsWhollyKnown()) {
			return walk.Change{}
		}
		old = cty.UnknownAsNull(old)
		if !value.OnlyZeros(site.Value) || !value.OnlyZeros(old) {
			return walk.Change{}
		}
		return set(site, old)
	}
}

// notAddedByUser keeps a block that the user adds in the plan, however empty it is.
func notAddedByUser(verb *rules.Verb, site walk.Site) bool {
	prior, config := site.Prior(), site.Config()
	return verb.Name != rules.EmptyBlocks || config.IsKnown() && value.BlockCount(config) <= value.BlockCount(prior)
}
