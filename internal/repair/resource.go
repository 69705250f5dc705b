// Package repair is what the rules do to one Read, Plan or Apply. It knows nothing of gRPC, so it can also run against
// a recording. The order of the verbs is in read.go, plan.go and apply.go, and each verb has a file of its own.
package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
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
	// ProviderUnknown says that the provider's own configuration holds an unknown.
	ProviderUnknown bool
	// Judge is nil for the real values' own answers.
	Judge Judge
}

// Judge answers the questions that take a value's content, not just its shape and what it equals.
// A recording whose values are masked has its own.
type Judge interface {
	// Holds returns true, false or unknown for a when or a where.
	Holds(condition *rules.Condition, variables map[string]cty.Value) cty.Value
	// Canonical returns one text for all the spellings of a string or a number that the kinds make equivalent.
	Canonical(kinds []value.Spelling, primitive cty.Value) string
	// Form returns what the form of an equivalent "custom" makes of a primitive, or null.
	Form(form *rules.Condition, primitive cty.Value) cty.Value
	// Fits reports whether a rule's message matches one of upstream's texts.
	Fits(message rules.Glob, text string) bool
}

// Values is the Judge for real values.
type Values struct{}

// Holds evaluates the condition.
func (Values) Holds(condition *rules.Condition, variables map[string]cty.Value) cty.Value {
	return condition.Judge(variables)
}

// Canonical spells the value.
func (Values) Canonical(kinds []value.Spelling, primitive cty.Value) string {
	return value.Canonical(kinds, primitive)
}

// Form evaluates the form.
func (Values) Form(form *rules.Condition, primitive cty.Value) cty.Value { return form.Form(primitive) }

// Fits matches the glob.
func (Values) Fits(message rules.Glob, text string) bool { return message.Matches(text) }

// Outcome is the reply for core, and how it came about.
type Outcome struct {
	Reply wire.Reply
	// Matched are the rules whose when held.
	Matched []*rules.Rule
	Repairs []Repair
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

func (r Resource) newCall(ctx context.Context, request wire.Request) *call {
	if r.Judge == nil {
		r.Judge = Values{}
	}
	return &call{Resource: r, ctx: ctx, request: request, parsed: map[documentText]parsed{}}
}

// call is the state of one Serve. Its helpers do nothing once err is set, so the verbs need not check it.
type call struct {
	Resource
	ctx context.Context
	// request is core's, with upstream's private data in place of an envelope.
	request wire.Request
	selection
	parsed map[documentText]parsed
	// exact is as in wire.Envelope.
	exact bool
	// applied is upstream's reply to Apply. Losing it would lose the resource from state.
	applied *wire.Reply
	err     error
}

func (c *call) serve() (wire.Reply, Repairs, error) {
	envelope, err := wire.OpenEnvelope(c.request.Private)
	c.fail(err)
	c.request.Private, c.exact = envelope.Private, envelope.Exact
	switch c.request.RPC {
	case wire.Plan:
		return c.plan()
	case wire.Apply:
		return c.apply(envelope)
	default:
		return c.read()
	}
}

func (c *call) fail(err error) { c.err = cmp.Or(c.err, err) }

// ask is the only way to upstream, so nothing that a failed edit left behind can get there.
func (c *call) ask(request wire.Request) (wire.Reply, error) {
	if c.err != nil {
		return wire.Reply{}, c.err
	}
	return c.Upstream(c.ctx, request)
}

// Failure is the error for a fault of our own before upstream has changed anything.
func Failure(err error) wire.Diagnostic {
	return wire.Diagnostic{
		Severity: wire.Error, Summary: "tfshim failed",
		Detail: fmt.Sprintf("Nothing was changed. The cause: %s.\n\nTFSHIM_DISABLE=1 turns the repairs off.", err),
	}
}

// Unrepaired is upstream's reply to Apply, with a warning of a fault of our own after it.
func Unrepaired(reply wire.Reply, err error) wire.Reply {
	return withDiagnostics(reply, wire.Diagnostic{
		Severity: wire.Warning, Summary: "tfshim could not repair this result",
		Detail: fmt.Sprintf("The provider made the change, and its reply was passed on as it is. The cause: %s.", err),
	})
}

// refusal answers with errors and no state. For an Apply, core then keeps the prior object whole, with its private
// data and its identity. The plan's private data must not reach state: SDKv2 keeps raw passwords in it.
func (c *call) refusal(diagnostics ...wire.Diagnostic) wire.Reply {
	if c.request.RPC == wire.Apply {
		return wire.Reply{Diagnostics: diagnostics}
	}
	return wire.Reply{State: c.request.Prior, Private: c.request.Private, Diagnostics: diagnostics}
}

func withDiagnostics(reply wire.Reply, diagnostics ...wire.Diagnostic) wire.Reply {
	reply.Diagnostics = append(slices.Clip(reply.Diagnostics), diagnostics...)
	return reply
}

// failuresOf returns what went wrong in a call that the shim made by itself, or nil.
func failuresOf(rpc wire.RPC, reply wire.Reply, err error) []wire.Diagnostic {
	switch {
	case err != nil:
		return []wire.Diagnostic{{Severity: wire.Error, Summary: "The provider did not answer a " + string(rpc), Detail: err.Error()}}
	case reply.Failed():
		return reply.Diagnostics
	case reply.Deferred:
		return []wire.Diagnostic{{Severity: wire.Error, Summary: "The provider deferred a " + string(rpc)}}
	default:
		return nil
	}
}
