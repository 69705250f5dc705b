package launch

import (
	"context"
	"crypto/tls"
	"net"

	"google.golang.org/grpc/credentials"

	"github.com/tfshim/tfshim/internal/rawio"
)

// transport is gRPC's own TLS, on a socket with cheaper system calls. go-plugin has no other hook for a connection that it accepts.
type transport struct {
	credentials.TransportCredentials
}

func newTransport(config *tls.Config) transport { return transport{credentials.NewTLS(config)} }

func (t transport) ServerHandshake(connection net.Conn) (net.Conn, credentials.AuthInfo, error) {
	connection, err := rawio.Socket(connection)
	if err != nil {
		return nil, nil, err
	}
	return t.TransportCredentials.ServerHandshake(connection)
}

func (t transport) ClientHandshake(ctx context.Context, authority string, connection net.Conn) (net.Conn, credentials.AuthInfo, error) {
	connection, err := rawio.Socket(connection)
	if err != nil {
		return nil, nil, err
	}
	return t.TransportCredentials.ClientHandshake(ctx, authority, connection)
}

func (t transport) Clone() credentials.TransportCredentials {
	return transport{t.TransportCredentials.Clone()}
}
