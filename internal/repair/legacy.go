package repair

import (
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// needsLegacyFlag reports whether to set legacy_type_system. Core rejects a plan that differs from the configuration,
// as some repairs must, unless the flag is set. But the flag waives the check for the whole resource, so it is set only
// if upstream's own plan passes, once the places that our rules took over are put back to the configuration.
// valid is that plan in the configuration's spelling.
func (c *call) needsLegacyFlag(a attempt, valid, shown wire.Object, made Repairs) bool {
	var edited []string
	for _, path := range made.paths() {
		edited = append(edited, value.TopLevel(path))
	}
	slices.Sort(edited)
	if len(c.rejected(slices.Compact(edited), c.request, shown)) == 0 {
		return false
	}
	faulty := c.rejected(c.Schema.Names(), a.request, valid)
	return len(faulty) == 0 || len(c.rejected(faulty, a.request, c.putBack(valid, a.request.Config, shown))) == 0
}

// keptByUpstream returns the foreign values that upstream's plan keeps unasked, which core takes for an invalid plan.
func (c *call) keptByUpstream(a attempt, shown wire.Object) Repairs {
	if a.reply.Legacy || c.request.Prior.IsNull() {
		return nil
	}
	_, kept := c.takeForeign(a.request.Config, taking{
		beside: beside{source: c.request.Prior, config: a.request.Config, planned: shown}, configures: true,
		pairing: c.line(walk.Own, then(walk.Config, aligned), then(walk.Planned, aligned), then(walk.Source, likely)),
		wants: func(p place) bool {
			isKept := value.Filled(p.Planned()) && value.Same(p.Planned(), p.Source())
			return isKept && c.unset(p.Path, p.Value) && !c.Schema.InComputed(p.Path)
		},
	})
	return kept
}

// putBack gives planned the configured value where computed shows an unknown, and where ignore finds one foreign.
func (c *call) putBack(planned, config, shown wire.Object) wire.Object {
	var back func(walk.Site) walk.Change
	back = func(site walk.Site) walk.Change {
		if site.Planned().IsKnown() {
			return site.Children(back)
		}
		return site.Set(site.Source())
	}
	planned, _ = c.edit(planned, edit{verbs: c.verbs(rules.Computed), beside: beside{source: config, planned: shown}, prune: true, at: back})
	if c.request.Prior.IsNull() {
		return planned
	}
	planned, _ = c.takeForeign(planned, taking{
		beside: beside{source: config, prior: c.request.Prior, config: c.request.Config, planned: shown}, hides: true,
		wants: func(p place) bool { return c.unchanged(p) && (p.evenIfConfigured() || c.unconfigured(p)) },
	})
	return planned
}

// rejected returns those of the named attributes that core would find fault with.
func (c *call) rejected(names []string, request wire.Request, planned wire.Object) []string {
	// What is planned as it is configured, to the byte, needs no decoding.
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return string(planned.Raw(name)) == string(request.Config.Raw(name))
	})
	var faulty []string
	for _, v := range contract.CheckPlan(c.Schema.Only(names), c.part(request.Prior, names), c.part(request.Config, names), c.part(planned, names)) {
		faulty = append(faulty, value.TopLevel(v.Path))
	}
	return slices.Compact(faulty)
}
