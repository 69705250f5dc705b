package launch

import (
	"context"
	"crypto/tls"

	"google.golang.org/grpc"

	"github.com/tfshim/tfshim/internal/express"
	"github.com/tfshim/tfshim/internal/wire"
)

// withLane adds a second connection to upstream, until ctx ends. It carries only calls on resources that write nothing, so the
// reply to a write is always in grpc-go's hands. If the second connection cannot be made, the first carries every call.
func withLane(ctx context.Context, first grpc.ClientConnInterface, version int, upstream *socket, secured transport) (grpc.ClientConnInterface, error) {
	protocol, err := wire.NewProtocol(version)
	if err != nil {
		return nil, err
	}
	lane := express.Beside(first, func(method string) bool {
		rpc, _ := protocol.Lookup(method)
		return rpc.IsOnResource() && !rpc.Writes()
	})
	go func() {
		raw, err := upstream.dial(ctx)
		if err != nil {
			return
		}
		context.AfterFunc(ctx, func() { _ = raw.Close() })
		if second, _, err := secured.ClientHandshake(ctx, certifiedHost, raw); err == nil {
			lane.Open(second)
		}
	}()
	return lane, nil
}

// resuming lets the second connection resume the first one's session, which spares both sides a P-521 signature.
func resuming(config *tls.Config) *tls.Config {
	config = config.Clone()
	config.ClientSessionCache = tls.NewLRUClientSessionCache(1)
	return config
}
