package shim

import "github.com/tfshim/tfshim/proxy"

func (x *exchange) validateProvider(request proxy.Message) (proxy.Message, error) {
	reply, err := x.ask(x.rpc, x.unguarded(request))
	if err != nil || x.GuardBlock == "" {
		return reply, err
	}
	return proxy.Message{x.protocol.PreparedWith(reply.Bytes(), request.Bytes(), x.GuardBlock)}, nil
}
