// Package launch is go-plugin on both sides: it serves core, and starts and ends upstream.
package launch

import (
	"context"
	"crypto/tls"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/peer"
)

const parentPoll = 200 * time.Millisecond

func handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{
		MagicCookieKey:   "TF_PLUGIN_MAGIC_COOKIE",
		MagicCookieValue: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
	}
}

// bare is a plugin with no services of its own: the proxy takes every call.
type bare struct{ plugin.NetRPCUnsupportedPlugin }

func (bare) GRPCServer(*plugin.GRPCBroker, *grpc.Server) error { return nil }

func (bare) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, connection *grpc.ClientConn) (any, error) {
	return connection, nil
}

func plugins(versions ...int) map[int]plugin.PluginSet {
	sets := map[int]plugin.PluginSet{}
	for _, version := range versions {
		sets[version] = plugin.PluginSet{"provider": bare{}}
	}
	return sets
}

// Offered returns the protocol versions that we know among those that core offers in environment, lowest first.
// Where core offers none, as when a command of ours starts upstream, it returns both 5 and 6.
func Offered(environment []string) []int {
	known := []int{5, 6}
	for _, variable := range environment {
		if list, ok := strings.CutPrefix(variable, "PLUGIN_PROTOCOL_VERSIONS="); ok {
			offered := slices.DeleteFunc(slices.Clone(known), func(version int) bool {
				return !slices.Contains(strings.Split(list, ","), strconv.Itoa(version))
			})
			if len(offered) > 0 {
				return offered
			}
		}
	}
	return known
}

// IgnoreInterrupts leaves Ctrl-C to core, which asks its providers to stop and then saves state.
// Serve does the same, but only once the handshake is made.
func IgnoreInterrupts() { signal.Notify(make(chan os.Signal, 1), os.Interrupt) }

// endingSignals leaves out a hangup that core was started to ignore, as under nohup. If the shim listened for a hangup,
// upstream would no longer inherit the setting to ignore it.
func endingSignals() []os.Signal {
	if signal.Ignored(syscall.SIGHUP) {
		return []os.Signal{syscall.SIGTERM}
	}
	return []os.Signal{syscall.SIGTERM, syscall.SIGHUP}
}

// Serve shakes hands with core and serves it, until core asks for the end, core dies or the process is told to end.
func Serve(version int, options []grpc.ServerOption, output *Output) (coreDied bool) {
	ended, stop := signal.NotifyContext(context.Background(), endingSignals()...)
	defer stop()
	// With core gone, a write to its pipes must fail rather than end us before upstream.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	// Making the ballast starts a collection, which a process that ends before the first poll is spared.
	weight := sync.OnceValue(func() []byte { return make([]byte, ballast) })
	cores := useOneCore()

	var connected sync.Once
	onStream := func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
		connected.Do(func() {
			output.attach(os.Stdout, os.Stderr)
			// Core never dials again, and a killed process should leave no socket behind.
			if core, ok := peer.FromContext(stream.Context()); ok {
				removeSocket(core.LocalAddr)
			}
		})
		return handler(server, stream)
	}
	var secured []grpc.ServerOption
	parent := os.Getppid()
	go func() {
		defer stop()
		plugin.Serve(&plugin.ServeConfig{
			HandshakeConfig:  handshake(),
			VersionedPlugins: plugins(version),
			TLSProvider: func() (*tls.Config, error) {
				config, err := serverTLS()
				if config != nil {
					secured = []grpc.ServerOption{grpc.Creds(newTransport(config))}
				}
				return config, err
			},
			Logger: hclog.NewNullLogger(),
			GRPCServer: func(own []grpc.ServerOption) *grpc.Server {
				return grpc.NewServer(slices.Concat(own, secured, options, serverTuning(), []grpc.ServerOption{grpc.StreamInterceptor(onStream)})...)
			},
		})
	}()

	poll := time.NewTicker(parentPoll)
	defer poll.Stop()
	for parentLives(parent) {
		select {
		case <-ended.Done():
			return !parentLives(parent)
		case <-poll.C:
			weight()
			cores.review(cpuTime(), time.Now())
		}
	}
	return true
}
