package model

import (
	"context"
	"maps"
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	framework "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// frameworkResource is a provider on the real Framework. Its result is what the server holds after the write.
type frameworkResource struct {
	server *server
	fields schema.Object
	grpc   tfprotov6.ProviderServer
}

func newFrameworkResource(s *server, fields schema.Object) *frameworkResource {
	r := &frameworkResource{server: s, fields: fields}
	r.grpc = providerserver.NewProtocol6(oneResource{r})()
	return r
}

type oneResource struct{ only resource.Resource }

func (oneResource) Metadata(context.Context, provider.MetadataRequest, *provider.MetadataResponse) {}
func (oneResource) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse)       {}
func (oneResource) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}
func (oneResource) DataSources(context.Context) []func() datasource.DataSource { return nil }
func (p oneResource) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.only }}
}

func (r *frameworkResource) Metadata(_ context.Context, _ resource.MetadataRequest, reply *resource.MetadataResponse) {
	_, reply.TypeName = r.server.names()
}

func (r *frameworkResource) Schema(_ context.Context, _ resource.SchemaRequest, reply *resource.SchemaResponse) {
	attributes, blocks := frameworkFields(r.server.root)
	attributes["id"] = framework.StringAttribute{Computed: true}
	reply.Schema = framework.Schema{Attributes: attributes, Blocks: blocks}
}

func frameworkFields(f *field) (map[string]framework.Attribute, map[string]framework.Block) {
	attributes, blocks := map[string]framework.Attribute{}, map[string]framework.Block{}
	for _, inner := range f.fields {
		nested, _ := frameworkFields(inner)
		item := framework.NestedAttributeObject{Attributes: nested}
		switch {
		case inner.number:
			attributes[inner.name] = framework.Int64Attribute{Optional: true}
		case inner.kind == scalar || inner.isDocument():
			attributes[inner.name] = framework.StringAttribute{Required: inner.required, Computed: inner.quirk != 0, Optional: !inner.required && inner.quirk == 0}
		case inner.kind == dictionary:
			attributes[inner.name] = framework.MapAttribute{Optional: true, ElementType: types.StringType}
		case inner.kind == object:
			attributes[inner.name] = framework.SingleNestedAttribute{Optional: true, Attributes: nested}
		case inner.kind == list && inner.block:
			blocks[inner.name] = framework.ListNestedBlock{NestedObject: framework.NestedBlockObject{Attributes: nested}}
		case inner.kind == list:
			attributes[inner.name] = framework.ListNestedAttribute{Optional: true, NestedObject: item}
		case inner.block:
			blocks[inner.name] = framework.SetNestedBlock{NestedObject: framework.NestedBlockObject{Attributes: nested}}
		default:
			attributes[inner.name] = framework.SetNestedAttribute{Optional: true, NestedObject: item}
		}
	}
	return attributes, blocks
}

func (r *frameworkResource) ValidateConfig(ctx context.Context, request resource.ValidateConfigRequest, reply *resource.ValidateConfigResponse) {
	if !request.Config.Raw.IsFullyKnown() {
		reply.Diagnostics.Append(conversionError(ctx)...)
	}
}

func (r *frameworkResource) ModifyPlan(ctx context.Context, request resource.ModifyPlanRequest, reply *resource.ModifyPlanResponse) {
	if request.Plan.Raw.IsNull() {
		return
	}
	if r.server.reluctance.needsKnown() && !request.Config.Raw.IsFullyKnown() {
		reply.Diagnostics.Append(conversionError(ctx)...)
	}
	if !r.server.served {
		reply.Diagnostics.AddError(notServed, "")
	}
	if r.server.fault == denial {
		reply.Diagnostics.AddError(denied, "")
	}
	root, planned := r.server.root, attributesOf(request.Plan.Raw)
	if r.server.fault == misplan {
		planned = attributesOf(r.value(request.Plan.Raw.Type(), misplanned(root, fromTF(root, request.Plan.Raw))))
	}
	if !request.State.Raw.IsNull() {
		prior := attributesOf(request.State.Raw)
		planned["id"] = prior["id"]
		for _, f := range root.fields {
			if waits := f.onceKnown && !planned[f.name].IsKnown(); f.forcesNew && !waits && !planned[f.name].Equal(prior[f.name]) {
				reply.RequiresReplace.Append(path.Root(f.name))
			}
			switch f.quirk {
			case stale, derived:
				planned[f.name] = prior[f.name]
			case restless:
				planned[f.name] = tftypes.NewValue(tftypes.String, tftypes.UnknownValue)
			}
		}
	}
	reply.Plan.Raw = tftypes.NewValue(request.Plan.Raw.Type(), planned)
}

