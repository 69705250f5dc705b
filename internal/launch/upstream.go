package launch

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
)

const (
	// grace is shorter than the two seconds after which core kills the shim.
	grace        = 1500 * time.Millisecond
	startTimeout = time.Minute
)

var errClosed = errors.New("the provider has been stopped")

// Upstream is a provider's process. It starts when it is first needed, and never twice.
type Upstream struct {
	environment []string
	command     *exec.Cmd
	client      *plugin.Client
	config      *plugin.ClientConfig

	mu         sync.Mutex
	socket     socket
	connection grpc.ClientConnInterface
	err        error
	closed     chan struct{}
	// closing ends when Close begins.
	closing      context.Context
	beginClosing func()
}

// NewUpstream prepares to run the binary at path in dir, where "" is our own working directory.
func NewUpstream(path, dir string, environment []string, output *Output) *Upstream {
	command := exec.Command(path)
	command.Dir, command.Env = dir, upstreamEnvironment(environment)
	dieWithParent(command)
	config := &plugin.ClientConfig{
		HandshakeConfig:  handshake(),
		VersionedPlugins: plugins(Offered(environment)...),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		Cmd:              command,
		SkipHostEnv:      true,
		StartTimeout:     startTimeout,
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Off}),
		Stderr:           &output.log,
		SyncStdout:       &output.stdout,
		SyncStderr:       &output.stderr,
		GRPCDialOptions:  append(clientTuning(), grpc.WithIdleTimeout(0)),
	}
	u := &Upstream{environment: slices.Clone(command.Env), command: command, config: config, client: plugin.NewClient(config), closed: make(chan struct{})}
	u.closing, u.beginClosing = context.WithCancel(context.Background())
	// The socket carries credentials.
	if config.TLSConfig, u.err = newTLSConfig(); u.err == nil {
		command.Env = append(command.Env, clientVariable(config.TLSConfig))
	}
	return u
}

// upstreamEnvironment leaves out our own handshake. Where no TF_LOG variable asks for logs, it turns off the SDK's,
// which a provider would write for every call, and core would parse and drop.
func upstreamEnvironment(environment []string) []string {
	handshake := []string{varClientCertificate, "PLUGIN_PROTOCOL_VERSIONS", "PLUGIN_MIN_PORT", "PLUGIN_MAX_PORT", "PLUGIN_MULTIPLEX_GRPC"}
	var kept []string
	logging := false
	for _, variable := range environment {
		name, value, _ := strings.Cut(variable, "=")
		logging = logging || strings.HasPrefix(name, "TF_LOG") && value != ""
		if !slices.Contains(handshake, name) {
			kept = append(kept, variable)
		}
	}
	if !logging {
		kept = append(kept, "TF_LOG_SDK=off")
	}
	return kept
}

// Environment returns the variables that upstream gets, before its handshake's are added.
func (u *Upstream) Environment() []string { return slices.Clone(u.environment) }

// Connect starts upstream if need be, and returns the connection and the protocol version.
func (u *Upstream) Connect() (grpc.ClientConnInterface, int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.connection == nil && u.err == nil {
		u.connection, u.err = u.start()
		if u.err != nil {
			u.err = fmt.Errorf("starting %s: %w", u.command.Path, u.err)
		}
	}
	if u.err != nil {
		return nil, 0, u.err
	}
	return u.connection, u.client.NegotiatedVersion(), nil
}

// StartEarly lets upstream start while the shim shakes hands with core. The first Connect learns how that went.
func (u *Upstream) StartEarly() {
	go func() { _, _, _ = u.Connect() }()
}

func (u *Upstream) start() (grpc.ClientConnInterface, error) {
	started := make(chan error)
	go func() {
		// The parent-death signal comes when the forking thread ends, so this thread must last as long as upstream.
		runtime.LockOSThread()
		restorePolicy()
		var err error
		u.socket.address, err = u.client.Start()
		started <- err
		<-u.closed
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	// Only now does the TLS config hold upstream's certificate.
	secured := newTransport(resuming(u.config.TLSConfig))
	u.config.GRPCDialOptions = append(u.config.GRPCDialOptions, grpc.WithTransportCredentials(secured),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return u.socket.dial(ctx) }))
	client, err := u.client.Client()
	if err != nil {
		return nil, err
	}
	overGRPC, ok := client.(*plugin.GRPCClient)
	if !ok {
		return nil, errors.New("it does not speak gRPC")
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	for state := overGRPC.Conn.GetState(); state != connectivity.Ready; state = overGRPC.Conn.GetState() {
		overGRPC.Conn.Connect()
		if state == connectivity.TransientFailure || !overGRPC.Conn.WaitForStateChange(ctx, state) {
			return nil, errors.New("it did not accept a connection")
		}
	}
	u.socket.hide()
	return withLane(u.closing, overGRPC.Conn, u.client.NegotiatedVersion(), &u.socket, secured)
}

// Close ends upstream, by force if it is slow, and returns when its last output has been passed on.
// It does not wait for a start that is under way: on Linux, upstream then dies with us.
func (u *Upstream) Close() {
	defer close(u.closed)
	u.beginClosing()
	ended := make(chan struct{})
	process := make(chan *os.Process, 1)
	go func() {
		u.mu.Lock()
		u.err = errClosed
		process <- u.command.Process
		u.mu.Unlock()
		u.client.Kill()
		u.socket.release()
		close(ended)
	}()
	select {
	case <-ended:
		return
	case <-time.After(grace):
	}
	select {
	case slow := <-process:
		if slow != nil {
			_ = slow.Kill()
		}
	default:
	}
	// A child of upstream's can hold its pipes open for ever.
	select {
	case <-ended:
	case <-time.After(grace / 10):
	}
}
