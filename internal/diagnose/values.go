package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// In this package a value can be cty.NilVal, for a key or an item that is not there. It counts as null.

// IsEmpty is what equivalent "empty" takes for null.
func IsEmpty(v cty.Value) bool {
	if value.IsKeyed(v) {
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !IsEmpty(child) })
	}
	return v.IsNull() || value.IsSequence(v) && v.LengthInt() == 0 || v.RawEquals(cty.StringVal(""))
}

// Part decodes some attributes. What does not decode is null: core has its own error for that.
func Part(fields schema.Object, object wire.Object, names []string) cty.Value {
	value, err := object.Part(names)
	if err != nil || object.IsNull() {
		return cty.NullVal(fields.Only(names).Type())
	}
	return value
}

// attributeOf is null for what does not decode, as in Part.
func attributeOf(object wire.Object, name string) cty.Value {
	v, _ := object.Get(name)
	return v
}
