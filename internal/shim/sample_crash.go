package shim

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// samples keeps a rehearsal from failing a plan. Upstream never validated a sample and may crash on one, which also ends
// every call in flight. Those calls are then made again on a fresh process.
type samples struct {
	// hasCrashed is set from the first crash on. Samples then take turns, so that the next crash shows which type is at fault.
	hasCrashed atomic.Bool
	turn       sync.RWMutex
	// barred holds the types that crash on a sample.
	barred sync.Map

	mu sync.Mutex
	// unanswered counts the samples that are in flight on a process, or were when the process ended.
	unanswered map[*successor]int
}

var errBarred = errors.New("the provider crashes on samples of this type")

func isCrash(err error) bool { return status.Code(err) == codes.Unavailable }

// count adds to the unanswered samples of a process, and returns their number.
func (s *samples) count(process *successor, step int) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.unanswered == nil {
		s.unanswered = map[*successor]int{}
	}
	s.unanswered[process] += step
	return s.unanswered[process]
}

func (s *samples) isBarred(typeName string) bool {
	_, barred := s.barred.Load(typeName)
	return barred
}

// try makes one call of a rehearsal.
func (s *samples) try(process *successor, typeName string, send func(*successor) (proxy.Message, error)) (proxy.Message, error) {
	isAlone, turn := s.hasCrashed.Load(), s.turn.RLocker()
	if isAlone {
		turn = &s.turn
	}
	turn.Lock()
	defer turn.Unlock()
	if s.isBarred(typeName) {
		return nil, errBarred
	}
	isFirst := s.count(process, 1) == 1
	reply, err := send(process)
	if !isCrash(err) {
		s.count(process, -1)
		return reply, err
	}
	s.hasCrashed.Store(true)
	if isAlone && isFirst {
		s.barred.Store(typeName, true)
		return nil, errBarred
	}
	return reply, err
}

// sendPastCrashes repeats a call whose process may have died of a sample. It never repeats a write.
// A call that crashes upstream by itself does so again, and that crash stands.
func (x *exchange) sendPastCrashes(rpc wire.RPC, request proxy.Message) (proxy.Message, error) {
	send := func(process *successor) (proxy.Message, error) { return x.sendTo(process, rpc, request) }
	try := send
	if x.isRehearsal {
		try = func(process *successor) (proxy.Message, error) { return x.samples.try(process, x.rehearsedType, send) }
	}
	process := x.process
	reply, err := try(process)
	for isCrash(err) && !rpc.Writes() && x.samples.count(process, 0) > 0 {
		if x.Restarts.Start == nil || x.Restarts.replace(x.call.Context(), process, x.protocol) != nil {
			break
		}
		process = x.Restarts.hold(rpc)
		defer x.Restarts.release(process, rpc)
		reply, err = try(process)
	}
	return reply, err
}

// notRehearsed is the warning for a plan whose rehearsal was given up.
func (x *exchange) notRehearsed() []wire.Diagnostic {
	if x.rehearsedType == "" || !x.samples.isBarred(x.rehearsedType) {
		return nil
	}
	return []wire.Diagnostic{{
		Severity: wire.Warning, Summary: fmt.Sprintf("tfshim cannot rehearse %s", x.rehearsedType),
		Detail: "The provider crashed on a sample that stood in for an unknown input, and tfshim started the provider again. " +
			"Terraform may print the stack trace of that crash.\n\nThis plan is not affected, but tfshim could not check it for an inconsistent final plan.",
	}}
}
