package shim

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/auto"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// served puts a request through the rules, and through auto if that is on.
func (x *exchange) served(resource repair.Resource, request wire.Request) (repair.Outcome, error) {
	if x.Rules.Auto == nil {
		return resource.Serve(x.call.Context(), request)
	}
	return auto.Resource{Resource: resource, Provider: x.Provider, Misfits: func(request wire.Request, reply wire.Reply) []cty.Value {
		return x.misfits(resource, request, reply)
	}}.Serve(x.call.Context(), request)
}

// misfits rehearses for auto. The trace gets the re-plan that fits worst, from which explain drafts the widest rule.
func (x *exchange) misfits(resource repair.Resource, request wire.Request, reply wire.Reply) []cty.Value {
	var (
		replans []cty.Value
		last    trace.Rehearsed
		worst   int
	)
	for misfit := range x.rehearsal(resource, request, &last).Misfits(request, reply) {
		replans = append(replans, misfit.Planned)
		if last.Request != nil && len(misfit.Violations) > worst {
			x.record.Rehearsed, worst = []trace.Rehearsed{last}, len(misfit.Violations)
		}
	}
	return replans
}
