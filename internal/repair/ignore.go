package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// Each step of the verb ignore is a taking. The steps differ in the two objects and in what foreign means.
// Those before a write are in ignore_resend.go.

func (c *call) takeForeign(subject wire.Object, t taking) (wire.Object, Repairs) {
	t.verbs = c.verbs(rules.Ignore)
	return c.take(subject, t)
}

func (p place) evenIfConfigured() bool {
	return slices.ContainsFunc(p.verbs, func(verb *rules.Verb) bool { return verb.EvenIfConfigured })
}

// followsServer reports whether the configuration has no say. In what is new it has, as on a create.
func (p place) followsServer(prior walk.Role) bool { return p.evenIfConfigured() && !p.isNewTo(prior) }

// unconfigured is false too for what the user is removing, where state shows that.
func (c *call) unconfigured(p place) bool {
	return c.unset(p.Path, p.Config()) && c.unset(p.Path, p.PriorConfig())
}

// unchanged reports whether the plan leaves the place as it is. In a computed attribute such as tags_all nothing is
// configured, but a value that the plan changes came from the configuration all the same, and must be written.
func (c *call) unchanged(p place) bool {
	// SDKv2 spells an attribute that is not set as null in one object and as a zero in the next.
	blank := func(v cty.Value) bool {
		return c.unset(p.Path, v) || c.isField(p.Path) && value.IsPrimitive(v) && value.OnlyZeros(v)
	}
	return blank(p.Planned()) && blank(p.Prior()) || value.CanBecome(p.Planned(), p.Prior())
}

// configTells reports whether the configuration shows all that the user wants at a place.
func (c *call) configTells(p place) bool {
	return c.mirrors(p.Site) || !c.Schema.InComputed(p.Path) || p.IsItem() && value.Filled(p.Holder.Config())
}

// hideForeign takes out of a Read what the state before it lacked. After an import that is nearly everything,
// and a plan then reads again for what is configured. Under even_if_configured state follows the server.
func (c *call) hideForeign(state wire.Object) (wire.Object, Repairs) {
	return c.takeForeign(state, taking{
		beside: beside{source: c.request.Prior}, pairing: c.pairing(likely), hides: true,
		wants: func(p place) bool { return !p.evenIfConfigured() && c.unset(p.Path, p.Source()) },
	})
}

// keepPlannedForeign makes a result agree about what is foreign with the plan that core has. Where that holds an
// unknown of ours, intended still says what was to be written.
func (c *call) keepPlannedForeign(state, intended wire.Object, failed bool) (wire.Object, Repairs) {
	return c.takeForeign(state, taking{
		beside:  beside{source: c.request.Planned, prior: c.request.Prior, config: c.request.Config, planned: intended},
		pairing: c.line(walk.Own, then(walk.Source, likely), then(walk.Config, aligned), then(walk.Planned, aligned), then(walk.Prior, likely)),
		hides:   true,
		wants: func(p place) bool {
			unset := c.unset(p.Path, p.Config())
			switch {
			case failed && c.unset(p.Path, p.Source()) && !c.unset(p.Path, p.Prior()):
				// The plan removed it. If state lost it now, the next plan would take it for foreign.
				return false
			case !p.Source().IsKnown():
				theirs := c.unset(p.Path, p.Planned()) || !p.Planned().IsKnown() && c.configTells(p)
				return theirs && unset && c.unset(p.Path, p.Prior()) && !c.isField(p.Path) && !p.evenIfConfigured()
			case p.followsServer(walk.Prior) && !p.isNewTo(walk.Source):
				return true
			default:
				return unset && (c.unset(p.Path, p.Planned()) || c.unchanged(p) || c.isField(p.Path))
			}
		},
	})
}

// configWithForeign adds the foreign values that state holds to the configuration, so that upstream plans to keep them.
// It does so in every plan: a first plan and a re-plan must agree about them. planned, if there is one yet, shows
// each configured item with its defaults and in the provider's spelling, which can be what identifies it.
func (c *call) configWithForeign(planned wire.Object) (wire.Object, Repairs, *pairing) {
	config := c.request.Config
	pairs := c.line(walk.Own, then(walk.Config, aligned), then(walk.Source, certain))
	if !planned.IsNull() {
		pairs = c.line(walk.Own, then(walk.Config, aligned), then(walk.Planned, aligned), then(walk.Source, certain))
	}
	if c.request.Prior.IsNull() {
		return config, nil, pairs
	}
	config, made := c.takeForeign(config, taking{
		beside: beside{source: c.request.Prior, config: config, planned: planned}, pairing: pairs, configures: true,
		wants: func(p place) bool { return p.followsServer(walk.Source) || c.unconfigured(p) },
	})
	for i, repair := range made {
		if !repair.Verb.EvenIfConfigured {
			made[i].Kept = repair.Paths
		}
	}
	return config, made, pairs
}

// keepForeignInPlan is for what upstream works out by itself, where the configuration had no say. It may have
// carried a value over by its index, onto another item.
func (c *call) keepForeignInPlan(planned wire.Object) (wire.Object, Repairs, *pairing) {
	pairs := c.line(walk.PriorConfig, then(walk.Config, certain), then(walk.Own, aligned), then(walk.Source, certain))
	if c.request.Prior.IsNull() {
		return planned, nil, pairs
	}
	planned, made := c.takeForeign(planned, taking{
		beside: beside{source: c.request.Prior, config: c.request.Config}, pairing: pairs,
		wants: func(p place) bool {
			leftToOthers := c.unset(p.Path, p.Value) || c.mirrors(p.Site) || (c.configTells(p) || value.IsZero(p.Value) && p.Source().IsNull()) && !p.isNewTo(walk.Source)
			return p.Value.IsKnown() && (p.followsServer(walk.Source) || c.unconfigured(p) && leftToOthers)
		},
	})
	return planned, made, pairs
}

// priorWithLiveValues is for a value that is configured and that state lacks, as after an import. It may be there and
// hidden, and planning against nothing could force a replacement.
func (c *call) priorWithLiveValues() (wire.Object, Repairs, []wire.Diagnostic) {
	prior, config := c.request.Prior, c.request.Config
	hidden := func(p place) bool {
		// The provider would carry a value in an item of object over to the next item at that index.
		carried := c.mirrors(p.Site) && slices.ContainsFunc(p.Holder.Path, value.IsItemStep)
		return !carried && !p.evenIfConfigured() && c.unset(p.Path, p.Value) && p.Config().IsKnown() && !c.unset(p.Path, p.Config())
	}
	taking := func(source wire.Object, wants func(place) bool) (wire.Object, Repairs) {
		pairs := c.line(walk.Config, then(walk.Own, certain), then(walk.Source, certain))
		return c.takeForeign(prior, taking{beside: beside{source: source, config: config}, pairing: pairs, wants: wants, asConfigured: true})
	}
	var verbs []*rules.Verb
	taking(c.configAsMirrored(), func(p place) bool {
		if hidden(p) {
			verbs = append(verbs, p.verbs...)
		}
		return false
	})
	if len(verbs) == 0 {
		return prior, nil, nil
	}
	live, failures := c.readForeign(verbs, prior)
	if live.IsNull() {
		return prior, nil, failures
	}
	prior, made := taking(live, hidden)
	return prior, made, nil
}
