package repair

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
)

// ErrNoMoreRestarts is what Resource.Restart returns when the time for a postponed plan is up.
var ErrNoMoreRestarts = errors.New("the provider has had its time")

// applyPostponed serves an Apply whose re-plan was postponed too. Core has a plan that upstream never made, so we do
// core's part: get upstream's plan, check it against the one shown, and apply that.
func (c *call) applyPostponed(envelope wire.Envelope) (wire.Reply, Repairs, error) {
	if c.request.Planned.IsNull() {
		return c.deleteForPostponed(envelope)
	}
	plan, made, failures := c.fittingPlan()
	if failures != nil || c.err != nil {
		return c.refusal(failures...), nil, nil
	}
	applying := c.newCall(c.ctx, c.request.Following(plan))
	reply, applied, err := applying.serve()
	c.applied = applying.applied
	c.fail(applying.err)
	return withDiagnostics(reply, plan.Diagnostics...), append(made, applied...), err
}

// fittingPlan returns upstream's plan for an Apply request, or why there is none that fits the plan shown.
func (c *call) fittingPlan() (wire.Reply, Repairs, []wire.Diagnostic) {
	plan, made, failures := c.planAtLast()
	if failures == nil {
		failures = c.misfits(plan)
	}
	return plan, made, failures
}

// planAtLast plans through the other verbs, on a fresh upstream each time that the failure is one that postpone names.
func (c *call) planAtLast() (wire.Reply, Repairs, []wire.Diagnostic) {
	all := c.Schema.Names()
	proposed, err := wire.NewObject(c.Schema, contract.Proposed(c.Schema, c.part(c.request.Prior, all), c.part(c.request.Config, all)))
	c.fail(err)
	for c.err == nil {
		planning := c.withoutStandIns().newCall(c.ctx, c.request.Planning(proposed))
		plan, made, err := planning.serve()
		c.fail(planning.err)
		if err == nil && (attempt{reply: plan}).usable() {
			return plan, made, nil
		}
		verbs, plan := c.postponing(plan, err)
		why := ErrNoMoreRestarts
		// A fresh process knows more of the server, but no more of an unknown input.
		if c.Restart != nil && slices.ContainsFunc(verbs, func(verb *rules.Verb) bool { return verb.On != rules.OnUnknownInput }) {
			why = c.Restart(c.ctx)
		}
		if why != nil {
			return wire.Reply{}, nil, slices.Concat(plan.Diagnostics, Errors(wire.Reply{}, err), []wire.Diagnostic{c.stillUnplanned(why)})
		}
	}
	return wire.Reply{}, nil, nil
}

// withoutStandIns leaves out the verbs that make a plan when upstream does not.
func (r Resource) withoutStandIns() Resource {
	var kept []*rules.Rule
	for _, rule := range r.Rules {
		if cut := narrowed(rule, func(verb *rules.Verb) bool { return verb.Name != rules.Postpone && verb.Name != rules.OnPlanError }); cut != nil {
			kept = append(kept, cut)
		}
	}
	r.Rules = kept
	return r
}

func (c *call) stillUnplanned(why error) wire.Diagnostic {
	detail := fmt.Sprintf("The plan of this %s was postponed, and the provider has still made none. The new object was not written.", c.request.Type)
	if !errors.Is(why, ErrNoMoreRestarts) {
		detail += fmt.Sprintf("\n\nIt could not be started afresh: %s", why)
	}
	return wire.Diagnostic{Severity: wire.Error, Summary: "tfshim cannot apply a postponed plan", Detail: detail}
}

// misfits holds upstream's plan to core's checks on a re-plan, which forbid a replacement where none was shown.
func (c *call) misfits(plan wire.Reply) []wire.Diagnostic {
	if c.err != nil {
		return nil
	}
	whole := func(object wire.Object) cty.Value { return c.part(object, c.Schema.Names()) }
	verdict := contract.JudgeReplan(c.Schema, whole(c.request.Prior), whole(c.request.Config),
		contract.Reply{State: whole(c.request.Planned)},
		contract.Reply{State: whole(plan.State), RequiresReplace: plan.RequiresReplace, Legacy: plan.Legacy})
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
	return []wire.Diagnostic{{Severity: wire.Error, Summary: "tfshim cannot apply a postponed plan", Detail: fmt.Sprintf(
		"The provider can now plan this %s, but its plan does not fit the one that was shown, at %s. The new object was not written. Plan again, to see the provider's own plan.",
		c.request.Type, c.some(paths))}}
}
