package model

import (
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	sdk "github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// rawValuesKey marks the private data of a plan, which can hold a password.
const rawValuesKey = "_new_extra_shim"

// sdkResource is a provider on the real SDKv2, written as such providers are: a failed update leaves the plan in state.
type sdkResource struct {
	server *server
	fields schema.Object
	grpc   *sdk.GRPCProviderServer
}

func newSDKResource(s *server, fields schema.Object) *sdkResource {
	r := &sdkResource{server: s, fields: fields}
	_, typeName := s.names()
	resource := &sdk.Resource{Schema: sdkFields(s.root), CreateContext: r.write, ReadContext: r.read, UpdateContext: r.write, DeleteContext: r.delete}
	if s.sendsAllLabels {
		resource.Schema["labels_all"] = &sdk.Schema{Type: sdk.TypeMap, Optional: true, Computed: true, Elem: &sdk.Schema{Type: sdk.TypeString}}
	}
	resource.CustomizeDiff = r.plan
	r.grpc = sdk.NewGRPCProviderServer(&sdk.Provider{ResourcesMap: map[string]*sdk.Resource{typeName: resource}})
	return r
}

func (r *sdkResource) plan(_ context.Context, d *sdk.ResourceDiff, _ any) error {
	var err error
	for _, f := range r.server.root.fields {
		if f.onceKnown && d.NewValueKnown(f.name) && d.HasChange(f.name) {
			err = d.ForceNew(f.name)
		}
	}
	if r.server.sendsAllLabels {
		err = errors.Join(err, r.planAllLabels(d))
	}
	return err
}

// planAllLabels has the bug of tags_all: it leaves out a label that is unknown.
func (r *sdkResource) planAllLabels(d *sdk.ResourceDiff) error {
	labels := map[string]any{}
	maps.Copy(labels, d.Get("labels").(map[string]any))
	for _, name := range r.server.defaults.names() {
		if labels[name] == nil {
			labels[name] = r.server.defaults.get(name).text
		}
	}
	if len(labels) > 0 {
		return d.SetNew("labels_all", labels)
	}
	if len(d.Get("labels_all").(map[string]any)) > 0 {
		return d.SetNewComputed("labels_all")
	}
	return nil
}

func sdkFields(f *field) map[string]*sdk.Schema {
	fields := map[string]*sdk.Schema{}
	for _, inner := range f.fields {
		s := &sdk.Schema{Type: sdk.TypeString, Required: inner.required, ForceNew: inner.forcesNew && !inner.onceKnown, Computed: inner.quirk != 0 || inner.filledIn, Optional: !inner.required && inner.quirk == 0}
		switch {
		case inner.isDocument():
		case inner.number:
			s.Type = sdk.TypeInt
		case inner.stateFunc == "trim":
			s.StateFunc = func(v any) string { return strings.TrimSpace(v.(string)) }
		case inner.stateFunc == "hash":
			s.StateFunc = func(v any) string { return hashed(v.(string)) }
		case inner.kind == dictionary:
			s.Type, s.Elem = sdk.TypeMap, &sdk.Schema{Type: sdk.TypeString}
		case inner.kind == object:
			s.Type, s.MaxItems, s.Elem = sdk.TypeList, 1, &sdk.Resource{Schema: sdkFields(inner)}
		case inner.kind == list:
			s.Type, s.Elem = sdk.TypeList, &sdk.Resource{Schema: sdkFields(inner)}
		case inner.kind == set:
			s.Type, s.Elem = sdk.TypeSet, &sdk.Resource{Schema: sdkFields(inner)}
		}
		fields[inner.name] = s
	}
	return fields
}

func hashed(value string) string { return "#" + value }

func (r *sdkResource) write(ctx context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
	prior, planned := &node{}, &node{}
	for _, f := range r.server.root.fields {
		name := f.name
		if name == "labels" && r.server.sendsAllLabels {
			name = "labels_all"
		}
		was, now := d.GetChange(name)
		prior.set(f.name, fromPlain(f, was))
		planned.set(f.name, fromPlain(f, d.Get(name)))
		// State has only the hash. The value comes from the plan's private data, and only when it changes.
		if f.stateFunc == "hash" && was == now {
			prior.set(f.name, r.server.object.get(f.name))
			planned.set(f.name, r.server.object.get(f.name))
		}
	}
	err := r.server.write(prior, planned)
	if r.server.object != nil {
		d.SetId(objectID)
	}
	if err != nil {
		return diag.FromErr(err)
	}
	return r.read(ctx, d, nil)
}

func (r *sdkResource) delete(context.Context, *sdk.ResourceData, any) diag.Diagnostics {
	return diag.FromErr(r.server.delete())
}

func (r *sdkResource) read(_ context.Context, d *sdk.ResourceData, _ any) diag.Diagnostics {
	state := &node{}
	for _, f := range r.server.root.fields {
		if f.kind == dictionary || f.kind == object {
			state.set(f.name, fromPlain(f, d.Get(f.name)))
		}
	}
	live := r.server.read(state)
	if live == nil || d.Id() != objectID {
		d.SetId("")
		return nil
	}
	for _, f := range r.server.root.fields {
		if err := d.Set(f.name, toSDK(f, live.get(f.name))); err != nil {
			return diag.FromErr(err)
		}
	}
	if !r.server.sendsAllLabels {
		return nil
	}
	labels, all := r.server.root.field("labels"), live.get("labels")
	own := all.clone()
	for _, name := range r.server.defaults.names() {
		if own.get(name).equal(r.server.defaults.get(name)) {
			own.set(name, nil)
		}
	}
	return diag.FromErr(errors.Join(d.Set("labels", toSDK(labels, own)), d.Set("labels_all", toSDK(labels, all))))
}

func toSDK(f *field, n *node) any {
	switch {
	case n == nil:
		return nil
	case f.isDocument():
		return documentText(f, n)
	case f.number:
		return must(strconv.Atoi(n.text))
	case f.stateFunc == "hash":
		return hashed(n.text)
	case f.kind == scalar:
		return n.text
	case f.kind == dictionary:
		keys := map[string]any{}
		for name, entry := range n.named {
			keys[name] = entry.text
		}
		return keys
	case f.kind == object:
		n = &node{items: []*node{n}}
	}
	var items []any
	for _, item := range n.items {
		attributes := map[string]any{}
		for _, inner := range f.fields {
			attributes[inner.name] = toSDK(inner, item.get(inner.name))
		}
		items = append(items, attributes)
	}
	return items
}

// fromPlain reads what the SDK gives a provider, and a parsed document.
func fromPlain(f *field, v any) *node {
	n := &node{}
	switch v := v.(type) {
	case string:
		if f.isDocument() {
			return parseDocument(f, v)
		}
		return text(v)
	case float64:
		return number(f, strconv.Itoa(int(v)))
	case int:
		return number(f, strconv.Itoa(v))
	case *sdk.Set:
		return fromPlain(f, v.List())
	case map[string]any:
		for name, entry := range v {
			if f.kind == dictionary {
				n.put(name, text(entry.(string)))
			} else {
				n.set(name, fromPlain(f.field(name), entry))
			}
		}
	case []any:
		for _, element := range v {
			item := fromPlain(f, element)
			if f.kind == object {
				return item
			}
			// The SDK can leave an empty item in a set that changed, which providers skip.
			if f.kind == list || !item.empty() {
				n.items = append(n.items, item)
			}
		}
	}
	return n
}

func (r *sdkResource) call(ctx context.Context, request wire.Request) (wire.Reply, error) {
	value := func(o wire.Object) *tfprotov5.DynamicValue { return &tfprotov5.DynamicValue{MsgPack: packed(o)} }
	switch request.RPC {
	case wire.Read:
		reply := must(r.grpc.ReadResource(ctx, &tfprotov5.ReadResourceRequest{TypeName: request.Type, CurrentState: value(request.Prior), Private: request.Private}))
		return r.reply(reply.NewState, reply.Private, reply.Diagnostics, false)
	case wire.Plan:
		reply := must(r.grpc.PlanResourceChange(ctx, &tfprotov5.PlanResourceChangeRequest{
			TypeName: request.Type, PriorState: value(request.Prior), Config: value(request.Config), ProposedNewState: value(request.Planned), PriorPrivate: request.Private,
		}))
		plan, err := r.reply(reply.PlannedState, reply.PlannedPrivate, reply.Diagnostics, true)
		plan.RequiresReplace = attributePaths(reply.RequiresReplace)
		return plan, err
	default:
		reply := must(r.grpc.ApplyResourceChange(ctx, &tfprotov5.ApplyResourceChangeRequest{
			TypeName: request.Type, PriorState: value(request.Prior), Config: value(request.Config), PlannedState: value(request.Planned), PlannedPrivate: request.Private,
		}))
		return r.reply(reply.NewState, reply.Private, reply.Diagnostics, true)
	}
}

func (r *sdkResource) reply(state *tfprotov5.DynamicValue, private []byte, diagnostics []*tfprotov5.Diagnostic, legacy bool) (reply wire.Reply, err error) {
	reply.Private, reply.Legacy = private, legacy
	for _, d := range diagnostics {
		reply.Diagnostics = append(reply.Diagnostics, wire.Diagnostic{Severity: wire.Severity(d.Severity), Summary: d.Summary, Detail: d.Detail})
	}
	if state != nil {
		reply.State, err = wire.ParseObject(r.fields, state.MsgPack)
	}
	return reply, err
}
