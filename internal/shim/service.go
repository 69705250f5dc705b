// Package shim is the service that core talks to: it puts the repairs in the proxy's hook, and runs upstream.
package shim

import (
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"

	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// largeCall is the size from which a call's memory is given back at once. Left to its own pace,
// the collector would let the next call's memory pile up on top.
const largeCall = 16 << 20

// Service answers core for one provider.
type Service struct {
	// Provider is the address, for the report.
	Provider string
	Upstream *Upstream
	Restarts Restarts
	Rules    rules.Set
	// Mistakes are the errors in the rules file. If there are any, core still gets the schema, and later calls fail.
	Mistakes error
	Log      *report.Log
	// Trace is nil when calls are not recorded.
	Trace Recorder
	// Advises adds a warning to a reply that core is about to reject.
	Advises bool
	// GuardBlock, if not empty, is added to the provider's schema, so that a bare provider refuses the configuration.
	GuardBlock string
	// CheckGuarded, if not nil, checks the provider blocks that core no longer checks once they are guarded.
	CheckGuarded func(arguments schema.Object) error
	// Rehearsal is the severity of a predicted "inconsistent final plan". With 0, plans are not rehearsed.
	Rehearsal wire.Severity
	Trimming  Trimming

	proxy   proxy.Proxy
	checked func() error
	bound   sync.Map
	samples samples
	stubs   stubs

	// capabilities are those that core gave in Configure.
	capabilities atomic.Pointer[wire.Capabilities]
	// providerUnknown says that the provider's own configuration holds an unknown.
	providerUnknown atomic.Bool
	// unconfigured has upstream's errors, if its Configure failed and was waived.
	unconfigured atomic.Pointer[[]wire.Diagnostic]
	// unvalidated holds the types whose validation was waived. The shim validates them again before each Plan.
	unvalidated sync.Map
	// applying is set from the first Apply on.
	applying                                atomic.Bool
	toldMistakes, toldOfReport, toldOfTrace atomic.Bool
}

// Recorder is a trace.Recorder, or several as one.
type Recorder interface {
	Observe(rpc wire.RPC, request proxy.Message) func(trace.Record)
	// Err returns the failure that the user should be warned of, if any.
	Err() error
}

// ServerOptions puts the service in a gRPC server.
func (s *Service) ServerOptions() []grpc.ServerOption {
	s.proxy = proxy.Proxy{Upstream: s.Upstream.connection, Hook: s.serve}
	s.checked = sync.OnceValue(s.check)
	return s.proxy.ServerOptions()
}

func (s *Service) check() error {
	if s.Mistakes != nil || len(s.Rules.Rules) == 0 {
		return s.Mistakes
	}
	schemas, err := s.Upstream.Schemas(context.Background())
	if err != nil {
		return err
	}
	return s.Rules.Check(schemas)
}

func (s *Service) serve(call *proxy.Call) error {
	rpc, unary := s.Upstream.Protocol.Lookup(call.Method)
	if !unary {
		return s.stream(rpc, call)
	}
	request, err := call.Receive()
	if err != nil {
		return err
	}
	x := &exchange{Service: s, call: call, rpc: rpc, protocol: s.Upstream.Protocol}
	if rpc.IsOnResource() {
		x.process = s.Restarts.hold(rpc)
		defer func() { s.Restarts.release(x.process, rpc) }()
	}
	size := request.Len()
	reply, err := x.traced(request)
	if size+reply.Len() > largeCall {
		debug.FreeOSMemory()
	}
	if err != nil {
		return err
	}
	return call.Reply(x.adding(reply, x.notRehearsed()...))
}

func (s *Service) stream(rpc wire.RPC, call *proxy.Call) error {
	if saved := s.savedErrors(rpc); saved != nil {
		return asStatus(saved[0])
	}
	if rpc.IsOnResource() {
		process := s.Restarts.hold(rpc)
		defer s.Restarts.release(process, rpc)
		if err := s.Restarts.awaitTurn(call.Context(), process, rpc); err != nil {
			return asStatus(notStarted(err))
		}
		if process != nil {
			call = call.Via(&process.Proxy)
		}
	}
	if s.Trace == nil {
		return call.Forward()
	}
	done := s.observe(rpc, nil)
	err := call.Forward()
	done(trace.Record{Err: err})
	return err
}

func (x *exchange) traced(request proxy.Message) (proxy.Message, error) {
	if x.Trace == nil {
		reply, err := x.recovered(request)
		return x.adding(reply, x.rehearse(request, reply)...), err
	}
	done := x.observe(x.rpc, request)
	reply, err := x.recovered(request)
	x.record.Reply, x.record.Err = reply, err
	alarm := x.rehearse(request, reply)
	done(x.record)
	// The record holds the call's messages, whose memory serve is about to give back.
	x.record = trace.Record{}
	return x.adding(reply, append(alarm, x.traceFailure()...)...), err
}

// recovered is where a panic in answering a call ends up, since only the exchange knows whether upstream has applied.
func (x *exchange) recovered(request proxy.Message) (reply proxy.Message, err error) {
	answer := x.answer
	if x.Trimming.Decision != nil {
		answer = x.answerTrimmed
	}
	if panicked := panics.Catch(func() { reply, err = answer(request) }); panicked != nil {
		return x.failedWith(panicked)
	}
	return reply, err
}
