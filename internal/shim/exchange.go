package shim

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/guard"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// maxAdvised is the size of the largest call that is looked into for the sake of advice alone.
const maxAdvised = 4 << 20

// exchange is one of core's unary calls, at the level of bytes.
type exchange struct {
	*Service
	protocol *wire.Protocol
	call     *proxy.Call
	rpc      wire.RPC
	record   trace.Record
	// applied is upstream's reply to Apply.
	applied proxy.Message
}

func (x *exchange) answer(request proxy.Message) (proxy.Message, error) {
	switch x.rpc {
	case wire.GetSchema, wire.GetIdentitySchemas:
		// A request that is not empty comes from a newer core, and the reply may depend on it.
		if request.Len() == 0 {
			return x.describe()
		}
	case wire.Stop:
		if !x.Upstream.started.Load() {
			return nil, nil
		}
	case wire.ValidateProvider, wire.ValidateResource, wire.ValidateData:
		// Validation goes on after an error, and would repeat it for every resource.
		if err := x.checked(); err != nil && !x.told.Swap(true) {
			return refuse(x.protocol, x.rpc, cannotServe(err)...)
		}
	case wire.Configure, wire.Read, wire.Plan, wire.Apply, wire.ReadData:
		if err := x.checked(); err != nil {
			return refuse(x.protocol, x.rpc, cannotServe(err)...)
		}
	}

	switch x.rpc {
	case wire.Read, wire.Plan, wire.Apply:
		return x.change(request)
	case wire.ValidateData, wire.ReadData:
		return x.readData(request)
	default:
		return x.ask(x.rpc, request)
	}
}

func (x *exchange) ask(rpc wire.RPC, request proxy.Message) (reply proxy.Message, err error) {
	// Upstream is started here, not in the call, so that a failure to start is not taken for one of its statuses.
	if _, err := x.Upstream.connection(); err != nil {
		if _, isStatus := status.FromError(err); !isStatus {
			return refuse(x.protocol, rpc, cannotServe(err)...)
		}
	}
	start := time.Now()
	if rpc == x.rpc {
		reply, err = x.call.Ask(request)
	} else {
		reply, err = x.proxy.Invoke(x.call.Context(), x.protocol.Method(rpc), request)
	}
	if x.Observe != nil {
		reply = proxy.Message{reply.Bytes()}
		x.record.Upstream = append(x.record.Upstream, trace.RawCall{RPC: rpc, Start: start, End: time.Now(), Request: request.Bytes(), Reply: reply.Bytes(), Err: err})
	}
	if rpc == wire.Apply && err == nil {
		x.applied = append(proxy.Message{}, reply...)
	}
	return reply, err
}

// failedWith answers for a failure of our own. Once upstream has applied a change, its reply must get through.
func (x *exchange) failedWith(err error) (proxy.Message, error) {
	if x.applied != nil {
		return x.adding(x.applied, repair.Unrepaired(wire.Reply{}, err).Diagnostics...), nil
	}
	return refuse(x.protocol, x.rpc, repair.Failure(err))
}

func (x *exchange) adding(reply proxy.Message, diagnostics ...wire.Diagnostic) proxy.Message {
	if len(diagnostics) == 0 {
		return reply
	}
	return append(reply[:len(reply):len(reply)], x.protocol.EncodeDiagnostics(x.rpc, diagnostics...))
}

func (x *exchange) describe() (proxy.Message, error) {
	reply, err := x.Upstream.answer(x.call.Context(), x.rpc)
	if _, isStatus := status.FromError(err); !isStatus {
		return refuse(x.protocol, x.rpc, cannotServe(err)...)
	}
	if err != nil || x.rpc != wire.GetSchema {
		return proxy.Message{reply}, err
	}
	x.Upstream.owed.Store(true)
	if len(x.Rules.Rules) == 0 {
		return proxy.Message{reply}, nil
	}
	// Where the reply is upstream's error, core gets just that.
	if schemas, err := x.Upstream.Schemas(x.call.Context()); err == nil {
		if reply, err = repair.AlignedSchemas(x.Rules, schemas, reply); err != nil {
			return x.failedWith(err)
		}
	}
	return proxy.Message{reply}, nil
}

// change serves Read, Plan and Apply.
func (x *exchange) change(encoded proxy.Message) (proxy.Message, error) {
	head := x.protocol.Peek(x.rpc, encoded)
	if !head.Enveloped && !x.Rules.Names(schema.Resource, head.Type) {
		return x.forwardChange(head.Type, encoded)
	}
	resource, err := x.resource(x.call.Context(), head.Type)
	if err != nil {
		return x.failedWith(err)
	}
	if !head.Enveloped && len(resource.Rules) == 0 {
		return x.forwardChange(head.Type, encoded)
	}
	request, err := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), resource.Schema)
	if err != nil {
		return x.failedWith(err)
	}

	var undecodable error
	resource.Upstream = func(_ context.Context, request wire.Request) (wire.Reply, error) {
		encoded, err := x.ask(request.RPC, proxy.Message{x.protocol.EncodeRequest(request)})
		if err != nil {
			return wire.Reply{}, err
		}
		reply, err := x.protocol.DecodeReply(request.RPC, encoded.Bytes(), resource.Schema)
		undecodable = errors.Join(undecodable, err)
		return reply, err
	}
	outcome, err := resource.Serve(x.call.Context(), request)
	switch {
	case undecodable != nil:
		return x.failedWith(undecodable)
	case err != nil:
		return nil, err
	}
	x.record.Matched, x.record.Repairs = outcome.Matched, outcome.Repairs
	reply := x.adding(proxy.Message{x.protocol.EncodeReply(request, outcome.Reply)}, x.report(head.Type)...)
	return x.adding(reply, x.advice(resource.Schema, request, outcome.Reply)...), nil
}

