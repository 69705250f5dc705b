package repair

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// untaken does core's check of a result for what the user configures in a mirror's source, where computed has shown
// core an unknown. planned is upstream's plan: what that leaves unknown, the provider has not promised.
func (c *call) untaken(state, planned wire.Object) []wire.Diagnostic {
	if len(c.mirrored) == 0 || len(c.byName[rules.Computed]) == 0 || !c.request.Planned.HasUnknown() {
		return nil
	}
	state, _ = c.keepWritten(state, planned)
	state, _ = c.respellReply(state, planned)
	var differing []cty.Path
	var compare func(walk.Site) walk.Change
	compare = func(site walk.Site) walk.Change {
		switch result := site.Source(); {
		case !value.Filled(site.Value) || site.Config().IsNull() || c.followsServerAt(site.Path):
		case result.IsNull() && value.OnlyZeros(site.Value):
			// Servers leave out what is empty. If that means something, the next plan shows it.
		case value.IsContainer(site.Value):
			site.Children(compare)
		case !site.Planned().IsKnown() && !value.Includes(result, site.Value):
			differing = append(differing, site.Path)
		}
		return walk.Change{}
	}
	c.edit(planned, edit{
		verbs: c.verbs(rules.Computed), beside: beside{source: state, config: c.request.Config, planned: c.request.Planned}, mirrors: true,
		at: func(site walk.Site) walk.Change {
			if !c.mirrors(site) {
				return walk.Change{}
			}
			return compare(site)
		},
	})
	if len(differing) == 0 {
		return nil
	}
	return []wire.Diagnostic{{Severity: wire.Error, Summary: "tfshim found an inconsistent result after apply", Detail: fmt.Sprintf(
		"The change was made, but the server does not hold what you configured at %s. The rule computed covers only what you leave to the server.\n\nIf the server only spells the value differently, add equivalent for it. If it never returns the value, add unreturned.",
		c.some(differing))}}
}

func (c *call) followsServerAt(path cty.Path) bool {
	return place{verbs: c.ignoresOf(path)}.evenIfConfigured()
}
