package mask

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// What a trace leaves out besides values: the keys of a sensitive map, and in a recording all of a write-only value.

// holdsKeys reports whether values of ty can have keys that the user chose.
func holdsKeys(ty cty.Type) bool {
	switch {
	case ty.IsObjectType():
		return slices.ContainsFunc(slices.Collect(maps.Values(ty.AttributeTypes())), holdsKeys)
	case ty.IsTupleType():
		return slices.ContainsFunc(ty.TupleElementTypes(), holdsKeys)
	case ty.IsListType() || ty.IsSetType():
		return holdsKeys(ty.ElementType())
	default:
		return !ty.IsPrimitiveType()
	}
}

func hasSecretKeys(f *schema.Field) bool { return (f.Sensitive || f.WriteOnly) && holdsKeys(f.Type) }

func isWriteOnly(f *schema.Field) bool { return f.WriteOnly }

func hasSecretID(fields schema.Object, bound []*rules.Rule) bool {
	return slices.ContainsFunc(bound, func(rule *rules.Rule) bool {
		return rule.ID != nil && len(attributesWith(fields.Only(rule.ID.Names), func(f *schema.Field) bool { return f.Sensitive })) > 0
	})
}

// attributesWith lists the top-level attributes that are wanted, or that hold a wanted field at any depth.
func attributesWith(fields schema.Object, wanted func(*schema.Field) bool) []string {
	var names []string
	for name, f := range fields {
		if wanted(f) || len(attributesWith(f.Fields, wanted)) > 0 {
			names = append(names, name)
		}
	}
	return names
}

// rewriting changes the values of some fields, at any depth.
type rewriting struct {
	fields     schema.Object
	attributes []string
	wanted     func(*schema.Field) bool
}

func newRewriting(fields schema.Object, wanted func(*schema.Field) bool) rewriting {
	return rewriting{fields, attributesWith(fields, wanted), wanted}
}

func (r rewriting) apply(object wire.Object, change func(declared cty.Type, v cty.Value) cty.Value) (wire.Object, error) {
	for _, name := range r.attributes {
		if object.Lacks(name) {
			continue
		}
		part, err := object.Part([]string{name})
		if err != nil {
			return object, err
		}
		// The callback returns no error.
		part, _ = cty.Transform(part, func(path cty.Path, v cty.Value) (cty.Value, error) {
			if f, exact := r.fields.At(path); exact && r.wanted(f) {
				return change(f.Type, v), nil
			}
			return v, nil
		})
		object, err = object.With(name, part.GetAttr(name))
		if err != nil {
			return object, err
		}
	}
	return object, nil
}

// blank keeps of a value only whether it is null or unknown.
func blank(declared cty.Type, v cty.Value) cty.Value {
	switch {
	case v.IsNull():
		return cty.NullVal(declared)
	case !v.IsWhollyKnown():
		return cty.UnknownVal(declared)
	case declared == cty.Number:
		return cty.Zero
	case declared == cty.Bool:
		return cty.False
	case declared.IsListType() || declared.IsSetType():
		return value.FromItems(declared, nil)
	case declared.IsMapType():
		return value.FromEntries(declared, nil)
	case declared.IsObjectType() || declared.IsTupleType():
		return value.Rebuild(v, func(child value.Child) value.Child {
			child.Value = blank(declaredChild(declared, child.Key, child.Index), child.Value)
			return child
		})
	default:
		return cty.StringVal("")
	}
}

// maskKeys puts stand-ins for the keys that the declared type does not spell out.
func (m masker) maskKeys(declared cty.Type, v cty.Value) cty.Value {
	switch {
	case !v.IsKnown():
		return cty.UnknownVal(m.maskType(declared, v.Type()))
	case v.IsNull():
		return cty.NullVal(m.maskType(declared, v.Type()))
	case !value.IsContainer(v):
		return v
	case v.LengthInt() == 0 && v.Type().IsCollectionType():
		return blank(m.maskType(declared, v.Type()), v)
	default:
		return value.Rebuild(v, func(child value.Child) value.Child {
			child.Value = m.maskKeys(declaredChild(declared, child.Key, child.Index), child.Value)
			child.Key = m.keyIn(declared, child.Key)
			return child
		})
	}
}

func (m masker) keyIn(declared cty.Type, name string) string {
	if declared.IsObjectType() {
		return name
	}
	return m.standIn(name)
}

// maskType is for the type of a dynamic value, which repeats the keys of its objects.
func (m masker) maskType(declared, ty cty.Type) cty.Type {
	inner := func(name string, index int) cty.Type {
		return m.maskType(declaredChild(declared, name, index), value.ChildType(ty, name, index))
	}
	switch {
	case ty.IsListType():
		return cty.List(inner("", 0))
	case ty.IsSetType():
		return cty.Set(inner("", 0))
	case ty.IsMapType():
		return cty.Map(inner("", 0))
	case ty.IsTupleType():
		items := make([]cty.Type, ty.Length())
		for i := range items {
			items[i] = inner("", i)
		}
		return cty.Tuple(items)
	case ty.IsObjectType():
		attributes := map[string]cty.Type{}
		for name := range ty.AttributeTypes() {
			attributes[m.keyIn(declared, name)] = inner(name, 0)
		}
		return cty.Object(attributes)
	default:
		return ty
	}
}

func declaredChild(declared cty.Type, name string, index int) cty.Type {
	if child := value.ChildType(declared, name, index); child != cty.NilType {
		return child
	}
	return cty.DynamicPseudoType
}

// maskPath does to a path what maskKeys does to the value that it leads into.
func (m masker) maskPath(fields schema.Object, path cty.Path) cty.Path {
	masked, declared := slices.Clone(path), cty.NilType
	for i, next := range path {
		name, isKey := value.StepKey(next)
		if declared != cty.NilType {
			if isKey {
				masked[i] = cty.IndexStep{Key: cty.StringVal(m.keyIn(declared, name))}
			}
			declared = declaredChild(declared, name, max(0, value.StepIndex(next)))
		} else if f, exact := fields.At(path[:i+1]); exact && hasSecretKeys(f) {
			declared = f.Type
		}
	}
	return masked
}

// HasMaskedKeys reports whether v is a map or an object with a stand-in for a key. Null and unknown have none.
func HasMaskedKeys(v cty.Value) bool {
	for name := range value.Entries(v) {
		if IsStandIn(name) {
			return true
		}
	}
	return false
}

// appendSecrets adds the strings and numbers of an object that are at or inside a sensitive or write-only field.
func appendSecrets(secrets []string, fields schema.Object, object cty.Value) []string {
	for path, v := range cty.DeepValues(object) {
		if !isTextOrNumber(v) {
			continue
		}
		for i := range path {
			if f, _ := fields.At(path[:i+1]); f != nil && (f.Sensitive || f.WriteOnly) {
				secrets = append(secrets, value.Text(v))
				break
			}
		}
	}
	return secrets
}
