package launch

import (
	"context"
	"crypto/tls"
	"net"

	"google.golang.org/grpc/credentials"

	"github.com/tfshim/tfshim/internal/rawio"
)

// transport is gRPC's own TLS, with fewer and cheaper system calls. go-plugin has no other hook for a connection that it accepts.
type transport struct {
	credentials.TransportCredentials
}

func newTransport(config *tls.Config) transport { return transport{credentials.NewTLS(config)} }

func (t transport) ServerHandshake(connection net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return tuned(connection, t.TransportCredentials.ServerHandshake)
}

func (t transport) ClientHandshake(ctx context.Context, authority string, connection net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return tuned(connection, func(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
		return t.TransportCredentials.ClientHandshake(ctx, authority, raw)
	})
}

func tuned(connection net.Conn, secure func(net.Conn) (net.Conn, credentials.AuthInfo, error)) (net.Conn, credentials.AuthInfo, error) {
	raw, err := rawio.Socket(connection)
	if err != nil {
		return nil, nil, err
	}
	secured, peer, err := secure(raw)
	if err != nil {
		return nil, nil, err
	}
	return newUnhurried(secured, pingPatience), peer, nil
}

func (t transport) Clone() credentials.TransportCredentials {
	return transport{t.TransportCredentials.Clone()}
}
