package shim

import (
	"errors"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// maxAdvised is the size of the largest call that is looked into for the sake of advice alone.
const maxAdvised = 4 << 20

// aside runs work that only looks at a call. A panic in the work loses the work's result, and the call goes on.
func aside(work func()) { _ = panics.Catch(work) }

// observe tells the trace that a call has begun, and returns the function to call at its end.
// The request is nil for a call that streams or that this build does not know.
func (s *Service) observe(rpc wire.RPC, request proxy.Message) func(trace.Record) {
	var done func(trace.Record)
	aside(func() { done = s.Trace.Observe(rpc, request) })
	return func(record trace.Record) {
		if done != nil {
			aside(func() { done(record) })
		}
	}
}

// traceFailure warns, once, that the trace cannot be written. It waits for a Plan or an Apply, whose warnings core shows.
func (x *exchange) traceFailure() []wire.Diagnostic {
	showsWarnings := x.rpc == wire.Plan || x.rpc == wire.Apply
	if err := x.Trace.Err(); err != nil && showsWarnings && !x.toldOfTrace.Swap(true) {
		return []wire.Diagnostic{{Severity: wire.Warning, Summary: "tfshim could not write its trace", Detail: "The run goes on without it. " + err.Error()}}
	}
	return nil
}

// advice is a warning for a reply to Plan or Apply that core is about to reject.
func (x *exchange) advice(fields schema.Object, request wire.Request, reply wire.Reply) (advice []wire.Diagnostic) {
	checkedByCore := x.rpc != wire.Read && !reply.Deferred && !reply.State.IsWhollyUnknown()
	if x.Advises && checkedByCore {
		aside(func() {
			if warning := diagnose.Advise(x.Provider, fields, request, reply); warning != nil {
				advice = append(advice, *warning)
			}
		})
	}
	return advice
}

func (x *exchange) adviceOnBytes(typeName string, encoded, answer proxy.Message) (advice []wire.Diagnostic) {
	aside(func() {
		if resource, request, reply, err := x.decoded(typeName, encoded, answer); err == nil {
			advice = x.advice(resource.Schema, request, reply)
		}
	})
	return advice
}

// decoded reads core's request and the reply that it is about to get.
func (x *exchange) decoded(typeName string, encoded, answer proxy.Message) (repair.Resource, wire.Request, wire.Reply, error) {
	resource, schemaErr := x.resource(x.call.Context(), typeName)
	request, requestErr := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), resource.Schema)
	reply, replyErr := x.protocol.DecodeReply(x.rpc, answer.Bytes(), resource.Schema)
	return resource, request, reply, errors.Join(schemaErr, requestErr, replyErr)
}

// advisedOnError adds, to a failed ValidateResource or Configure, a warning that offers a preset.
func (x *exchange) advisedOnError(resource repair.Resource, encoded, answer proxy.Message, status error) (proxy.Message, error) {
	if !x.Advises || status != nil {
		return answer, status
	}
	aside(func() {
		reply := wire.Reply{Diagnostics: x.protocol.Diagnostics(x.rpc, answer.Bytes())}
		if !reply.Failed() {
			return
		}
		request, err := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), resource.Schema)
		failed := diagnose.TooEarly{
			Messages: wire.Messages{Request: request, Reply: reply}, Provider: x.Provider, Fields: resource.Schema, ProviderUnknown: resource.ProviderUnknown,
		}
		if warning := failed.Advise(); err == nil && warning != nil {
			answer = x.adding(answer, *warning)
		}
	})
	return answer, nil
}
