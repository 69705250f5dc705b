// Package rehearsal predicts "inconsistent final plan" while planning. It makes the re-plan that core will make
// during the apply, with samples in place of what is not known yet, and judges it as core will.
package rehearsal

import (
	"iter"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// Resource is one resource type, and the two calls that a rehearsal makes. Each returns false if it got no answer.
type Resource struct {
	Schema schema.Object
	// Upgrade is UpgradeResourceState.
	Upgrade func(state cty.Value) (cty.Value, bool)
	// Plan goes through the rules.
	Plan func(wire.Request) (wire.Reply, bool)
}

// A change is a plan that core accepts, decoded.
type change struct {
	request       wire.Request
	prior, config cty.Value
	first         contract.Reply
}

// Misfit is a re-plan that core would reject, and why.
type Misfit struct {
	Planned    cty.Value
	Violations []contract.Violation
}

// Rehearse returns what core would hold against the re-plan. It returns nothing where it cannot tell.
// What it returns is about the last re-plan that it made.
//
// Core plans a replacement once more, as a create, but shows no warning from that second plan.
// So with createHalf, that is rehearsed here already.
func (r Resource) Rehearse(request wire.Request, reply wire.Reply, createHalf bool) []contract.Violation {
	if c, ok := decode(request, reply); ok && createHalf && r.action(c) == contract.Replace {
		if request, reply, ok = r.plan(request, cty.NullVal(c.prior.Type()), c.config); !ok {
			return nil
		}
	}
	for misfit := range r.Misfits(request, reply) {
		return misfit.Violations
	}
	return nil
}

// Misfits re-plans a create or an update with one sample after another, and yields each misfit before it makes the next re-plan.
// Far samples only show how much moves once something has. Alone, they would fault a plan for an input that nobody gives.
func (r Resource) Misfits(request wire.Request, reply wire.Reply) iter.Seq[Misfit] {
	return func(yield func(Misfit) bool) {
		c, ok := r.asApplied(request, reply)
		if !ok {
			return
		}
		var tried []cty.Value
		answered, misfits := false, false
		// A changed value comes first: a rule that is drafted from it also serves where nothing changes.
		for _, at := range []distance{near, same, omitting, far, farthest} {
			if at == omitting && answered || at >= far && !misfits {
				continue
			}
			config, ok := fill(r.Schema, c.config, c.prior, at)
			if !ok || slices.ContainsFunc(tried, config.RawEquals) {
				continue
			}
			tried = append(tried, config)
			final, ok := r.replan(c, config)
			if !ok {
				continue
			}
			misfit, found := r.judge(c, config, final)
			if found && !yield(misfit) {
				return
			}
			answered, misfits = true, misfits || found
		}
	}
}

func (r Resource) action(c change) contract.Action {
	return contract.PlanAction(r.Schema, c.prior, c.first.State, c.first.RequiresReplace)
}

// asApplied returns a change with the prior state that its re-plan will have, or false if core will make no such re-plan.
func (r Resource) asApplied(request wire.Request, reply wire.Reply) (change, bool) {
	c, ok := decode(request, reply)
	if !ok {
		return c, false
	}
	if action := r.action(c); action != contract.Update {
		return c, action == contract.Create
	}
	upgraded, ok := r.Upgrade(c.prior)
	if ok {
		c.prior = contract.Prior(r.Schema, upgraded)
	}
	return c, ok
}

func decode(request wire.Request, reply wire.Reply) (change, bool) {
	first, ok := planOf(reply)
	prior, priorErr := request.Prior.Value()
	config, configErr := request.Config.Value()
	return change{request, prior, config, first}, ok && priorErr == nil && configErr == nil
}

// planOf returns false for a reply that core does not go on to check.
func planOf(reply wire.Reply) (contract.Reply, bool) {
	planned, err := reply.State.Value()
	plan := contract.Reply{State: planned, RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy}
	return plan, err == nil && !reply.Failed() && !reply.Deferred && !reply.State.IsNull()
}

func (r Resource) plan(request wire.Request, prior, config cty.Value) (wire.Request, wire.Reply, bool) {
	values := []cty.Value{prior, config, contract.Proposed(r.Schema, prior, config)}
	for i, object := range []*wire.Object{&request.Prior, &request.Config, &request.Planned} {
		encoded, err := wire.NewObject(r.Schema, values[i])
		if err != nil {
			return request, wire.Reply{}, false
		}
		*object = encoded
	}
	reply, ok := r.Plan(request)
	return request, reply, ok
}

// replan returns false if the provider does not take the sample.
func (r Resource) replan(c change, config cty.Value) (contract.Reply, bool) {
	_, reply, ok := r.plan(c.request, c.prior, config)
	final, usable := planOf(reply)
	return final, ok && usable
}

func (r Resource) judge(c change, config cty.Value, final contract.Reply) (Misfit, bool) {
	// An invalid plan or another action may be the sample's fault.
	verdict := contract.JudgeReplan(r.Schema, c.prior, config, c.first, final)
	sampled := c.request.Config.HasUnknown()
	changesAction := slices.ContainsFunc(verdict.Violations, func(v contract.Violation) bool { return v.Kind == contract.ActionChanged })
	if verdict.Failure != contract.InconsistentPlan || sampled && changesAction {
		return Misfit{}, false
	}
	return Misfit{final.State, verdict.Violations}, true
}
