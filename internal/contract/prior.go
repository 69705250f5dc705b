package contract

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// Prior returns the prior state that core makes of a state from Read, an import or an upgrade. The legacy SDK may
// return null for no blocks, so core empties null lists, sets and groups of blocks, for every provider. It does not
// do so to a plan or a result.
func Prior(s schema.Object, state cty.Value) cty.Value {
	return priorObject(s, newNode(state))
}

func priorObject(s schema.Object, object *node) cty.Value {
	if !object.present() {
		return object.Value
	}
	attrs := make(map[string]cty.Value, len(s))
	for name, field := range s {
		attrs[name] = priorField(field, object.attr(name))
	}
	return cty.ObjectVal(attrs)
}

func priorField(field *schema.Field, value *node) cty.Value {
	switch {
	case !field.Block || field.Nesting == schema.Map || field.Type.HasDynamicTypes():
		// The legacy SDK has neither maps of blocks nor dynamic types.
		return value.Value
	case value.IsNull():
		return emptyField(field)
	case field.Nesting == schema.Single || field.Nesting == schema.Group:
		return priorObject(field.Fields, value)
	default:
		return mapItems(value, func(item *node) cty.Value { return priorObject(field.Fields, item) })
	}
}

// emptyField returns the value of a field with no dynamic type when the configuration does not mention it.
func emptyField(field *schema.Field) cty.Value {
	switch {
	case !field.Block || field.Nesting == schema.Single:
		return cty.NullVal(field.Type)
	case field.Nesting == schema.List:
		return cty.ListValEmpty(field.Type.ElementType())
	case field.Nesting == schema.Set:
		return cty.SetValEmpty(field.Type.ElementType())
	case field.Nesting == schema.Map:
		return cty.MapValEmpty(field.Type.ElementType())
	}
	attrs := make(map[string]cty.Value, len(field.Fields))
	for name, inner := range field.Fields {
		attrs[name] = emptyField(inner)
	}
	return cty.ObjectVal(attrs)
}
