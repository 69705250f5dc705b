package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// EmptyBlocks says that an empty block means the same as no block.
const EmptyBlocks Name = "empty_blocks"

func emptyBlocksKind() Kind {
	return Kind{
		Name: EmptyBlocks, Arguments: pathsAnd(), passes: passes{respelt: keepBlockCounts},
		Check: func(verb *Verb) Mistake {
			if i := slices.IndexFunc(verb.Paths, Path.HasWildcard); i >= 0 {
				return Mistake{"Wildcard in empty_blocks",
					`Name each block: elsewhere an empty block can mean "on". A name looks through lists, so a.b covers a[*].b.`, &verb.Paths[i]}
			}
			return Mistake{}
		},
		misfit: func(_ *Verb, e end) string {
			if !e.itemType().IsObjectType() {
				return e.is(`, not a block. For values, use equivalent "empty"`)
			}
			return ""
		},
		idleAfter: []Occasion{Update, Refresh},
		counts: func(verb *Verb, occasion Occasion, c Change) bool {
			return occasion == Refresh || slices.ContainsFunc(valuesAt(verb, c.Config), value.OnlyZeros)
		},
	}
}

// keepBlockCounts takes a block that holds only zero values for empty, because SDKv2 cannot tell those from null.
// A plan with as many blocks as before is left alone: what differs in them is the user's change.
func keepBlockCounts(s step) edited {
	done := unedited(s.state)
	for _, verb := range s.verbs {
		done.add(s.respellAt(done.Object, verb, func(site walk.Site) walk.Change {
			old := site.Model()
			sameCount := value.BlockCount(site.Value) == value.BlockCount(old)
			if !old.IsKnown() || sameCount && !s.mayRespellInside(old) {
				return walk.Change{}
			}
			if old = cty.UnknownAsNull(old); !value.OnlyZeros(site.Value) || !value.OnlyZeros(old) {
				return walk.Change{}
			}
			return s.respelling.setter(verb)(site, old)
		}))
	}
	return done
}

func (s step) mayRespellInside(model cty.Value) bool {
	return s.respelling.isReply() && model.IsWhollyKnown()
}

// notAddedByUser keeps a block that the user adds in the plan, however empty it is.
func notAddedByUser(verb *Verb, site walk.Site) bool {
	prior, config := site.Prior(), site.Config()
	return verb.Name != EmptyBlocks || config.IsKnown() && value.BlockCount(config) <= value.BlockCount(prior)
}
