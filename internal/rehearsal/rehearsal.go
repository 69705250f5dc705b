// Package rehearsal predicts "inconsistent final plan" while planning. It makes the re-plan that core will make
// during the apply, with samples in place of what is not known yet, and judges it as core will.
package rehearsal

import (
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

// Rehearse returns what core would hold against the re-plan. It returns nothing where it cannot tell.
// What it returns is about the last re-plan that it made.
//
// Core plans a replacement once more, as a create, but shows no warning from that second plan.
// So with createHalf, that is rehearsed here already.
func (r Resource) Rehearse(request wire.Request, reply wire.Reply, createHalf bool) []contract.Violation {
	c, ok := decode(request, reply)
	if !ok {
		return nil
	}
	switch contract.PlanAction(r.Schema, c.prior, c.first.State, c.first.RequiresReplace) {
	case contract.Create:
		return r.replan(c)
	case contract.Update:
		upgraded, ok := r.Upgrade(c.prior)
		if !ok {
			return nil
		}
		c.prior = contract.Prior(r.Schema, upgraded)
		return r.replan(c)
	case contract.Replace:
		if !createHalf {
			return nil
		}
		if create, reply, ok := r.plan(request, cty.NullVal(c.prior.Type()), c.config); ok {
			return r.Rehearse(create, reply, false)
		}
	}
	return nil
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

func (r Resource) replan(c change) []contract.Violation {
	if !c.request.Config.HasUnknown() {
		return r.judge(c, c.config)
	}
	// The changed values come first: a rule that is drafted from them also serves where nothing changes.
	for _, changed := range []bool{true, false} {
		if config, ok := fill(r.Schema, c.config, c.prior, changed); ok {
			if violations := r.judge(c, config); len(violations) > 0 {
				return violations
			}
		}
	}
	return nil
}

func (r Resource) judge(c change, config cty.Value) []contract.Violation {
	_, reply, ok := r.plan(c.request, c.prior, config)
	final, usable := planOf(reply)
	if !ok || !usable {
		return nil
	}
	// An invalid plan or another action may be the sample's fault.
	verdict := contract.JudgeReplan(r.Schema, c.prior, config, c.first, final)
	sampled := c.request.Config.HasUnknown()
	changesAction := slices.ContainsFunc(verdict.Violations, func(v contract.Violation) bool { return v.Kind == contract.ActionChanged })
	if verdict.Failure != contract.InconsistentPlan || sampled && changesAction {
		return nil
	}
	return verdict.Violations
}
