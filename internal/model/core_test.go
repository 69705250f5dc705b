package model

import (
	"bytes"
	"context"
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

// core plays Terraform for one resource, with the shim between it and the provider.
type core struct {
	*setting
	fields   schema.Object
	decoder  decoder
	provider upstream
	shim     repair.Resource

	state   cty.Value
	private []byte
	// providersPrivate is the private data of the provider's last reply to Apply.
	providersPrivate []byte
	// watch sees each call that the provider gets.
	watch func(wire.Request, wire.Reply)
}

func newCore(s *server, rulesFile string) *core {
	c := &core{setting: s.setting, fields: s.schema()}
	c.state, c.decoder = cty.NullVal(c.fields.Type()), decoder{c.fields, map[[2]string]cty.Value{}}
	switch s.provider {
	case sdkProvider:
		c.provider = newSDKResource(s, c.fields).call
	case frameworkProvider:
		c.provider = newFrameworkResource(s, c.fields).call
	default:
		c.provider = newManifestResource(s, c.decoder).call
	}
	address, typeName := s.names()
	set := must(rules.Parse("rules.hcl", []byte(rulesFile))).Select("registry.terraform.io/"+address, "")
	c.shim = repair.Resource{Schema: c.fields, Rules: set.For(schema.Resource, typeName, c.fields), Upstream: c.callProvider, Restart: s.restart}
	return c
}

func (c *core) callProvider(ctx context.Context, request wire.Request) (wire.Reply, error) {
	reply, err := c.provider(ctx, request)
	if request.RPC == wire.Apply {
		c.providersPrivate = reply.Private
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
}

// failure is an error that ends a plan or an apply.
type failure struct {
	summary, detail string
	// verdict is set where the error is core's own.
	verdict contract.Failure
}

func (f *failure) String() string { return strings.TrimSuffix(f.summary+": "+f.detail, ": ") }

// isStop reports whether the shim chose to stop. "tfshim failed" is no choice, but a fault of its own.
func (f *failure) isStop() bool {
	return strings.HasPrefix(f.summary, "tfshim") && f.summary != "tfshim failed"
}

func (c *core) call(rpc wire.RPC, config, planned cty.Value, private []byte) answer {
	request := wire.Request{RPC: rpc, Prior: must(wire.NewObject(c.fields, c.state)), Private: private}
	_, request.Type = c.names()
	if rpc != wire.Read {
		request.Config, request.Planned = must(wire.NewObject(c.fields, config)), must(wire.NewObject(c.fields, planned))
	}
	reply := must(c.shim.Serve(context.Background(), request)).Reply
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
	return fromCty(c.root, v)
}

// reimport leaves the state of an import that has yet to be read: an id, or a manifest's whole object.
func (c *core) reimport() {
	c.private = nil
	if c.isManifest() {
		null := cty.NullVal(cty.DynamicPseudoType)
		stub := must(wire.NewObject(c.fields, cty.ObjectVal(map[string]cty.Value{"manifest": null, "object": null})))
		c.state = c.decoder.object(must(c.provider(context.Background(), wire.Request{RPC: wire.Read, Prior: stub})).State)
	} else {
		c.state = typedFields(c.root, c.fields, new(node).put("id", text("1")))
	}
}

func (c *core) refresh() *failure {
	if c.state.IsNull() {
		return nil
	}
	read := c.call(wire.Read, cty.NilVal, cty.NilVal, c.private)
	if read.failure == nil {
		c.state, c.private = contract.Prior(c.fields, read.State), read.private
	}
	return read.failure
}

func (c *core) ask(config cty.Value) answer {
	if failure := c.validate(config); failure != nil {
		return answer{Reply: contract.Reply{State: c.state}, failure: failure}
	}
	return c.call(wire.Plan, config, contract.Proposed(c.fields, c.state, config), c.private)
}

func (c *core) plan(config cty.Value) answer {
	plan := c.ask(config)
	if plan.failure == nil {
		plan.failure = rejection(contract.JudgePlan(c.fields, c.state, config, plan.Reply))
	}
	return plan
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
		final = c.ask(config)
	}
	if again && final.failure == nil {
		final.failure = rejection(contract.JudgeReplan(c.fields, c.state, config, first.Reply, final.Reply))
	}
	if final.failure != nil || c.isNoOp(final) {
		return final.failure
	}
	result := c.call(wire.Apply, config, final.State, final.private)
	if !result.State.IsNull() {
		c.state, c.private = cty.UnknownAsNull(result.State), result.private
	}
	switch {
	case result.failure != nil:
		return result.failure
	case !bytes.Equal(result.private, c.providersPrivate):
		return &failure{summary: "state has private data that is not the provider's"}
	default:
		return rejection(contract.JudgeApply(c.fields, final.State, result.Reply))
	}
}
