package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Align gives a data source the type of its resource. It changes a schema, so the caller carries it out with Widen.
const Align Name = "align"

func alignKind() Kind { return Kind{Name: Align, idleAfter: []Occasion{ReadData}} }

// Widen adds, as nulls, the attributes that ty has and v lacks.
func Widen(v cty.Value, ty cty.Type) cty.Value {
	switch {
	case !v.IsKnown():
		return cty.UnknownVal(ty)
	case v.IsNull():
		return cty.NullVal(ty)
	case ty.IsObjectType():
		had, attributes := v.AsValueMap(), map[string]cty.Value{}
		for name, attributeType := range ty.AttributeTypes() {
			attributes[name] = Widen(had[name], attributeType)
		}
		return cty.ObjectVal(attributes)
	case !ty.IsCollectionType():
		return v
	case v.LengthInt() > 0:
		return value.Rebuild(v, func(child value.Child) value.Child {
			child.Value = Widen(child.Value, ty.ElementType())
			return child
		})
	case ty.IsMapType():
		return value.FromEntries(ty, nil)
	default:
		return value.FromItems(ty, nil)
	}
}