// forwardChange sends on the bytes that came, in both directions. What it looks at for advice cannot fail the call.
func (x *exchange) forwardChange(typeName string, encoded proxy.Message) (proxy.Message, error) {
	if x.Advise == nil || x.rpc == wire.Read || encoded.Len() > maxAdvised {
		return x.ask(x.rpc, encoded)
	}
	answer, err := x.ask(x.rpc, encoded)
	if err != nil || answer.Len() > maxAdvised {
		return answer, err
	}
	_ = guard.Run(func() {
		resource, schemaErr := x.resource(x.call.Context(), typeName)
		request, requestErr := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), resource.Schema)
		reply, replyErr := x.protocol.DecodeReply(x.rpc, answer.Bytes(), resource.Schema)
		if errors.Join(schemaErr, requestErr, replyErr) == nil {
			answer = x.adding(answer, x.advice(resource.Schema, request, reply)...)
		}
	})
	return answer, nil
}

func (x *exchange) advice(fields schema.Object, request wire.Request, reply wire.Reply) (advice []wire.Diagnostic) {
	if x.Advise != nil && x.rpc != wire.Read && !reply.Deferred {
		_ = guard.Run(func() {
			if warning := x.Advise(fields, request, reply); warning != nil {
				advice = append(advice, *warning)
			}
		})
	}
	return advice
}

// readData serves ValidateData and ReadData. Going up, an aligned data source's added attributes are taken out.
func (x *exchange) readData(encoded proxy.Message) (proxy.Message, error) {
	name := x.protocol.Peek(x.rpc, encoded).Type
	if !x.Rules.Names(schema.Data, name) {
		return x.ask(x.rpc, encoded)
	}
	schemas, err := x.Upstream.Schemas(x.call.Context())
	if err != nil {
		return x.failedWith(err)
	}
	a, err := repair.Align(x.Rules, schemas, name)
	switch {
	case err != nil:
		return x.failedWith(err)
	case a == nil:
		return x.ask(x.rpc, encoded)
	}
	request, err := x.protocol.DecodeRequest(x.rpc, encoded.Bytes(), a.Shown)
	if err != nil {
		return x.failedWith(err)
	}
	if errs := a.SetByUser(request.Config); len(errs) > 0 {
		return refuse(x.protocol, x.rpc, errs...)
	}
	if len(a.Added) > 0 {
		request.Config = request.Config.As(a.Own)
	}
	answer, err := x.ask(x.rpc, proxy.Message{x.protocol.EncodeRequest(request)})
	switch {
	case err != nil:
		return nil, err
	case x.rpc == wire.ValidateData && a.WhyNot != "":
		return x.adding(answer, wire.Diagnostic{Severity: wire.Warning, Summary: "tfshim cannot align this data source", Detail: a.WhyNot}), nil
	case x.rpc == wire.ValidateData:
		return answer, nil
	}

	reply, err := x.protocol.DecodeReply(x.rpc, answer.Bytes(), a.Own)
	padded := repair.Repair{Verb: a.Verb}
	if err == nil {
		reply.State, padded.Paths, err = a.Pad(reply.State)
	}
	if err != nil {
		return x.failedWith(err)
	}
	x.record.Matched = x.Rules.For(schema.Data, name, a.Own)
	if len(padded.Paths) > 0 {
		x.record.Repairs = []repair.Repair{padded}
	}
	return x.adding(proxy.Message{x.protocol.EncodeReply(request, reply)}, x.report(name)...), nil
}

// report writes what fired. A report that cannot be written is worth one warning, and never an error.
func (x *exchange) report(typeName string) []wire.Diagnostic {
	line := func(verb *rules.Verb) report.Repair {
		return report.Repair{Rule: verb.Origin, Verb: string(verb.Name), Provider: x.Provider, Type: typeName}
	}
	var failures []error
	for _, rule := range x.record.Matched {
		for _, verb := range rule.Verbs {
			failures = append(failures, x.Log.Matched(line(verb)))
		}
	}
	for _, done := range x.record.Repairs {
		fired := line(done.Verb)
		fired.RPC, fired.Paths, fired.Kept = string(x.rpc), value.PathNames(done.Paths), value.PathNames(done.Kept)
		failures = append(failures, x.Log.Fired(fired))
	}
	if err := errors.Join(failures...); err != nil && !x.warnedOnce.Swap(true) {
		return []wire.Diagnostic{{Severity: wire.Warning, Summary: "tfshim could not write its report", Detail: "The repairs are made all the same. " + err.Error()}}
	}
	return nil
}
