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

// isHeldStill reports whether state keeps a foreign value as it first had it, and where it first had it. In a document,
// any change to the value would look like an edit of the text.
func (p place) isHeldStill() bool { return p.IsInDocument() && p.owner() == rules.Others }

// isClaimed reports whether the user configures an item that state lacks, and that the plan may have read from the server.
func (p place) isClaimed() bool {
	return p.IsItem() && p.Prior() == cty.NilVal && value.Filled(p.Config())
}

// followsServer reports whether the server's value wins over the configured one. That is so under even_if_configured,
// except in an item or an object that this update adds, where the server has no value yet.
func (p place) followsServer(prior walk.Role) bool { return p.evenIfConfigured() && !p.isNewTo(prior) }

// unconfigured is false too for what the user is removing, where state shows that.
func (c *call) unconfigured(p place) bool {
	return c.unset(p.Path, p.Config()) && c.unset(p.Path, p.PriorConfig())
}

// unchanged reports whether the plan leaves the place as it is. In a computed attribute such as tags_all nothing is
// configured, but a value that the plan changes came from the configuration all the same, and must be written.
func (c *call) unchanged(p place) bool {
	return c.isBlank(p.Path, p.Planned()) && c.isBlank(p.Path, p.Prior()) || value.CanBecome(p.Planned(), p.Prior())
}

// isBlank is unset, for SDKv2 too, which spells an attribute that is not set as null in one object and as a zero in the next.
func (c *call) isBlank(path cty.Path, v cty.Value) bool {
	return c.unset(path, v) || !c.exact && c.isField(path) && value.IsZero(v)
}

// configTells reports whether the configuration shows all that the user wants at a place.
func (c *call) configTells(p place) bool {
	return c.mirrors(p.Site) || !c.Schema.InComputed(p.Path) || p.IsItem() && value.Filled(p.Holder.Config())
}

// hideForeign takes out of a Read what the state before it lacked. After an import that is nearly everything,
// and a plan then reads again for what is configured. Under even_if_configured state follows the server.
func (c *call) hideForeign(state wire.Object) (wire.Object, Repairs) {
	return c.takeForeign(state, taking{
		beside: beside{source: c.request.Prior}, pairing: c.pairing(likely), hides: true, refreshes: true,
		wants: func(p place) bool {
			isNew := c.unset(p.Path, p.Source()) || c.isBlank(p.Path, p.Source()) && !c.isBlank(p.Path, p.Value)
			return !p.evenIfConfigured() && (isNew || p.isHeldStill())
		},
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
			case c.unset(p.Path, p.Source()) && !c.unset(p.Path, p.Prior()) && (failed || c.stillHolds(p)):
				// The plan removed it. If state lost it now, the removal would never be planned again.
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

// stillHolds reports whether a result has the prior state's item or value, in any spelling. Another value is a new
// foreign one, such as a default that took the place of what the user removed.
func (c *call) stillHolds(p place) bool {
	switch {
	case p.IsItem():
		return true
	case c.isBlank(p.Path, p.Value):
		return false
	case value.IsPrimitive(p.Value) && value.IsPrimitive(p.Prior()):
		spelling := c.scopeAt(p.Path).speller
		return spelling.spell(p.Value) == spelling.spell(p.Prior())
	default:
		return !value.IsOmitted(p.Value) && value.Same(p.Value, p.Prior())
	}
}

// keepLayoutAroundForeign keeps the prior text's layout for a document in which only values that state holds for others
// have changed. In the server's layout it would look edited to the next plan.
func (c *call) keepLayoutAroundForeign(state wire.Object) (wire.Object, Repairs) {
	if len(c.byName[rules.Document]) == 0 {
		return state, nil
	}
	followed, made := c.takeForeign(c.request.Prior, taking{
		beside: beside{source: state}, pairing: c.pairing(likely), ownText: true,
		wants: func(p place) bool { return p.IsInDocument() },
	})
	if len(made) == 0 {
		return state, nil
	}
	made = nil
	for _, verb := range c.verbs(rules.Document) {
		state = made.keep(c.edit(state, edit{verbs: []*rules.Verb{verb}, beside: beside{source: followed}, copies: true, at: c.keepLayout(verb.Format, walk.Site.Set)}))
	}
	return state, made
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
		beside: beside{source: c.request.Prior, config: config, planned: planned}, pairing: pairs, configures: true, ownText: true,
		wants: func(p place) bool { return p.followsServer(walk.Source) || c.staysForeign(p) }, removes: c.heldTheUsers,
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
	return c.takeFromPrior(planned, func(p place) bool {
		return p.followsServer(walk.Source) || c.staysForeign(p) && c.isLeftAlone(p)
	})
}

// takeFromPrior edits a plan, where it is known.
func (c *call) takeFromPrior(planned wire.Object, wants func(place) bool) (wire.Object, Repairs, *pairing) {
	pairs := c.line(walk.PriorConfig, then(walk.Config, certain), then(walk.Own, aligned), then(walk.Source, certain))
	if c.request.Prior.IsNull() {
		return planned, nil, pairs
	}
	planned, made := c.takeForeign(planned, taking{
		beside: beside{source: c.request.Prior, config: c.request.Config}, pairing: pairs, ownText: true,
		wants: func(p place) bool { return p.Value.IsKnown() && wants(p) }, removes: c.heldTheUsers,
	})
	return planned, made, pairs
}

// isLeftAlone reports whether what upstream plans at a place that is not configured is none of the user's doing.
func (c *call) isLeftAlone(p place) bool {
	switch {
	case c.unset(p.Path, p.Value):
		return true
	case c.isInCopy(p.Path):
		return false
	case c.mirrors(p.Site):
		return true
	default:
		return (c.configTells(p) || value.IsZero(p.Value) && p.Source().IsNull()) && !p.isNewTo(walk.Source)
	}
}

// heldTheUsers reports whether the prior state, as the source, has something in an object that no ignore names.
func (c *call) heldTheUsers(site walk.Site) bool {
	at := c.scopeAt(site.Path)
	_, other := at.contents(site.Source())
	return other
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
		return c.takeForeign(prior, taking{beside: beside{source: source, config: config}, pairing: pairs, wants: wants, asConfigured: true, ownText: true})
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
	live, failures := c.readForeign(verbs, prior, config)
	if live.IsNull() {
		return prior, nil, failures
	}
	prior, made := taking(live, hidden)
	return prior, made, nil
}
