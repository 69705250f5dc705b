package model

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

type upstream func(context.Context, wire.Request) (wire.Reply, error)

// instance is what state holds of the resource.
type instance struct {
	state   cty.Value
	private []byte
}

// core plays Terraform for one resource, with the shim between it and the provider.
type core struct {
	*setting
	fields  schema.Object
	decoder decoder
	// serve calls the shim, which calls provider.
	serve, provider upstream
	shim            repair.Resource
	rules           rules.Set
	// auto turns auto on, and byAuto names each repair that it has made.
	auto   bool
	byAuto []string

	server *server

	instance
	// providersPrivate is the private data of the provider's last reply to Apply, and readsPrivate that of a Read after it.
	providersPrivate, readsPrivate []byte
	// leak is set once private data has gone where it does not belong.
	leak *violation
	// watch sees each call that the provider gets.
	watch      func(wire.Request, wire.Reply)
	transcript *transcript
}

func newCore(s *server) *core {
	c := &core{setting: s.setting, server: s, fields: s.schema()}
	c.state, c.decoder = cty.NullVal(c.fields.Type()), decoder{c.fields, map[[2]string]cty.Value{}}
	switch s.provider {
	case sdkProvider:
		c.provider = newSDKResource(s, c.fields).call
	case frameworkProvider:
		c.provider = newFrameworkResource(s, c.fields).call
	default:
		c.provider = newManifestResource(s, c.decoder).call
	}
	c.shim = repair.Resource{Schema: c.fields, Upstream: c.callProvider, Restart: s.restart, Pause: noPause}
	c.serve = func(ctx context.Context, request wire.Request) (wire.Reply, error) {
		outcome, err := c.served(ctx, request)
		c.transcript.reply(c, request.RPC, outcome)
		return outcome.Reply, err
	}
	return c
}

func (c *core) use(rulesFile string) {
	address, typeName := c.names()
	c.rules = must(rules.Parse("rules.hcl", []byte(rulesFile))).Select("registry.terraform.io/"+address, "")
	c.shim.Rules = c.rules.For(schema.Resource, typeName, c.fields)
}

func (c *core) null() cty.Value { return cty.NullVal(c.fields.Type()) }

func (c *core) callProvider(ctx context.Context, request wire.Request) (wire.Reply, error) {
	if len(request.Private) > 0 && !json.Valid(request.Private) {
		c.leak = violated(privateLeaked, "the provider's %s got private data that it cannot read", request.RPC)
		request.Private = nil
	}
	c.transcript.request(c, request)
	reply, err := c.provider(ctx, request)
	switch {
	case request.RPC == wire.Apply:
		c.providersPrivate, c.readsPrivate = reply.Private, reply.Private
	case request.RPC == wire.Read && c.lag != "" && !bytes.Contains(reply.Private, []byte(rawValuesKey)):
		c.readsPrivate = reply.Private
	}
	if c.watch != nil {
		c.watch(request, reply)
	}
	return reply, err
}

func packed(o wire.Object) []byte {
	if o.IsNull() {
		return []byte{msgpcode.Nil}
	}
	return o.Bytes()
}

// decoder reads the bytes that would come over the wire, not what their sender remembers of them.
// Most come many times in a history, so it decodes each once.
type decoder struct {
	fields schema.Object
	known  map[[2]string]cty.Value
}

func (d decoder) attribute(o wire.Object, name string) cty.Value {
	key := [2]string{name, string(o.Raw(name))}
	if _, ok := d.known[key]; !ok {
		d.known[key] = must(ctymsgpack.Unmarshal(o.Raw(name), d.fields[name].Type))
	}
	return d.known[key]
}

func (d decoder) object(o wire.Object) cty.Value {
	if o.IsNull() {
		return cty.NullVal(d.fields.Type())
	}
	attributes := make(map[string]cty.Value, len(d.fields))
	for name := range d.fields {
		attributes[name] = d.attribute(o, name)
	}
	return cty.ObjectVal(attributes)
}

