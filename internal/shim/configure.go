package shim

import "github.com/tfshim/tfshim/proxy"

func (x *exchange) configure(request proxy.Message) (proxy.Message, error) {
	return x.ask(x.rpc, x.unguarded(request))
}

// unguarded takes our own argument out of the provider's configuration.
func (x *exchange) unguarded(request proxy.Message) proxy.Message {
	if x.GuardArgument == "" {
		return request
	}
	return proxy.Message{x.protocol.WithoutArgument(x.rpc, request.Bytes(), x.GuardArgument)}
}
