package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// needsLegacyFlag reports whether to set legacy_type_system. Core rejects a plan that differs from the configuration,
// as some repairs must, unless the flag is set. But the flag waives the check for the whole resource, so it is set only
// when all that the check finds is of our making. valid is upstream's plan in the configuration's spelling.
func (c *call) needsLegacyFlag(a attempt, valid, shown wire.Object, unknowns []cty.Path) bool {
	var edited []cty.Path
	var names []string
	for _, repair := range c.repairs {
		edited = append(edited, repair.Paths...)
	}
	for _, path := range edited {
		names = append(names, value.TopLevel(path))
	}
	slices.Sort(names)
	if len(c.checkPlan(slices.Compact(names), c.request, shown)) == 0 {
		return false
	}
	all := c.Schema.Names()
	return explainedBy(edited, c.checkPlan(all, c.request, shown)) && explainedBy(unknowns, c.checkPlan(all, a.request, valid))
}

func (c *call) checkPlan(names []string, request wire.Request, planned wire.Object) []contract.Violation {
	// What is planned as it is configured, to the byte, needs no decoding.
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return string(planned.Raw(name)) == string(request.Config.Raw(name))
	})
	return contract.CheckPlan(c.Schema.Only(names), c.part(request.Prior, names), c.part(request.Config, names), c.part(planned, names))
}

// explainedBy reports whether each violation is at or below one of the paths, or is about a value that holds one:
// core judges a map or a set as a whole.
func explainedBy(paths []cty.Path, violations []contract.Violation) bool {
	exact, holders := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		exact[normalize.Format(path)] = true
		for i := range path {
			holders[normalize.Format(path[:i+1])] = true
		}
	}
	return !slices.ContainsFunc(violations, func(v contract.Violation) bool {
		for i := range v.Path {
			if exact[normalize.Format(v.Path[:i+1])] {
				return false
			}
		}
		return !holders[normalize.Format(v.Path)]
	})
}
