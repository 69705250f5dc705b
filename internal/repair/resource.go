// Package repair is the conversation with the provider in one Read, Plan or Apply. It picks the rules that hold, asks
// upstream what the engine in normalize needs to know, and words the engine's notes. It knows nothing of gRPC, so it can
// also run against a recording.
package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Resource is one resource type and the rules for it.
type Resource struct {
	Schema schema.Object
	// Rules come from rules.Set.For.
	Rules []*rules.Rule
	// Upstream makes a call. Its errors reach core as they are, unless on_plan_error or postpone names them.
	Upstream func(context.Context, wire.Request) (wire.Reply, error)
	// Restart, if not nil, waits a little and then has Upstream call a fresh process, or says why not.
	Restart func(context.Context) error
	// Pause, if not nil, waits between the Reads of read_again. It fails once the run is being stopped.
	Pause func(context.Context, time.Duration) error
	// ProviderUnknown says that the provider's own configuration holds an unknown.
	ProviderUnknown bool
	// Judge is nil for the real values' own answers.
	Judge normalize.Judge
	// Nonce is the value of the keys that a probe looks for. It is empty for a random one.
	Nonce string
}

// Outcome is the reply for core, and how it came about.
type Outcome struct {
	Reply wire.Reply
	// Matched are the rules whose when held.
	Matched []*rules.Rule
	// Repairs have each verb once, and paths that are fit to print.
	Repairs normalize.Repairs
}

// Serve answers a Read, a Plan or an Apply. Its error is always upstream's: its own failures are diagnostics.
// A panic is for the caller to recover, who knows whether upstream has applied.
func (r Resource) Serve(ctx context.Context, request wire.Request) (Outcome, error) {
	c := r.newCall(ctx, request)
	reply, made, err := c.serve()
	switch {
	case c.err == nil:
		return Outcome{Reply: reply, Matched: c.matched, Repairs: c.merged(made)}, err
	case c.applied != nil:
		return Outcome{Reply: Unrepaired(*c.applied, c.err), Matched: c.matched}, nil
	default:
		return Outcome{Reply: c.refusal(Failure(c.err)), Matched: c.matched}, nil
	}
}

// call is one conversation.
type call struct {
	Resource
	ctx context.Context
	// request is core's, with upstream's private data in place of an envelope.
	request wire.Request
	// matched are the user's rules that hold, presets included. engine has their verbs, and the facts.
	matched []*rules.Rule
	engine  *normalize.Resource
	*progress
}

// progress is shared with the calls that one call makes in core's place.
type progress struct {
	// applied is upstream's reply to Apply. Losing it would lose the resource from state.
	applied *wire.Reply
	// err is the first value that could not be decoded or encoded. Nothing goes upstream after it.
	err error
}

func (r Resource) newCall(ctx context.Context, request wire.Request) *call {
	r.Judge = cmp.Or[normalize.Judge](r.Judge, normalize.Values{})
	return &call{Resource: r, ctx: ctx, request: request, progress: &progress{}}
}

// inCoresPlace returns a call that this one makes on the way.
func (c *call) inCoresPlace(request wire.Request) *call {
	return &call{Resource: c.Resource, ctx: c.ctx, request: request, progress: c.progress}
}

func (c *call) serve() (wire.Reply, normalize.Repairs, error) {
	envelope, err := wire.OpenEnvelope(c.request.Private)
	c.fail(err)
	c.request.Private = envelope.Private
	switch c.request.RPC {
	case wire.Plan:
		return c.plan()
	case wire.Apply:
		return c.apply(envelope)
	default:
		return c.read()
	}
}

func (p *progress) fail(err error) { p.err = cmp.Or(p.err, err) }

// ask is the only way to upstream, so nothing that a failed edit left behind can get there.
func (c *call) ask(request wire.Request) (wire.Reply, error) {
	if c.err != nil {
		return wire.Reply{}, c.err
	}
	return c.Upstream(c.ctx, request)
}

// Failure is the error for a fault of our own before upstream has changed anything.
func Failure(err error) wire.Diagnostic {
	return failure("tfshim failed", fmt.Sprintf("Nothing was changed. The cause: %s.\n\nTFSHIM_DISABLE=1 turns the repairs off.", err))
}

// Unrepaired is upstream's reply to Apply, with a warning of a fault of our own after it.
func Unrepaired(reply wire.Reply, err error) wire.Reply {
	return withDiagnostics(reply, warning("tfshim could not repair this result",
		fmt.Sprintf("The provider made the change, and its reply was passed on as it is. The cause: %s.", err)))
}

// refusal answers with errors and no state. For an Apply, core then keeps the prior object whole, with its private
// data and its identity. The plan's private data must not reach state: SDKv2 keeps raw passwords in it.
func (c *call) refusal(diagnostics ...wire.Diagnostic) wire.Reply {
	if c.request.RPC == wire.Apply {
		return wire.Reply{Diagnostics: diagnostics}
	}
	return wire.Reply{State: c.request.Prior, Private: c.request.Private, Diagnostics: diagnostics}
}

func (c *call) refuse(diagnostics []wire.Diagnostic) (wire.Reply, normalize.Repairs, error) {
	return c.refusal(diagnostics...), nil, nil
}

func withDiagnostics(reply wire.Reply, diagnostics ...wire.Diagnostic) wire.Reply {
	reply.Diagnostics = append(slices.Clip(reply.Diagnostics), diagnostics...)
	return reply
}

// hasState reports whether upstream answered with an object that core will take.
func hasState(reply wire.Reply, err error) bool {
	return wire.Messages{Reply: reply, Err: err}.Accepted() && !reply.State.IsNull()
}

// failuresOf returns what went wrong in a call that the shim made by itself, or nil.
func failuresOf(rpc wire.RPC, reply wire.Reply, err error) []wire.Diagnostic {
	switch {
	case err != nil:
		return []wire.Diagnostic{failure("The provider did not answer a "+string(rpc), err.Error())}
	case reply.Failed():
		return reply.Diagnostics
	case reply.Deferred:
		return []wire.Diagnostic{failure("The provider deferred a "+string(rpc), "")}
	default:
		return nil
	}
}
