package repair

import (
	"context"
	"fmt"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// world is one resource between a core that is played by the contract package and a provider in memory.
// With no hooks the provider is flawless, and replaces the whole object on every write.
type world struct {
	t      testing.TB
	schema schema.Object
	rules  []*rules.Rule

	state, server cty.Value
	// requests are those that upstream got, and replies its last to each RPC.
	requests []wire.Request
	replies  map[wire.RPC]wire.Reply
	// stored is what the server makes of a write, and returned what it gives for what it holds.
	stored, returned func(cty.Value) cty.Value
	// replied has the last word on any reply.
	replied func(wire.Request, wire.Reply) (wire.Reply, error)
	// served sees each of core's calls.
	served func(wire.Request, Outcome)
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t testing.TB, fields schema.Object, verbs string) *world {
	t.Helper()
	null, unchanged := cty.NullVal(fields.Type()), func(v cty.Value) cty.Value { return v }
	w := &world{t: t, schema: fields, state: null, server: null, stored: unchanged, returned: unchanged, replies: map[wire.RPC]wire.Reply{}}
	w.use(verbs)
	return w
}

func (w *world) use(verbs string) {
	w.rules = nil
	if verbs != "" {
		file := ok(rules.Parse("rules.hcl", fmt.Appendf(nil, "provider \"a/b\" {\nresource \"t\" {\n%s\n}\n}\n", verbs)))
		w.rules = file.Select("host/a/b", "").For(schema.Resource, "t", w.schema)
	}
}

// value reads HCL, in which attributes can be left out, and unknown is one.
func (w *world) value(text string) cty.Value {
	w.t.Helper()
	expression, diagnostics := hclsyntax.ParseExpression([]byte(text), "value", hcl.InitialPos)
	v, more := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	if diagnostics.HasErrors() || more.HasErrors() {
		w.t.Fatal(diagnostics, more)
	}
	attributes := ok(convert.Convert(v, optional(w.schema.Type()))).AsValueMap()
	for name, field := range w.schema {
		if field.Block && attributes[name].IsNull() {
			attributes[name] = ok(convert.Convert(cty.EmptyTupleVal, field.Type))
		}
	}
	return cty.ObjectVal(attributes)
}

func optional(ty cty.Type) cty.Type {
	switch {
	case ty.IsListType():
		return cty.List(optional(ty.ElementType()))
	case ty.IsSetType():
		return cty.Set(optional(ty.ElementType()))
	case ty.IsObjectType():
		attributes, names := map[string]cty.Type{}, []string{}
		for name, attribute := range ty.AttributeTypes() {
			attributes[name], names = optional(attribute), append(names, name)
		}
		return cty.ObjectWithOptionalAttrs(attributes, names)
	default:
		return ty
	}
}

func (w *world) object(v cty.Value) wire.Object { return ok(wire.NewObject(w.schema, v)) }

// sent decodes what would go over the wire, not what the shim remembers of it.
func (w *world) sent(object wire.Object) cty.Value {
	return ok(ok(wire.ParseObject(w.schema, object.Bytes())).Value())
}

func (w *world) upstream(_ context.Context, request wire.Request) (wire.Reply, error) {
	w.requests = append(w.requests, request)
	reply := wire.Reply{Private: []byte("upstream's")}
	switch request.RPC {
	case wire.Plan:
		reply.State = w.object(w.sent(request.Planned))
	case wire.Apply:
		w.server = cty.UnknownAsNull(w.sent(request.Planned))
		if !w.server.IsNull() {
			w.server = w.stored(w.server)
		}
		fallthrough
	default:
		reply.State = w.object(w.server)
		if !w.server.IsNull() {
			reply.State = w.object(w.returned(w.server))
		}
	}
	var err error
	if w.replied != nil {
		reply, err = w.replied(request, reply)
	}
	w.replies[request.RPC] = reply
	return reply, err
}

func (w *world) serve(request wire.Request) wire.Reply {
	w.t.Helper()
	request.Type = "t"
	outcome, err := Resource{Schema: w.schema, Rules: w.rules, Upstream: w.upstream}.Serve(context.Background(), request)
	if err != nil {
		w.t.Fatal(err)
	}
	if w.served != nil {
		w.served(request, outcome)
	}
	return outcome.Reply
}

func (w *world) judged(reply wire.Reply) contract.Reply {
	return contract.Reply{State: w.sent(reply.State), RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy}
}

func (w *world) refresh() {
	if !w.state.IsNull() {
		w.state = contract.Prior(w.schema, w.sent(w.serve(wire.Request{RPC: wire.Read, Prior: w.object(w.state)}).State))
	}
}

func (w *world) plan(config cty.Value) wire.Reply {
	return w.serve(wire.Request{RPC: wire.Plan, Prior: w.object(w.state), Config: w.object(config), Planned: w.object(contract.Proposed(w.schema, w.state, config))})
}

func (w *world) action(plan wire.Reply) contract.Action {
	return contract.PlanAction(w.schema, w.state, w.sent(plan.State), plan.RequiresReplace)
}

func (w *world) applying(config cty.Value, plan wire.Reply) wire.Request {
	return wire.Request{RPC: wire.Apply, Prior: w.object(w.state), Config: w.object(config), Planned: w.object(w.sent(plan.State)), Private: plan.Private}
}

// apply does what `terraform apply` does, with a configuration that is first at plan time and final at apply time.
// It returns the error that core would stop at.
func (w *world) apply(first, final cty.Value) error {
	w.refresh()
	plan := w.plan(first)
	if err := rejection(plan, contract.JudgePlan(w.schema, w.state, first, w.judged(plan))); err != nil || w.action(plan) == contract.NoOp {
		return err
	}
	replan := w.plan(final)
	if err := rejection(replan, contract.JudgeReplan(w.schema, w.state, final, w.judged(plan), w.judged(replan))); err != nil || w.action(replan) == contract.NoOp {
		return err
	}
	result := w.serve(w.applying(final, replan))
	if !result.Failed() || !result.State.IsNull() {
		w.state = cty.UnknownAsNull(w.sent(result.State))
	}
	if string(result.Private) != "upstream's" && !result.Failed() {
		return fmt.Errorf("state would get the private data %q", result.Private)
	}
	return rejection(result, contract.JudgeApply(w.schema, w.sent(replan.State), w.judged(result)))
}

func rejection(reply wire.Reply, verdict contract.Verdict) error {
	switch {
	case reply.Failed():
		return fmt.Errorf("%v", reply.Diagnostics)
	case verdict.Failure != "":
		return fmt.Errorf("%s: %s: %s", verdict.Failure, value.PathNames([]cty.Path{verdict.Violations[0].Path}), verdict.Violations[0].Detail)
	default:
		return nil
	}
}

// converge is apply, and then a plan that must be empty.
func (w *world) converge(first, final cty.Value) error {
	if err := w.apply(first, final); err != nil {
		return err
	}
	w.refresh()
	plan := w.plan(final)
	if err := rejection(plan, contract.JudgePlan(w.schema, w.state, final, w.judged(plan))); err != nil || w.action(plan) == contract.NoOp {
		return err
	}
	return fmt.Errorf("the next plan changes %s", plan.State.Differing(w.object(w.state)))
}

func (w *world) mustConverge(config string) {
	w.t.Helper()
	if err := w.converge(w.value(config), w.value(config)); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) expect(what string, got cty.Value, want string) {
	w.t.Helper()
	if !got.RawEquals(w.value(want)) {
		w.t.Errorf("%s is %#v\nwant %s", what, got, want)
	}
}
