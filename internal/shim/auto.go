package shim

import (
	"errors"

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
	return auto.Resource{
		Resource: resource, Provider: x.Provider, ProviderConfig: x.providerConfig, IsImport: x.stubs.take(request),
		Misfits: func(request wire.Request, reply wire.Reply) []cty.Value { return x.misfits(resource, request, reply) },
	}.Serve(x.call.Context(), request)
}

// providerConfig decodes the configuration that upstream got in Configure.
func (x *exchange) providerConfig() (cty.Value, error) {
	schemas, err := x.Upstream.Schemas(x.call.Context())
	if err != nil {
		return cty.NilVal, err
	}
	arguments, argumentsErr := schemas.Provider()
	request, requestErr := x.protocol.DecodeRequest(wire.Configure, x.Restarts.lastConfiguration().Bytes(), arguments)
	config, configErr := request.Config.Value()
	return config, errors.Join(argumentsErr, requestErr, configErr)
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
