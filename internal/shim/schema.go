package shim

import (
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// describe serves GetSchema and GetIdentitySchemas.
func (x *exchange) describe(request proxy.Message) (proxy.Message, error) {
	reply, err := x.description(request)
	if err == nil && x.rpc == wire.GetSchema && x.GuardBlock != "" {
		reply = append(reply, x.protocol.EncodeProviderBlock(x.GuardBlock))
	}
	return reply, err
}

func (x *exchange) description(request proxy.Message) (proxy.Message, error) {
	// A request that is not empty comes from a newer core, and the reply may depend on it.
	if request.Len() > 0 {
		return x.ask(x.rpc, request)
	}
	reply, err := x.Upstream.answer(x.call.Context(), x.rpc)
	if _, isStatus := status.FromError(err); !isStatus {
		return refuse(x.protocol, x.rpc, cannotServe(err)...)
	}
	if err != nil || x.rpc != wire.GetSchema {
		return proxy.Message{reply}, err
	}
	x.Upstream.owed.Store(true)
	if len(x.Rules.Rules) == 0 {
		return proxy.Message{reply}, nil
	}
	schemas, err := x.Upstream.Schemas(x.call.Context())
	if err != nil {
		// The reply is upstream's error, and core gets just that.
		return proxy.Message{reply}, nil
	}
	aligned, err := repair.AlignedSchemas(x.Rules, schemas, reply)
	if err != nil {
		return x.failedWith(err)
	}
	return proxy.Message{aligned}, nil
}