// answer is a reply as core reads it.
type answer struct {
	contract.Reply
	private []byte
	// failure is its last error, or nil.
	failure *failure
	// replaces says that it is the plan of a replacement's create half.
	replaces bool
}

// failure is an error that ends a plan or an apply.
type failure struct {
	summary, detail string
	// verdict is set where the error is core's own.
	verdict contract.Failure
}

// String leaves out the advice that follows the first line.
func (f *failure) String() string {
	firstLine, _, _ := strings.Cut(f.detail, "\n")
	return strings.TrimSuffix(f.summary+": "+firstLine, ": ")
}

// isStop reports whether the shim chose to stop, or core found that the plan had moved. "tfshim failed" is no choice, but a fault of its own.
func (f *failure) isStop() bool {
	return f.verdict == contract.InconsistentPlan || strings.HasPrefix(f.summary, "tfshim") && f.summary != "tfshim failed"
}

// isInconsistentResult covers the check that the shim makes in core's place, where computed hides a value from core.
func (f *failure) isInconsistentResult() bool {
	return f.verdict == contract.InconsistentResult || f.summary == "tfshim found an inconsistent result after apply"
}

// lacksResult covers what core says for SDKv2, and the Framework for itself, of a write that returned nothing.
func (f *failure) lacksResult() bool {
	return f.verdict == contract.InvalidResult && strings.Contains(f.detail, "is gone") || strings.HasPrefix(f.summary, "Missing Resource State After")
}

func (c *core) call(rpc wire.RPC, prior instance, config, planned cty.Value) answer {
	request := wire.Request{RPC: rpc, Prior: must(wire.NewObject(c.fields, prior.state)), Private: prior.private}
	_, request.Type = c.names()
	if rpc != wire.Read {
		request.Config, request.Planned = must(wire.NewObject(c.fields, config)), must(wire.NewObject(c.fields, planned))
	}
	reply := must(c.serve(context.Background(), request))
	a := answer{Reply: contract.Reply{State: c.decoder.object(reply.State), RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy}, private: reply.Private}
	a.failure = lastError(reply)
	return a
}

// lastError is the shim's own, where that follows the provider's.
func lastError(reply wire.Reply) *failure {
	for _, d := range slices.Backward(reply.Diagnostics) {
		if d.Severity == wire.Error {
			return &failure{summary: d.Summary, detail: d.Detail}
		}
	}
	return nil
}

// validate is left out for the providers that always pass it.
func (c *core) validate(config cty.Value) *failure {
	if c.reluctance != validateNeedsKnown {
		return nil
	}
	request := wire.Request{RPC: wire.ValidateResource, Config: must(wire.NewObject(c.fields, config))}
	_, request.Type = c.names()
	reply := must(c.provider(context.Background(), request))
	if waived, ok := c.shim.Waive(wire.Messages{Request: request, Reply: reply}); ok {
		reply = waived.Reply
	}
	return lastError(reply)
}

func rejection(verdict contract.Verdict) *failure {
	if verdict.Failure == "" {
		return nil
	}
	first := verdict.Violations[0]
	return &failure{string(verdict.Failure), fmt.Sprint(value.PathNames([]cty.Path{first.Path})[0], ": ", first.Detail), verdict.Failure}
}

func (c *core) config(n *node) cty.Value {
	n = asWritten(c.root, n.clone())
	c.removeDefaults(n)
	if c.isManifest() {
		manifest := literal(c.root, n).AsValueMap()
		manifest["apiVersion"] = cty.StringVal(apiVersion)
		return cty.ObjectVal(map[string]cty.Value{"manifest": cty.ObjectVal(manifest), "object": cty.NullVal(cty.DynamicPseudoType)})
	}
	return typedFields(c.root, c.fields, n)
}

// tree returns what a state or a plan says of the server's object.
func (c *core) tree(v cty.Value) *node {
	if c.isManifest() && !v.IsNull() {
		v = v.GetAttr("object")
	}
	tree := fromCty(c.root, v)
	c.addDefaults(tree, v)
	return tree
}

