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
// The newest process gets the calls on resources and data sources. The first lives on and gets the others, since it may
// hold what an ephemeral resource has opened. One in between ends with its last call.
type Restarts struct {
	// Start returns a process that has not started yet. If it is nil, there are no restarts.
	Start func() Process
	// Pauses has the wait before each restart that one resource may ask for.
	Pauses []time.Duration

	// starting is held through a start, so that resources in parallel share it.
	starting sync.Mutex

	mu     sync.Mutex
	newest *successor
	live   map[*successor]bool
	// configuration is the request to Configure. It holds credentials, and is never written anywhere.
	configuration proxy.Message
	stopped       chan struct{}
}

// DefaultPauses give a server seven seconds to offer what has just been made on it.
func DefaultPauses() []time.Duration {
	return []time.Duration{0, time.Second, 2 * time.Second, 4 * time.Second}
}

// A successor is a process after the first. A nil successor stands for the first.
type successor struct {
	proxy.Proxy
	end func()
	// users counts the calls on it, and one more while it is the newest.
	users int
}

var errStopped = errors.New("the run is being stopped")

func (r *Restarts) configured(request proxy.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.configuration = request
}

// hold returns the newest process, and keeps it alive until release.
func (r *Restarts) hold() *successor {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.newest != nil {
		r.newest.users++
	}
	return r.newest
}

func (r *Restarts) release(s *successor) {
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

// after returns a held process that is newer than stale, and starts it unless another resource has.
func (r *Restarts) after(ctx context.Context, stale *successor, protocol *wire.Protocol) (*successor, error) {
	r.starting.Lock()
	defer r.starting.Unlock()
	newest := r.hold()
	if newest != stale {
		return newest, nil
	}
	r.release(newest)
	fresh, configuration, err := r.add()
	if err != nil {
		return nil, err
	}
	if err := fresh.prepare(ctx, protocol, configuration); err != nil {
		r.release(fresh)
		return nil, err
	}
	r.mu.Lock()
	r.newest = fresh
	fresh.users++
	r.mu.Unlock()
	r.release(stale)
	return fresh, nil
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
	process, s := r.Start(), &successor{users: 1}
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

// prepare makes the calls that core made of the first process.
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

// finally forbids restarts, and does the same to each process that there is, in parallel.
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

// restart moves the exchange to a process that is newer than its own.
func (x *exchange) restart(ctx context.Context) error {
	if x.Restarts.Start == nil || x.restarted == len(x.Restarts.Pauses) {
		return repair.ErrNoMoreRestarts
	}
	select {
	case <-time.After(x.Restarts.Pauses[x.restarted]):
	case <-x.Restarts.stopping():
		return errStopped
	case <-ctx.Done():
		return errStopped
	}
	x.restarted++
	fresh, err := x.Restarts.after(ctx, x.process, x.protocol)
	if err != nil {
		return err
	}
	x.Restarts.release(x.process)
	x.process = fresh
	return nil
}
