package schema

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Alignment is what it takes to give a data source the type of its resource, so that a conditional can choose
// between the two. The resource is never changed, because its attributes are kept in state.
type Alignment struct {
	// Added holds, as computed attributes, what the data source lacks or has with fewer nested attributes.
	Added Object
	// Extra names what only the data source has, and Conflicting what the two have with types that do not unify.
	Extra, Conflicting []string
}

// Align compares a data source with its resource.
func Align(data, resource Object) Alignment {
	alignment := Alignment{Added: Object{}}
	for name, field := range resource {
		if data[name] == nil {
			alignment.Added[name] = &Field{Type: field.Type, Computed: true}
		}
	}
	for _, name := range data.Names() {
		own, wanted := data[name], resource[name]
		switch {
		case wanted == nil:
			alignment.Extra = append(alignment.Extra, name)
		case own.Type.Equals(wanted.Type):
		case own.Computed && !own.Optional && within(own.Type, wanted.Type):
			alignment.Added[name] = &Field{Type: wanted.Type, Computed: true, Sensitive: own.holdsSensitive()}
		default:
			if unified, _ := convert.UnifyUnsafe([]cty.Type{own.Type, wanted.Type}); unified == cty.NilType {
				alignment.Conflicting = append(alignment.Conflicting, name)
			}
		}
	}
	return alignment
}

// Possible reports whether the two have one type once Added is added.
func (a Alignment) Possible() bool { return len(a.Extra)+len(a.Conflicting) == 0 }

// within reports whether part becomes whole by gaining attributes alone.
func within(part, whole cty.Type) bool {
	switch {
	case part.IsObjectType() && whole.IsObjectType():
		for name, ty := range part.AttributeTypes() {
			if !whole.HasAttribute(name) || !within(ty, whole.AttributeType(name)) {
				return false
			}
		}
		return true
	case part.IsListType() && whole.IsListType(),
		part.IsSetType() && whole.IsSetType(),
		part.IsMapType() && whole.IsMapType():
		return within(part.ElementType(), whole.ElementType())
	default:
		return part.Equals(whole)
	}
}

func (f *Field) holdsSensitive() bool {
	for _, field := range f.Fields {
		if field.holdsSensitive() {
			return true
		}
	}
	return f.Sensitive
}
