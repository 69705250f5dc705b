package repair

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// ErrNoMoreRestarts is what Resource.Restart returns when the time for a postponed plan is up.
var ErrNoMoreRestarts = errors.New("the provider has had its time")

// applyPostponed serves an Apply whose re-plan was postponed too. Core has a plan that upstream never made, so we do
// core's part: get upstream's plan, check it against the plan shown, and apply it.
func (c *call) applyPostponed(envelope wire.Envelope) (wire.Reply, normalize.Repairs, error) {
	if c.request.Planned.IsNull() {
		return c.deleteForPostponed(envelope)
	}
	plan, made, failures := c.fittingPlan()
	if failures != nil || c.err != nil {
		return c.refuse(failures)
	}
	reply, applied, err := c.inCoresPlace(c.request.Following(plan)).serve()
	return withDiagnostics(reply, plan.Diagnostics...), append(made, applied...), err
}

// deleteForPostponed deletes the old object only once upstream has a plan for the new object that fits the plan shown.
//
// Core plans the new half of a replacement as a create, and a provider cannot tell the two apart. During the apply, core
// deletes the old object before it plans the new one again. That delete carries the create's envelope, so the delete
// is where a postponed replacement is checked. Under create_before_destroy the create comes first, and needs no check here.
func (c *call) deleteForPostponed(envelope wire.Envelope) (wire.Reply, normalize.Repairs, error) {
	if len(envelope.Config) != len(c.Schema) {
		return c.refuse(c.notDeleted("The saved plan does not describe the new object. Plan again."))
	}
	// The prior state gives only the form: every attribute is replaced.
	config := c.withRaw(c.request.Prior, envelope.Config)
	creating := c.inCoresPlace(c.request.Creating(config, c.withRaw(config, envelope.Shown)))
	creating.matchChange()
	plan, _, failures := creating.fittingPlan()
	if failures != nil || c.err != nil {
		return c.refuse(append(failures, c.notDeleted(
			"If the new object needs an input or a definition that this apply makes, apply that first with -target, or set create_before_destroy.")...))
	}
	// Core gives a delete the private data of the new object's plan, where SDKv2 keeps its timeouts.
	planned, err := wire.OpenEnvelope(plan.Private)
	c.fail(err)
	c.request.Private = planned.Private
	return c.delete()
}

func (c *call) notDeleted(advice string) []wire.Diagnostic {
	return []wire.Diagnostic{failure("tfshim did not delete this object", fmt.Sprintf(
		"This %s is to be replaced, and the provider has not confirmed the postponed plan of the new object. The old object is as it was.\n\n%s", c.request.Type, advice))}
}

// fittingPlan returns upstream's plan for an Apply request, or why there is none that fits the plan shown.
// It plans through the other verbs, on a fresh upstream each time that the failure is one that postpone names.
func (c *call) fittingPlan() (wire.Reply, normalize.Repairs, []wire.Diagnostic) {
	proposed, err := wire.NewObject(c.Schema, contract.Proposed(c.Schema, c.whole(c.request.Prior), c.whole(c.request.Config)))
	c.fail(err)
	for c.err == nil {
		planning := c.inCoresPlace(c.request.Planning(proposed))
		planning.Rules = withoutFallbacks(c.Rules)
		plan, made, err := planning.serve()
		if hasState(plan, err) && c.err == nil {
			return plan, made, c.misfits(plan)
		}
		verbs, plan := c.postponing(plan, err)
		why := ErrNoMoreRestarts
		// A fresh process knows more of the server, but no more of an unknown input.
		if c.Restart != nil && slices.ContainsFunc(verbs, func(verb *normalize.Verb) bool { return verb.On != normalize.OnUnknownInput }) {
			why = c.Restart(c.ctx)
		}
		if why != nil {
			return wire.Reply{}, nil, slices.Concat(plan.Diagnostics, Errors(wire.Reply{}, err), []wire.Diagnostic{c.stillUnplanned(why)})
		}
	}
	return wire.Reply{}, nil, nil
}

func withoutFallbacks(all []*rules.Rule) []*rules.Rule {
	var kept []*rules.Rule
	for _, rule := range all {
		if cut := narrowed(rule, func(verb *normalize.Verb) bool {
			return verb.Name != normalize.Postpone && verb.Name != normalize.OnPlanError
		}); cut != nil {
			kept = append(kept, cut)
		}
	}
	return kept
}

const cannotApplyPostponed = "tfshim cannot apply a postponed plan"

func (c *call) stillUnplanned(why error) wire.Diagnostic {
	detail := fmt.Sprintf("The plan of this %s was postponed, and the provider still cannot plan it. The new object was not written.", c.request.Type)
	if !errors.Is(why, ErrNoMoreRestarts) {
		detail += fmt.Sprintf("\n\nThe provider could not be started afresh: %s", why)
	}
	return failure(cannotApplyPostponed, detail)
}

// misfits holds upstream's plan to core's checks on a re-plan, which forbid a replacement where none was shown.
func (c *call) misfits(plan wire.Reply) []wire.Diagnostic {
	verdict := contract.JudgeReplan(c.Schema, c.whole(c.request.Prior), c.whole(c.request.Config),
		contract.Reply{State: c.whole(c.request.Planned)},
		contract.Reply{State: c.whole(plan.State), RequiresReplace: plan.RequiresReplace, Legacy: plan.Legacy})
	if verdict.Failure == "" {
		return nil
	}
	var paths []cty.Path
	for _, violation := range verdict.Violations {
		if violation.Kind == contract.ActionChanged {
			paths = append(paths, plan.RequiresReplace...)
		} else {
			paths = append(paths, violation.Path)
		}
	}
	return []wire.Diagnostic{failure(cannotApplyPostponed, fmt.Sprintf(
		"The provider can now plan this %s, but its plan does not fit the one that was shown, at %s. The new object was not written. Plan again, to see the provider's own plan.",
		c.request.Type, c.some(paths)))}
}
