package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// These helpers keep the first error in the call, and give a null or the unedited object after it.

func (c *call) part(object wire.Object, names []string) cty.Value {
	value, err := object.Part(names)
	if c.fail(err); err != nil || object.IsNull() {
		return cty.NullVal(c.Schema.Only(names).Type())
	}
	return value
}

func (c *call) get(object wire.Object, name string) cty.Value {
	value, err := object.Get(name)
	c.fail(err)
	return value
}

func (c *call) with(object wire.Object, name string, value cty.Value) wire.Object {
	edited, err := object.With(name, value)
	c.fail(err)
	return edited
}

func (c *call) withRaw(object wire.Object, encoded map[string][]byte) wire.Object {
	edited, err := object.WithRaw(encoded)
	c.fail(err)
	return edited
}

// equal is core's test for a no-op. It decodes only attributes whose bytes differ, and stops at the first that does in value.
func (c *call) equal(a, b wire.Object) bool {
	if a.IsNull() || b.IsNull() || a.HasUnknown() || b.HasUnknown() {
		return false
	}
	names := a.Differing(b)
	slices.SortStableFunc(names, func(x, y string) int { return len(a.Raw(x)) - len(a.Raw(y)) })
	return !slices.ContainsFunc(names, func(name string) bool { return !value.Same(c.get(a, name), c.get(b, name)) })
}

// isField reports whether path is the whole of an attribute or block, not a key or an item of one.
func (c *call) isField(path cty.Path) bool {
	_, exact := c.Schema.At(path)
	return exact
}

// unset reports whether v stands for nothing at path: it is null or absent, or is no blocks.
func (c *call) unset(path cty.Path, v cty.Value) bool {
	if v.IsNull() {
		return true
	}
	field, exact := c.Schema.At(path)
	return exact && field.Block && value.IsContainer(v) && v.LengthInt() == 0
}