func (r *frameworkResource) Create(_ context.Context, request resource.CreateRequest, reply *resource.CreateResponse) {
	planned := fromTF(r.server.root, request.Plan.Raw)
	if err := r.server.write(nil, planned); err != nil {
		reply.Diagnostics.AddError(err.Error(), "")
		return
	}
	reply.State.Raw = r.value(request.Plan.Raw.Type(), r.server.read(planned))
}

func (r *frameworkResource) Read(ctx context.Context, request resource.ReadRequest, reply *resource.ReadResponse) {
	live := r.server.read(fromTF(r.server.root, request.State.Raw))
	if live == nil || !attributesOf(request.State.Raw)["id"].Equal(tftypes.NewValue(tftypes.String, objectID)) {
		reply.State.RemoveResource(ctx)
		return
	}
	reply.State.Raw = r.value(request.State.Raw.Type(), live)
}

func (r *frameworkResource) Update(_ context.Context, request resource.UpdateRequest, reply *resource.UpdateResponse) {
	planned := fromTF(r.server.root, request.Plan.Raw)
	if err := r.server.write(fromTF(r.server.root, request.State.Raw), planned); err != nil {
		reply.Diagnostics.AddError(err.Error(), "")
		return
	}
	reply.State.Raw = r.value(request.Plan.Raw.Type(), r.server.read(planned))
}

func (r *frameworkResource) Delete(_ context.Context, _ resource.DeleteRequest, reply *resource.DeleteResponse) {
	if err := r.server.delete(); err != nil {
		reply.Diagnostics.AddError(err.Error(), "")
	}
}

// value is null for an object that a read did not find.
func (r *frameworkResource) value(ty tftypes.Type, n *node) tftypes.Value {
	if n == nil {
		return tftypes.NewValue(ty, nil)
	}
	return fieldsToTF(r.server.root, r.fields, ty, n)
}

func attributesOf(v tftypes.Value) map[string]tftypes.Value {
	var attributes map[string]tftypes.Value
	return maps.Clone(*must(&attributes, v.As(&attributes)))
}

func fieldsToTF(f *field, fields schema.Object, ty tftypes.Type, n *node) tftypes.Value {
	attributeTypes, attributes := ty.(tftypes.Object).AttributeTypes, map[string]tftypes.Value{}
	for _, inner := range f.fields {
		attributes[inner.name] = toTF(inner, fields[inner.name], attributeTypes[inner.name], n.get(inner.name))
	}
	if fields["id"] != nil {
		attributes["id"] = tftypes.NewValue(tftypes.String, objectID)
	}
	return tftypes.NewValue(ty, attributes)
}

func toTF(f *field, described *schema.Field, ty tftypes.Type, n *node) tftypes.Value {
	switch {
	case n == nil && !described.Block:
		return tftypes.NewValue(ty, nil)
	case n != nil && n.unknown:
		return tftypes.NewValue(ty, tftypes.UnknownValue)
	case f.isDocument():
		return tftypes.NewValue(ty, documentText(f, n))
	case f.number:
		return tftypes.NewValue(ty, must(strconv.Atoi(n.text)))
	case f.kind == scalar:
		return tftypes.NewValue(ty, n.text)
	case f.kind == object:
		return fieldsToTF(f, described.Fields, ty, n)
	case f.kind == dictionary:
		keys := map[string]tftypes.Value{}
		for name, entry := range n.named {
			keys[name] = toTF(&field{}, described, tftypes.String, entry)
		}
		return tftypes.NewValue(ty, keys)
	}
	itemType := must(ty.ApplyTerraform5AttributePathStep(itemStep(f))).(tftypes.Type)
	items := []tftypes.Value{}
	for _, item := range n.list() {
		items = append(items, fieldsToTF(f, described.Fields, itemType, item))
	}
	return tftypes.NewValue(ty, items)
}

