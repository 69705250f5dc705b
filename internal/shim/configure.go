package shim

import "github.com/tfshim/tfshim/proxy"

func (x *exchange) configure(request proxy.Message) (proxy.Message, error) {
	if err := x.checkGuarded(); err != nil {
		return refuse(x.protocol, x.rpc, cannotServe(err)...)
	}
	return x.ask(x.rpc, x.unguarded(request))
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
