package normalize

import (
	"slices"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Stable says that a value does not change unless something else does.
const Stable Name = "stable"

const evenIfKnown = "even_if_known"

func stableKind() Kind {
	return Kind{
		Name: Stable, Arguments: pathsAnd(Argument{Name: evenIfKnown, Type: FlagArgument}), passes: passes{settled: stabilize},
		idleAfter: []Occasion{PlanUpdate},
		counts: func(verb *Verb, _ Occasion, c Change) bool {
			return slices.ContainsFunc(valuesAt(verb, c.Prior), value.Filled)
		},
	}
}

// stabilize is all or nothing: when anything else changes, the unknowns may be real.
func stabilize(s step) edited {
	if s.creates() || s.Config.hasUnknown() || s.replaces(s.attempt) {
		return unedited(s.state)
	}
	done := unedited(s.state)
	for _, verb := range s.verbs {
		known := verb.Settings[evenIfKnown].Flag
		if !known && !s.state.hasUnknown() {
			continue
		}
		var settle func(walk.Site) walk.Change
		settle = func(site walk.Site) walk.Change {
			switch unset := s.unset(site.Path, site.Config()); {
			case unset && !site.Value.IsKnown():
				return fillUnknowns(site)
			case unset && known && s.leftToProvider(site):
				return site.Set(site.Prior())
			default:
				return site.Children(settle)
			}
		}
		sight := s.planning(view{walk.Shown, done.Object}, view{walk.Prior, s.Prior})
		// Under even_if_known, what the user configures for an attribute such as object must not pass for the provider's.
		sight.mirrors = known
		done.add(s.edit(edit{verbs: []*Verb{verb}, sight: sight, skipsSame: true, at: settle}))
	}
	if len(done.Repairs) == 0 || !done.Object.equals(s.Prior) {
		return unedited(s.state)
	}
	return done
}

// leftToProvider is false where an unset value may be one that the user has just removed.
func (c *change) leftToProvider(site walk.Site) bool {
	for s := &site; s != nil; s = s.Holder {
		if field := c.fieldAt(s.Path); field != nil && field.Computed && s.Config().IsNull() {
			return true
		}
	}
	return c.isInMirror(site)
}