func itemStep(f *field) tftypes.AttributePathStep {
	if f.kind == set {
		return tftypes.ElementKeyValue{}
	}
	return tftypes.ElementKeyInt(0)
}

func fromTF(f *field, v tftypes.Value) *node {
	var (
		n     = &node{}
		whole big.Float
		named map[string]tftypes.Value
		items []tftypes.Value
	)
	switch {
	case !v.IsKnown():
		n.unknown = true
	case v.IsNull():
		return nil
	case f.isDocument():
		return parseDocument(f, must(n, v.As(&n.text)).text)
	case f.number:
		return number(f, must(&whole, v.As(&whole)).Text('f', 0))
	case f.kind == scalar:
		return must(n, v.As(&n.text))
	case v.As(&items) == nil:
		for _, item := range items {
			n.items = append(n.items, fromTF(&field{kind: object, fields: f.fields}, item))
		}
	case f.kind == dictionary:
		for name, entry := range *must(&named, v.As(&named)) {
			if !entry.IsNull() {
				n.put(name, fromTF(&field{}, entry))
			}
		}
	default:
		must(n, v.As(&named))
		for _, inner := range f.fields {
			n.set(inner.name, fromTF(inner, named[inner.name]))
		}
	}
	return n
}

func (r *frameworkResource) call(ctx context.Context, request wire.Request) (wire.Reply, error) {
	value := func(o wire.Object) *tfprotov6.DynamicValue { return &tfprotov6.DynamicValue{MsgPack: packed(o)} }
	switch request.RPC {
	case wire.ValidateResource:
		reply := must(r.grpc.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{TypeName: request.Type, Config: value(request.Config)}))
		return r.reply(nil, nil, reply.Diagnostics)
	case wire.Read:
		reply := must(r.grpc.ReadResource(ctx, &tfprotov6.ReadResourceRequest{TypeName: request.Type, CurrentState: value(request.Prior), Private: request.Private}))
		return r.reply(reply.NewState, reply.Private, reply.Diagnostics)
	case wire.Plan:
		reply := must(r.grpc.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
			TypeName: request.Type, PriorState: value(request.Prior), Config: value(request.Config), ProposedNewState: value(request.Planned), PriorPrivate: request.Private,
		}))
		plan, err := r.reply(reply.PlannedState, reply.PlannedPrivate, reply.Diagnostics)
		plan.RequiresReplace = attributePaths(reply.RequiresReplace)
		return plan, err
	default:
		reply := must(r.grpc.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
			TypeName: request.Type, PriorState: value(request.Prior), Config: value(request.Config), PlannedState: value(request.Planned), PlannedPrivate: request.Private,
		}))
		return r.reply(reply.NewState, reply.Private, reply.Diagnostics)
	}
}

func (r *frameworkResource) reply(state *tfprotov6.DynamicValue, private []byte, diagnostics []*tfprotov6.Diagnostic) (reply wire.Reply, err error) {
	reply.Private = private
	for _, d := range diagnostics {
		reply.Diagnostics = append(reply.Diagnostics, wire.Diagnostic{Severity: wire.Severity(d.Severity), Summary: d.Summary, Detail: d.Detail})
	}
	if state != nil {
		reply.State, err = wire.ParseObject(r.fields, state.MsgPack)
	}
	return reply, err
}

// misplanned is a bug that no rule names: the plan has another value for each key that is the user's.
func misplanned(f *field, planned *node) *node {
	for _, inner := range f.fields {
		value := planned.get(inner.name)
		if inner.kind == object {
			misplanned(inner, value)
		}
		for _, name := range value.names() {
			if inner.kind == dictionary && !isMesh(name) {
				value.put(name, text("misplanned"))
			}
		}
	}
	return planned
}
