package launch

import (
	"crypto/tls"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/tfshim/tfshim/proxy"
)

const varServe = "LAUNCH_TEST_SERVE"

// TestMain makes the test program a plugin too, which answers every call with its environment.
func TestMain(m *testing.M) {
	if os.Getenv(varServe) == "" {
		os.Exit(m.Run())
	}
	if os.Getenv(varReleased) != "" {
		serveAsReleased()
		return
	}
	answering := proxy.Proxy{Hook: func(call *proxy.Call) error {
		return call.Reply(proxy.Message{[]byte(strings.Join(os.Environ(), "\x00"))})
	}}
	Serve(5, answering.ServerOptions(), NewOutput(os.Stderr))
}

func newPlugin(t *testing.T, environment ...string) *Upstream {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	upstream := NewUpstream(self, "", append(environment, varServe+"=1"), NewOutput(t.Output()))
	t.Cleanup(upstream.Close)
	return upstream
}

func environmentAt(t *testing.T, connection grpc.ClientConnInterface) ([]string, error) {
	caller := proxy.Proxy{Upstream: func() (grpc.ClientConnInterface, error) { return connection, nil }}
	reply, err := caller.Invoke(t.Context(), "/any.Service/Method", nil)
	return strings.Split(string(reply.Bytes()), "\x00"), err
}

func TestUpstreamsEnvironment(t *testing.T) {
	for _, test := range []struct {
		name              string
		given, has, lacks []string
	}{
		{"logs that nobody reads are off", []string{"TF_LOG=", "A=b"}, []string{"TF_LOG_SDK=off", "A=b"}, nil},
		{"logs that were asked for stay on", []string{"TF_LOG_PROVIDER=debug"}, []string{"TF_LOG_PROVIDER=debug"}, []string{"TF_LOG_SDK=off"}},
		{
			"core's handshake is not passed on, but its offer is",
			[]string{"PLUGIN_CLIENT_CERT=cores", "PLUGIN_MULTIPLEX_GRPC=true", "PLUGIN_PROTOCOL_VERSIONS=5,7"},
			[]string{"PLUGIN_PROTOCOL_VERSIONS=5"}, []string{"PLUGIN_CLIENT_CERT=cores", "PLUGIN_MULTIPLEX_GRPC=true"},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			connection, _, err := newPlugin(t, test.given...).Connect()
			if err != nil {
				t.Fatal(err)
			}
			got, err := environmentAt(t, connection)
			for _, variable := range slices.Concat(test.has, test.lacks) {
				if slices.Contains(got, variable) != slices.Contains(test.has, variable) {
					t.Errorf("wrong about %s: %q, %v", variable, got, err)
				}
			}
		})
	}
}

func TestOnlyTheProcessThatStartedAPluginCanCallIt(t *testing.T) {
	upstream, stranger := newPlugin(t), newPlugin(t)
	address, err := upstream.client.Start()
	if _, _, strangerErr := stranger.Connect(); err != nil || strangerErr != nil {
		t.Fatal(err, strangerErr)
	}
	with := func(certificates ...tls.Certificate) credentials.TransportCredentials {
		config := upstream.config.TLSConfig.Clone()
		config.Certificates = certificates
		return credentials.NewTLS(config)
	}
	// The first call that gets through unlinks the socket, so it comes last.
	for _, test := range []struct {
		name     string
		caller   credentials.TransportCredentials
		accepted bool
	}{
		{"no TLS", insecure.NewCredentials(), false},
		{"no certificate", with(), false},
		{"another certificate", with(stranger.config.TLSConfig.Certificates...), false},
		{"its own certificate", with(upstream.config.TLSConfig.Certificates...), true},
	} {
		connection, err := grpc.NewClient(target(address), grpc.WithTransportCredentials(test.caller), grpc.WithNoProxy())
		if err != nil {
			t.Fatal(err)
		}
		if _, err := environmentAt(t, connection); (err == nil) != test.accepted {
			t.Errorf("with %s: %v", test.name, err)
		}
		_ = connection.Close()
	}
}

func target(address net.Addr) string {
	if address.Network() == "unix" {
		return "unix:" + address.String()
	}
	return address.String()
}