// reimport leaves the state of an import that has yet to be read: an id, or a manifest's whole object.
func (c *core) reimport() {
	c.private = nil
	if c.isManifest() {
		null := cty.NullVal(cty.DynamicPseudoType)
		stub := must(wire.NewObject(c.fields, cty.ObjectVal(map[string]cty.Value{"manifest": null, "object": null})))
		c.state = c.decoder.object(must(c.provider(context.Background(), wire.Request{RPC: wire.Read, Prior: stub})).State)
	} else {
		c.state = typedFields(c.root, c.fields, new(node).put("id", text(objectID)))
	}
}

func (c *core) refresh() *failure {
	if c.state.IsNull() {
		return nil
	}
	read := c.call(wire.Read, c.instance, cty.NilVal, cty.NilVal)
	if read.failure == nil {
		c.state, c.private = contract.Prior(c.fields, read.State), read.private
	}
	return read.failure
}

func (c *core) ask(prior instance, config cty.Value) answer {
	if failure := c.validate(config); failure != nil {
		return answer{Reply: contract.Reply{State: prior.state}, failure: failure}
	}
	return c.call(wire.Plan, prior, config, contract.Proposed(c.fields, prior.state, config))
}

func (c *core) planFrom(prior instance, config cty.Value) answer {
	plan := c.ask(prior, config)
	if plan.failure == nil {
		plan.failure = rejection(contract.JudgePlan(c.fields, prior.state, config, plan.Reply))
	}
	return plan
}

// plan plans a replacement a second time, as a create that starts from the first plan's private data.
func (c *core) plan(config cty.Value, askedToReplace bool) answer {
	plan := c.planFrom(c.instance, config)
	if plan.failure == nil && (askedToReplace || contract.PlanAction(c.fields, c.state, plan.State, plan.RequiresReplace) == contract.Replace) {
		plan = c.planFrom(instance{c.null(), plan.private}, config)
		plan.replaces = true
	}
	return plan
}

// differing names the attributes that a plan changes.
func (c *core) differing(plan answer) []string {
	return keep(c.fields.Names(), func(name string) bool { return !c.state.GetAttr(name).RawEquals(plan.State.GetAttr(name)) })
}

func (c *core) isNoOp(plan answer) bool {
	return contract.PlanAction(c.fields, c.state, plan.State, plan.RequiresReplace) == contract.NoOp
}

// apply plans again with the final configuration, unless told not to, and applies that plan.
func (c *core) apply(first answer, config cty.Value, again bool) *failure {
	if c.isNoOp(first) {
		return nil
	}
	final := first
	if again {
		final = c.ask(c.instance, config)
	}
	if again && final.failure == nil {
		final.failure = rejection(contract.JudgeReplan(c.fields, c.state, config, first.Reply, final.Reply))
	}
	if final.failure != nil || c.isNoOp(final) {
		return final.failure
	}
	return c.write(config, final.State, final.private)
}

// write calls Apply. After an error with no state, core keeps the prior object whole.
func (c *core) write(config, planned cty.Value, private []byte) *failure {
	// If the provider is not called, the only private data that may reach state is what was there.
	c.providersPrivate, c.readsPrivate = c.private, c.private
	result := c.call(wire.Apply, instance{c.state, private}, config, planned)
	if result.failure == nil || !result.State.IsNull() {
		c.instance = instance{cty.UnknownAsNull(result.State), result.private}
	}
	isProviders := bytes.Equal(result.private, c.providersPrivate) || result.failure == nil && bytes.Equal(result.private, c.readsPrivate)
	if !result.State.IsNull() && !isProviders {
		c.leak = violated(privateLeaked, "state got %q", result.private)
	}
	if result.failure != nil {
		return result.failure
	}
	return rejection(contract.JudgeApply(c.fields, planned, result.Reply))
}
