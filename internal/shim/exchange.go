package shim

import (
	"errors"
	"time"

	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// exchange is one of core's unary calls, at the level of bytes.
type exchange struct {
	*Service
	protocol *wire.Protocol
	call     *proxy.Call
	rpc      wire.RPC
	record   trace.Record
	// process gets the calls to upstream that this exchange makes, and restarted counts how often the process has been replaced.
	process   *successor
	restarted int
	// applied is upstream's reply to Apply, kept from before anything decodes it.
	applied proxy.Message
	// rehearsedType is set once a rehearsal begins, and isRehearsal in the exchanges that make its calls.
	rehearsedType string
	isRehearsal   bool
}

func (x *exchange) answer(request proxy.Message) (proxy.Message, error) {
	x.Log.Saw(x.rpc)
	if err := x.objection(); err != nil {
		return refuse(x.protocol, x.rpc, cannotServe(err)...)
	}
	switch x.rpc {
	case wire.GetSchema, wire.GetIdentitySchemas:
		return x.describe(request)
	case wire.ValidateProvider:
		return x.validateProvider(request)
	case wire.ValidateResource:
		return x.validateResource(request)
	case wire.Configure:
		return x.configure(request)
	case wire.Read, wire.Plan, wire.Apply:
		return x.change(request)
	case wire.ValidateData, wire.ReadData:
		return x.readData(request)
	case wire.Import:
		return x.importState(request)
	case wire.Stop:
		return x.stop(request)
	default:
		return x.ask(x.rpc, request)
	}
}

// objection returns the mistakes in the rules, if the reply to this call should report them.
func (x *exchange) objection() error {
	switch x.rpc {
	case wire.ValidateProvider, wire.ValidateResource, wire.ValidateData:
		// Core goes on validating after an error, so only the first call reports the mistakes.
		if err := x.checked(); err != nil && !x.toldMistakes.Swap(true) {
			return err
		}
	case wire.Configure, wire.Read, wire.Plan, wire.Apply, wire.ReadData:
		return x.checked()
	}
	return nil
}

func (x *exchange) ask(rpc wire.RPC, request proxy.Message) (proxy.Message, error) {
	// Upstream is started here, not in the call, so that a failure to start is not taken for one of its statuses.
	if _, err := x.Upstream.connection(); err != nil {
		if _, isStatus := status.FromError(err); !isStatus {
			return refuse(x.protocol, rpc, cannotServe(err)...)
		}
	}
	if able := x.capabilities.Load(); able != nil && rpc != x.rpc {
		// The shim built this request. Without core's capabilities, upstream would answer as it does to an older core.
		request = append(proxy.Message{x.protocol.EncodeCapabilities(rpc, *able)}, request...)
	}
	start := time.Now()
	reply, err := x.send(rpc, request)
	if rpc.Validates() && (err != nil || wire.HasError(x.protocol.Diagnostics(rpc, reply.Bytes()))) {
		// A configuration that core encoded by a stale schema fails here first.
		if stale := x.Upstream.verify(); errors.Is(stale, errStaleSchema) {
			reply, err = refuse(x.protocol, rpc, cannotServe(stale)...)
		}
	}
	if rpc == wire.Apply && err == nil {
		x.applied = append(proxy.Message{}, reply...)
	}
	if x.Trace != nil {
		x.record.Upstream = append(x.record.Upstream, trace.RawCall{RPC: rpc, Start: start, End: time.Now(), Request: request, Reply: reply, Err: err})
	}
	return reply, err
}

func (x *exchange) send(rpc wire.RPC, request proxy.Message) (proxy.Message, error) {
	if err := x.Restarts.awaitTurn(x.call.Context(), x.process, rpc); err != nil {
		return refuse(x.protocol, rpc, notStarted(err))
	}
	if saved := x.savedErrors(rpc); saved != nil {
		return refuse(x.protocol, rpc, saved...)
	}
	return x.sendPastCrashes(rpc, request)
}

func (x *exchange) sendTo(process *successor, rpc wire.RPC, request proxy.Message) (proxy.Message, error) {
	switch {
	case process != nil:
		return process.Invoke(x.call.Context(), x.protocol.Method(rpc), request)
	case rpc == x.rpc:
		return x.call.Ask(request)
	default:
		return x.proxy.Invoke(x.call.Context(), x.protocol.Method(rpc), request)
	}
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
