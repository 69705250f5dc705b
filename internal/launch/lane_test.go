package launch

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// varReleased holds the protocol version in which the test's plugin serves with go-plugin's own TLS, as a released provider does.
const varReleased = "LAUNCH_TEST_RELEASED"

// varShortLived has that plugin close each connection soon.
const varShortLived = "LAUNCH_TEST_SHORT_LIVED"

const (
	overFirst  = "by grpc-go: true, resumed: false, client certificates: 1"
	overSecond = "by grpc-go: false, resumed: true, client certificates: 1"
)

// serveAsReleased answers each call with what it knows of the call's connection.
func serveAsReleased() {
	answering := proxy.Proxy{Hook: func(call *proxy.Call) error {
		caller, _ := peer.FromContext(call.Context())
		secured, _ := caller.AuthInfo.(credentials.TLSInfo)
		hasAgent := len(metadata.ValueFromIncomingContext(call.Context(), "user-agent")) > 0
		return call.Reply(proxy.Message{
			fmt.Appendf(nil, "by grpc-go: %t, resumed: %t, client certificates: %d", hasAgent, secured.State.DidResume, len(secured.State.PeerCertificates)),
		})
	}}
	version, _ := strconv.Atoi(os.Getenv(varReleased))
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: handshake(), VersionedPlugins: plugins(version), Logger: hclog.NewNullLogger(),
		GRPCServer: func(own []grpc.ServerOption) *grpc.Server {
			if os.Getenv(varShortLived) != "" {
				own = append(own, grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionAge: 20 * time.Millisecond}))
			}
			return grpc.NewServer(append(own, answering.ServerOptions()...)...)
		},
	})
}

func TestOnlyCallsOnResourcesThatWriteNothingTakeTheSecondConnection(t *testing.T) {
	for _, version := range []int{5, 6} {
		connection, _, err := newPlugin(t, fmt.Sprint(varReleased, "=", version)).Connect()
		protocol, protocolErr := wire.NewProtocol(version)
		if err != nil || protocolErr != nil {
			t.Fatal(err, protocolErr)
		}
		caller := proxy.Proxy{Upstream: func() (grpc.ClientConnInterface, error) { return connection, nil }}
		over := func(rpc wire.RPC) string {
			reply, err := caller.Invoke(t.Context(), protocol.Method(rpc), nil)
			if err != nil {
				t.Fatal(err)
			}
			return string(reply.Bytes())
		}
		// No call waits for the second handshake.
		for tries := 0; over(wire.Plan) == overFirst && tries < 100_000; {
			tries++
		}
		for rpc, want := range map[wire.RPC]string{
			wire.ValidateResource: overSecond, wire.Upgrade: overSecond, wire.Read: overSecond, wire.Plan: overSecond, wire.ReadData: overSecond,
			wire.Apply: overFirst, wire.InvokeAction: overFirst, wire.Configure: overFirst, wire.Stop: overFirst, "OpenEphemeralResource": overFirst,
		} {
			if got := over(rpc); got != want {
				t.Errorf("%s in protocol %d came %s", rpc, version, got)
			}
		}
	}
}
