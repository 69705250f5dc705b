package model

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

const apiVersion = "apps/v1"

// manifestResource behaves as kubernetes_manifest, which uses neither SDK. The user writes manifest, with no schema.
// The provider plans object from it, typed by the API's schema, sends the planned object, and reads into it.
type manifestResource struct {
	server  *server
	decoder decoder
	// api is the type of object.
	api schema.Object
}

func newManifestResource(s *server, d decoder) *manifestResource {
	return &manifestResource{s, d, s.schemaFields(s.root)}
}

func (r *manifestResource) tree(o wire.Object, name string) *node {
	if o.IsNull() {
		return nil
	}
	return fromCty(r.server.root, r.decoder.attribute(o, name))
}

func (r *manifestResource) state(manifestFrom wire.Object, n *node) wire.Reply {
	if n == nil {
		return wire.Reply{}
	}
	object := typedFields(r.server.root, r.api, expanded(r.server.root, n)).AsValueMap()
	object["apiVersion"] = cty.StringVal(apiVersion)
	return wire.Reply{State: must(manifestFrom.With("object", cty.ObjectVal(object)))}
}

// expanded makes each missing object one of nulls.
func expanded(f *field, n *node) *node {
	for _, inner := range f.fields {
		if child := n.get(inner.name); inner.kind == object && !inner.isDocument() && (child == nil || !child.unknown) {
			n = n.put(inner.name, expanded(inner, child))
		}
	}
	if n == nil {
		return &node{}
	}
	return n
}

func (r *manifestResource) call(_ context.Context, request wire.Request) (wire.Reply, error) {
	switch {
	case request.RPC == wire.Read:
		return r.state(request.Prior, r.server.read(nil)), nil
	case request.RPC == wire.Plan:
		return r.plan(request), nil
	case request.Planned.IsNull():
		return resultOf(request, r.server.delete()), nil
	}
	if err := r.server.write(nil, r.tree(request.Planned, "object")); err != nil {
		return resultOf(request, err), nil
	}
	result := r.server.read(nil)
	for _, f := range r.server.root.fields {
		if f.quirk == forgotten && request.Prior.IsNull() && result != nil {
			result.set(f.name, &node{unknown: true})
		}
	}
	return r.state(request.Planned, result), nil
}

// resultOf is the result of a delete, or of a write that failed.
func resultOf(request wire.Request, err error) wire.Reply {
	if err != nil {
		return wire.Reply{State: request.Prior, Diagnostics: []wire.Diagnostic{{Severity: wire.Error, Summary: err.Error()}}}
	}
	return wire.Reply{State: request.Planned}
}

func (r *manifestResource) plan(request wire.Request) wire.Reply {
	if request.Planned.IsNull() {
		return wire.Reply{State: request.Planned}
	}
	// A rehearsal can put a text where the API has a map.
	if misfit := panics.Catch(func() { r.tree(request.Planned, "manifest") }); misfit != nil {
		return wire.Reply{Diagnostics: []wire.Diagnostic{{Severity: wire.Error, Summary: "The manifest does not fit the API's types"}}}
	}
	prior := r.tree(request.Prior, "object")
	planned := r.plannedFields(r.server.root, r.tree(request.Planned, "manifest"), r.tree(request.Prior, "manifest"), prior, request.Prior.IsNull())
	reply := r.state(request.Planned, planned)
	waits := planned.get(zoneName).hasUnknown() && r.server.root.field(zoneName).onceKnown
	if prior != nil && !waits && !prior.get(zoneName).equal(planned.get(zoneName)) {
		reply.RequiresReplace = []cty.Path{cty.GetAttrPath("object").GetAttr(zoneName)}
	}
	return reply
}

// plannedFields plans what the manifest leaves out as it is in the prior object, or as unknown in a new object and
// where the prior manifest had it. The real provider takes that from the item at the same index, whichever it is.
// This one takes it from another item only in carryOver, so that a value on a wrong item is always the shim's fault.
func (r *manifestResource) plannedFields(f *field, manifest, priorManifest, prior *node, isNew bool) *node {
	planned := &node{}
	for _, inner := range f.fields {
		configured, was, held := manifest.get(inner.name), priorManifest.get(inner.name), prior.get(inner.name)
		switch {
		case inner.kind == object && !inner.isDocument():
			configured = r.plannedFields(inner, configured, was, held, isNew)
		case configured == nil && (isNew || was != nil):
			configured = &node{unknown: true}
		case configured == nil:
			configured = held
		case inner.hasItems():
			for i, item := range configured.clone().items {
				identity := inner.identity(item)
				same := inner.find(held, identity)
				configured.items[i] = r.plannedFields(inner, item, inner.find(was, identity), same, same == nil)
				if i < len(held.list()) && held.items[i] != same {
					other := inner.identity(held.items[i])
					isForeign := inner.ignored && isMesh(other) && inner.find(configured, other) == nil && inner.find(was, other) == nil
					carryOver(inner, configured.items[i], item, held.items[i], isForeign)
				}
			}
		}
		planned.set(inner.name, configured)
	}
	return planned
}

// carryOver gives a planned item, where its manifest is silent, what the rules leave to others in the prior item
// at its index.
func carryOver(f *field, planned, manifest, prior *node, isForeign bool) {
	for _, inner := range f.fields {
		if value := prior.get(inner.name); value != nil && manifest.get(inner.name) == nil && (isForeign || inner.ignored && inner.kind == scalar) {
			planned.set(inner.name, value)
		}
	}
}
