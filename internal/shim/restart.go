package shim

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// Process is one run of the provider's program.
type Process interface {
	Connect() (grpc.ClientConnInterface, int, error)
	Close()
}

// Restarts gives postponed resources a fresh upstream, which has cached nothing of the server.
//
// The newest process gets every call on a resource. The first process lives on and gets all other calls, since it may hold
// what an ephemeral resource has opened. Both get a later Configure. Any other process ends when its last call returns.
type Restarts struct {
	// Start returns a process that has not started yet. If it is nil, there are no restarts.
	Start func() Process
	// Pauses has the wait before each restart that one resource may ask for.
	Pauses []time.Duration

	// Patience bounds the wait of a write on a fresh process for the writes of older ones. The write then fails.
	Patience time.Duration

	// starting is held while a process starts, so that resources which ask at the same time share that process.
	starting sync.Mutex

	mu     sync.Mutex
	newest *successor
	live   map[*successor]bool
	// writes counts the writes in flight on the first process.
	writes sync.WaitGroup
	// configuration is the request to Configure. It holds credentials, and is never written anywhere.
	configuration proxy.Message
	stopped       chan struct{}
}

// DefaultPauses give a server seven seconds to offer what has just been made on it.
func DefaultPauses() []time.Duration {
	return []time.Duration{0, time.Second, 2 * time.Second, 4 * time.Second}
}

// DefaultPatience is long because the run cannot end before the old write does, so failing sooner would save no time.
// It has a bound because a waiting write takes one of core's parallel slots from other providers.
const DefaultPatience = 15 * time.Minute

// A successor is a process after the first. A nil successor stands for the first.
type successor struct {
	proxy.Proxy
	end func()
	// users counts the calls in flight on the process, plus one while the process is the newest.
	users  int
	writes sync.WaitGroup
	// alone is closed once older processes have no write in flight. Providers keep their writes apart with locks
	// in memory, which two processes do not share, so until then this process writes nothing.
	alone chan struct{}
}

var (
	errStopped      = errors.New("the run is being stopped")
	errStillWriting = errors.New("the provider was started afresh for a postponed plan, and its earlier process is still making another change. " +
		"Two processes do not share their locks, so one could undo the other's write. Apply again")
)

func (r *Restarts) configured(request proxy.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.configuration = request
}

func (r *Restarts) lastConfiguration() proxy.Message {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.configuration
}

// hold returns the newest process for a call, and keeps it alive until release.
func (r *Restarts) hold(rpc wire.RPC) *successor {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newest != nil {
		r.newest.users++
	}
	if rpc.Writes() {
		r.writesOn(r.newest).Add(1)
	}
	return r.newest
}

func (r *Restarts) release(s *successor, rpc wire.RPC) {
	if rpc.Writes() {
		r.writesOn(s).Done()
	}
	r.drop(s)
}

func (r *Restarts) drop(s *successor) {
	if s == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s.users--
	if s.users == 0 {
		go s.end()
	}
}

func (r *Restarts) writesOn(s *successor) *sync.WaitGroup {
	if s == nil {
		return &r.writes
	}
	return &s.writes
}

// replace starts a process that is newer than stale, unless another resource has started one already.
func (r *Restarts) replace(ctx context.Context, stale *successor, protocol *wire.Protocol) error {
	r.starting.Lock()
	defer r.starting.Unlock()
	// Only the holder of starting changes newest.
	if r.newest != stale {
		return nil
	}
	fresh, configuration, err := r.add()
	if err != nil {
		return err
	}
	if err := fresh.prepare(ctx, protocol, configuration); err != nil {
		r.drop(fresh)
		return err
	}
	r.mu.Lock()
	r.newest = fresh
	r.mu.Unlock()
	r.drop(stale)

	go func() {
		if stale != nil {
			<-stale.alone
		}
		r.writesOn(stale).Wait()
		close(fresh.alone)
	}()
	return nil
}

// awaitTurn comes before a call is sent to a process. It holds back a write on a process after the first.
func (r *Restarts) awaitTurn(ctx context.Context, s *successor, rpc wire.RPC) error {
	if s == nil || !rpc.Writes() {
		return nil
	}
	select {
	case <-s.alone:
		return nil
	case <-time.After(r.Patience):
		return errStillWriting
	case <-r.stopping():
	case <-ctx.Done():
	}
	return errStopped
}

func notStarted(why error) wire.Diagnostic {
	return wire.Diagnostic{Severity: wire.Error, Summary: "tfshim cannot start this change", Detail: fmt.Sprintf("Nothing was written: %s.", why)}
}

func (r *Restarts) add() (*successor, proxy.Message, error) {
	stopped := r.stopping()
	r.mu.Lock()
	defer r.mu.Unlock()
	select {
	case <-stopped:
		return nil, nil, errStopped
	default:
	}
	process, s := r.Start(), &successor{users: 1, alone: make(chan struct{})}
	s.Upstream = func() (grpc.ClientConnInterface, error) {
		connection, _, err := process.Connect()
		return connection, err
	}
	s.end = sync.OnceFunc(func() {
		process.Close()
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.live, s)
	})
	if r.live == nil {
		r.live = map[*successor]bool{}
	}
	r.live[s] = true
	return s, r.configuration, nil
}

// prepare repeats on a fresh process the calls with which core set up the first process.
func (s *successor) prepare(ctx context.Context, protocol *wire.Protocol, configuration proxy.Message) error {
	if _, err := s.Invoke(ctx, protocol.Method(wire.GetSchema), nil); err != nil {
		return err
	}
	reply, err := s.Invoke(ctx, protocol.Method(wire.Configure), configuration)
	for _, d := range protocol.Diagnostics(wire.Configure, reply.Bytes()) {
		if d.Severity == wire.Error {
			err = errors.Join(err, fmt.Errorf("%s: %s", d.Summary, d.Detail))
		}
	}
	return err
}

// stopping is closed once there are to be no more restarts.
func (r *Restarts) stopping() chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped == nil {
		r.stopped = make(chan struct{})
	}
	return r.stopped
}

// finally forbids further restarts, and calls do for each process after the first, in parallel.
func (r *Restarts) finally(do func(*successor)) {
	stopped := r.stopping()
	var all sync.WaitGroup
	r.mu.Lock()
	select {
	case <-stopped:
	default:
		close(stopped)
	}
	for s := range r.live {
		all.Go(func() { do(s) })
	}
	r.mu.Unlock()
	all.Wait()
}

// Close ends every process but the first.
func (r *Restarts) Close() { r.finally(func(s *successor) { s.end() }) }

// restart moves the exchange to a newer process.
func (x *exchange) restart(ctx context.Context) error {
	if x.Restarts.Start == nil || x.restarted == len(x.Restarts.Pauses) {
		return repair.ErrNoMoreRestarts
	}
	if err := x.pause(ctx, x.Restarts.Pauses[x.restarted]); err != nil {
		return err
	}
	x.restarted++
	if err := x.Restarts.replace(ctx, x.process, x.protocol); err != nil {
		return err
	}
	x.Restarts.release(x.process, x.rpc)
	x.process = x.Restarts.hold(x.rpc)
	return nil
}
