package shim

import (
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

func (x *exchange) configure(cores proxy.Message) (proxy.Message, error) {
	if err := x.checkGuarded(); err != nil {
		return refuse(x.protocol, x.rpc, cannotServe(err)...)
	}
	request := x.unguarded(cores)
	provider := x.provider(request)
	x.providerUnknown.Store(provider.ProviderUnknown)
	x.Restarts.configured(request)
	x.unconfigured.Store(nil)
	x.capabilities.Store(new(x.protocol.CapabilitiesIn(x.rpc, request.Bytes())))

	reply, err := x.configureProcesses(request)
	waived, ok := x.waive(provider, request, reply, err)
	if !ok {
		return x.advisedOnError(provider, request, reply, err)
	}
	x.unconfigured.Store(new(repair.Errors(wire.Reply{Diagnostics: x.protocol.Diagnostics(x.rpc, reply.Bytes())}, err)))
	return waived, nil
}

// configureProcesses reaches the newest process too, since `terraform test` configures one provider again for each run.
// Without the call, the newest process would go on writing to the server of the run before.
func (x *exchange) configureProcesses(request proxy.Message) (proxy.Message, error) {
	reply, err := x.ask(x.rpc, request)
	newest := x.Restarts.hold(x.rpc)
	defer x.Restarts.release(newest, x.rpc)
	if newest == nil || err != nil || wire.HasError(x.protocol.Diagnostics(x.rpc, reply.Bytes())) {
		return reply, err
	}
	return newest.Invoke(x.call.Context(), x.protocol.Method(x.rpc), request)
}

// provider returns the rules that are for the provider itself, given a request that holds its configuration.
func (x *exchange) provider(encoded proxy.Message) repair.Resource {
	request, err := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), nil)
	return repair.Resource{Rules: x.Rules.ForProvider(), ProviderUnknown: err == nil && request.Config.HasUnknown()}
}

func (x *exchange) checkGuarded() error {
	if x.CheckGuarded == nil {
		return nil
	}
	schemas, err := x.Upstream.Schemas(x.call.Context())
	if err != nil {
		return err
	}
	arguments, err := schemas.Provider()
	if err != nil {
		return err
	}
	return x.CheckGuarded(arguments)
}

// unguarded takes our own argument out of the provider's configuration.
func (x *exchange) unguarded(request proxy.Message) proxy.Message {
	if x.GuardBlock == "" {
		return request
	}
	return proxy.Message{x.protocol.WithoutArgument(x.rpc, request.Bytes(), x.GuardBlock)}
}

// savedErrors returns the errors of a waived Configure, if the call needs a configured upstream. An unconfigured upstream
// might crash, or turn to a default server. A call that this build does not know is taken to need a configured upstream.
func (s *Service) savedErrors(rpc wire.RPC) []wire.Diagnostic {
	saved := s.unconfigured.Load()
	if saved == nil || rpc.NeedsNoConfiguration() {
		return nil
	}
	return *saved
}
