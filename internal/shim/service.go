// Package shim is the service that core talks to: it puts the repairs in the proxy's hook, and runs upstream.
package shim

import (
	"context"
	"errors"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/guard"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// largeCall is the size from which a call's memory is given back at once. Left to its own pace,
// the collector would let the next call's pile up on top of it.
const largeCall = 16 << 20

// Service answers core for one provider.
type Service struct {
	// Provider is the address, for the report.
	Provider string
	Upstream *Upstream
	Rules    rules.Set
	// Mistakes are those in the rules file. With any, core gets its schema and then errors.
	Mistakes error
	Log      *report.Log
	// Observe, if not nil, is told of each call as it starts, and the function that it returns of how it ended.
	// The request is nil for a call that streams or that this build does not know.
	Observe func(rpc wire.RPC, request []byte) func(trace.Record)
	// Advise, if not nil, can add a warning to the reply that core is about to get for a Plan or an Apply.
	Advise func(fields schema.Object, request wire.Request, reply wire.Reply) *wire.Diagnostic

	proxy            proxy.Proxy
	checked          func() error
	bound            sync.Map
	told, warnedOnce atomic.Bool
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
	x := &exchange{Service: s, call: call, rpc: rpc, protocol: s.Upstream.Protocol}
	if !unary {
		done := s.observe(rpc, nil)
		x.record.Err = call.Forward()
		done(x.record)
		return x.record.Err
	}

	request, err := call.Receive()
	if err != nil {
		return err
	}
	if s.Observe != nil {
		request = proxy.Message{request.Bytes()}
	}
	done, size := s.observe(rpc, request), request.Len()
	var reply proxy.Message
	if failed := guard.Run(func() { reply, err = x.answer(request) }); failed != nil {
		reply, err = x.failedWith(failed)
	}
	if s.Observe != nil {
		x.record.Reply, x.record.Err = reply.Bytes(), err
		done(x.record)
	}
	if size+reply.Len() > largeCall {
		debug.FreeOSMemory()
	}
	if err != nil {
		return err
	}
	return call.Reply(reply)
}

// observe never lets a fault in the observer fail a call.
func (s *Service) observe(rpc wire.RPC, request proxy.Message) func(trace.Record) {
	var done func(trace.Record)
	if s.Observe != nil {
		var data []byte
		if request != nil {
			data = request.Bytes()
		}
		_ = guard.Run(func() { done = s.Observe(rpc, data) })
	}
	return func(record trace.Record) {
		if done != nil {
			_ = guard.Run(func() { done(record) })
		}
	}
}

// resource binds the rules to a type once.
func (s *Service) resource(ctx context.Context, name string) (repair.Resource, error) {
	if bound, ok := s.bound.Load(name); ok {
		resource, _ := bound.(repair.Resource)
		return resource, nil
	}
	schemas, err := s.Upstream.Schemas(ctx)
	if err != nil {
		return repair.Resource{}, err
	}
	fields, err := schemas.Type(schema.Resource, name)
	if err != nil {
		return repair.Resource{}, err
	}
	resource := repair.Resource{Schema: fields, Rules: s.Rules.For(schema.Resource, name, fields)}
	s.bound.Store(name, resource)
	return resource, nil
}

// Refusing returns the options for a server that has no upstream, and answers every call with the reason.
// An error before the handshake would reach the user as "Unrecognized remote plugin message".
func Refusing(protocol *wire.Protocol, reason error) []grpc.ServerOption {
	refuser := &proxy.Proxy{Hook: func(call *proxy.Call) error {
		rpc, unary := protocol.Lookup(call.Method)
		if !unary {
			return status.Error(codes.FailedPrecondition, reason.Error())
		}
		if _, err := call.Receive(); err != nil {
			return err
		}
		reply, err := refuse(protocol, rpc, cannotServe(reason)...)
		if err != nil {
			return err
		}
		return call.Reply(reply)
	}}
	return refuser.ServerOptions()
}

func refuse(protocol *wire.Protocol, rpc wire.RPC, diagnostics ...wire.Diagnostic) (proxy.Message, error) {
	reply := protocol.EncodeDiagnostics(rpc, diagnostics...)
	if reply == nil && rpc != wire.Stop {
		return nil, status.Error(codes.FailedPrecondition, diagnostics[0].Summary+": "+diagnostics[0].Detail)
	}
	return proxy.Message{reply}, nil
}

func cannotServe(reason error) []wire.Diagnostic {
	mistakes, ok := errors.AsType[rules.Mistakes](reason)
	if !ok {
		return []wire.Diagnostic{{Severity: wire.Error, Summary: "tfshim cannot run this provider", Detail: reason.Error()}}
	}
	diagnostics := make([]wire.Diagnostic, len(mistakes))
	for i, mistake := range mistakes {
		diagnostics[i] = wire.Diagnostic{Severity: wire.Error, Summary: "tfshim rules: " + mistake.Summary, Detail: mistake.Body()}
	}
	return diagnostics
}
