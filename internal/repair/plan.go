package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// attempt is a Plan request as upstream got it, and the reply.
type attempt struct {
	request wire.Request
	reply   wire.Reply
	// recovered says that upstream failed and a verb made the reply; drifted, that it is a change although
	// the configuration is the same.
	recovered, drifted bool
	// postponed says that it was postpone that recovered it.
	postponed bool
	// repairs are those that made the reply.
	repairs Repairs
}

func (a attempt) usable() bool {
	return !a.reply.Failed() && !a.reply.Deferred && !a.reply.State.IsNull()
}

func (c *call) plan() (wire.Reply, Repairs, error) {
	if c.request.Planned.IsNull() {
		reply, err := c.ask(c.request)
		return reply, nil, err
	}
	c.matchChange()
	// Until upstream has answered, no zero value goes into the configuration unasked.
	c.exact = true
	prior, made, failures := c.priorWithLiveValues()
	if failures != nil {
		return c.refusal(failures...), nil, nil
	}
	prior = c.priorWithoutForeignItems(prior)
	var a attempt
	var err error
	attemptWith := func(prior, config wire.Object) bool {
		if a.request.Config.IsNull() || len(prior.Differing(a.request.Prior))+len(config.Differing(a.request.Config)) > 0 {
			a, err = c.attemptPlan(c.revised(c.request, prior, config))
		}
		return err == nil && a.usable() && !a.recovered
	}
	config, kept, pairs := c.configWithForeign(wire.Object{})
	// This plan is to show which item is which and what the provider's defaults are, so it holds nothing that we put in.
	var unedited attempt
	if (pairs.loose || len(kept) == 0 || len(c.copies()) > 0) && attemptWith(prior, c.request.Config) {
		if pairs.loose {
			config, kept, pairs = c.configWithForeign(a.reply.State)
		}
		if unedited, err = c.planShowingDefaults(a); err != nil || !unedited.usable() {
			return unedited.reply, nil, err
		}
	}
	if attemptWith(prior, config) {
		prior = made.keep(c.respellPrior(a, nil))
		prior = made.keep(c.priorWithoutCarried(prior, config, a.reply.State))
		attemptWith(prior, config)
	}
	if err == nil && a.usable() {
		a, err = c.withoutRespellingsThatReplace(a)
	}
	if err != nil || !a.usable() {
		return a.reply, nil, err
	}
	reply, made := c.show(a, unedited, slices.Concat(made, kept, a.repairs), pairs)
	return reply, made, nil
}

func (c *call) attemptPlan(request wire.Request) (attempt, error) {
	reply, err := c.ask(request)
	if recovered, ok := c.recoverPlan(request, reply, err); ok {
		return recovered, nil
	}
	if postponed, ok := c.postponePlan(request, reply, err); ok {
		return postponed, nil
	}
	return attempt{request: request, reply: reply}, err
}

// show turns upstream's plan into the one for core. made and asked are the repairs and the pairing of the request.
func (c *call) show(a, unedited attempt, made Repairs, asked *pairing) (wire.Reply, Repairs) {
	reply, prior := a.reply, c.request.Prior
	c.exact = !reply.Legacy
	valid := made.keep(c.typeNulls(reply.State))
	valid = made.keep(c.respellAsConfigured(valid, a))
	valid, unplanned := c.planUnreturned(valid, a)
	made = append(made, unplanned...)
	shown, kept, pairs := c.keepForeignInPlan(made.keep(c.respellAsPrior(valid, a.request.Prior)))
	made, pairs.doubts = append(made, kept...), append(pairs.doubts, asked.doubts...)
	if stops := c.ownerStops(a, unedited, shown); stops != nil {
		return c.refusal(stops...), nil
	}
	made = append(made, c.keptByUpstream(a, shown)...)
	shown = made.keep(c.stabilize(shown, a))
	intended := shown
	shown = made.keep(c.planUnknown(shown, a))
	shown = made.keep(c.leaveRespellingsOpen(shown, a))

	if len(made) > 0 {
		reply.State = shown
		reply.RequiresReplace = c.replacements(a, func(name string) bool {
			return string(shown.Raw(name)) != string(a.reply.State.Raw(name)) || string(prior.Raw(name)) != string(a.request.Prior.Raw(name))
		})
		reply.Legacy = reply.Legacy || c.needsLegacyFlag(a, valid, shown, made)
	}
	reply = withDiagnostics(reply, c.unopenedWarnings()...)
	if c.equal(shown, prior) {
		return reply, made
	}
	reply = withDiagnostics(reply, slices.Concat(c.undeclaredWarnings(), c.unplannedWarnings(unplanned))...)
	if ignores := len(c.byName[rules.Ignore]) > 0 && !prior.IsNull(); ignores || len(made) > 0 {
		envelope := c.envelope(a, shown)
		envelope.Exact = ignores && c.exact
		if a.postponed {
			envelope = c.postponedEnvelope(envelope, shown)
		}
		reply.Private = envelope.Seal()
	}
	// A repair with no paths brings its own warning.
	if len(made.paths()) > 0 {
		reply = withDiagnostics(reply, c.alteredWarning(a, made))
	}
	// A replacement inherits nothing, and is sent nothing.
	if c.replaces(a) {
		return reply, made
	}
	if prior.IsNull() {
		return withDiagnostics(reply, c.mustApplyWarnings(intended)...), made
	}
	if refusals := pairs.refusals(); refusals != nil {
		return c.refusal(refusals...), nil
	}
	return withDiagnostics(reply, c.updateWarnings(intended)...), made
}

func (c *call) replaces(a attempt) bool { return len(c.forcing(a)) > 0 }

// replacements returns the paths that force a replacement. Core drops those whose value did not change, but in
// an edited attribute it would judge our values, so there we judge upstream's for it.
func (c *call) replacements(a attempt, edited func(attribute string) bool) []cty.Path {
	return slices.DeleteFunc(slices.Clone(a.reply.RequiresReplace), func(path cty.Path) bool {
		name := value.TopLevel(path)
		if field, _ := c.Schema.At(path); field == nil || field.WriteOnly || !edited(name) {
			return false
		}
		return value.Same(value.At(c.get(a.request.Prior, name), path[1:]), value.At(c.get(a.reply.State, name), path[1:]))
	})
}

// revised returns core's Plan request as it would have been with another prior state and configuration.
func (c *call) revised(request wire.Request, prior, config wire.Object) wire.Request {
	for _, name := range slices.Concat(prior.Differing(request.Prior), config.Differing(request.Config)) {
		if names := []string{name}; c.err == nil {
			proposed := contract.Proposed(c.Schema.Only(names), c.part(prior, names), c.part(config, names))
			request.Planned = c.with(request.Planned, name, proposed.GetAttr(name))
		}
	}
	request.Prior, request.Config = prior, config
	return request
}
