package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// encoded is a wire object as the engine sees it. A value that does not decode fails the call, and counts as null.
type encoded struct {
	wire.Object
	call *call
}

// Decode implements normalize.Encoded.
func (e encoded) Decode(name string) cty.Value {
	v, err := e.Get(name)
	if e.call.fail(err); err != nil {
		return cty.NullVal(e.call.Schema[name].Type)
	}
	return v
}

func (c *call) view(object wire.Object) normalize.Object {
	if object.IsNull() {
		return c.engine.Object(nil)
	}
	return c.engine.Object(encoded{object, c})
}

func (c *call) views(request wire.Request) normalize.Change {
	return normalize.Change{Prior: c.view(request.Prior), Config: c.view(request.Config), Proposed: c.view(request.Planned)}
}

// patched encodes only what the engine has edited. null is the object to return for one that is null, so that its bytes stay.
func (c *call) patched(view normalize.Object, null wire.Object) wire.Object {
	base, patch, err := view.Patch()
	c.fail(err)
	sent, isObject := base.(encoded)
	if !isObject {
		return null
	}
	object := sent.Object
	for name, v := range patch {
		object, err = object.With(name, v)
		c.fail(err)
	}
	return object
}

// patchedRequest returns a request with the engine's objects in it.
func (c *call) patchedRequest(request wire.Request, change normalize.Change) wire.Request {
	request.Prior, request.Config = c.patched(change.Prior, request.Prior), c.patched(change.Config, request.Config)
	request.Planned = c.patched(change.Proposed, request.Planned)
	return request
}

// part decodes some attributes into an object value, which is null for a null object.
func (c *call) part(object wire.Object, names []string) cty.Value {
	v, err := object.Part(names)
	if c.fail(err); err != nil || object.IsNull() {
		return cty.NullVal(c.Schema.Only(names).Type())
	}
	return v
}

func (c *call) whole(object wire.Object) cty.Value { return c.part(object, c.Schema.Names()) }

func (c *call) withRaw(object wire.Object, attributes map[string][]byte) wire.Object {
	edited, err := object.WithRaw(attributes)
	c.fail(err)
	return edited
}

func rawAttributes(object wire.Object, names []string) map[string][]byte {
	raw := make(map[string][]byte, len(names))
	for _, name := range names {
		raw[name] = object.Raw(name)
	}
	return raw
}
