package value

import "github.com/zclconf/go-cty/cty"

// Child is an entry of a map or an object, or an item of a list, a set or a tuple.
type Child struct {
	// Key is empty for an item, and Index is NoIndex for an entry.
	Key   string
	Index int
	Value cty.Value
}

// ChildType returns the type that ty gives to the child with a key or at an index, or cty.NilType if ty has no such child.
// An object type goes by the key, a tuple type by the index, and a collection type by neither.
func ChildType(ty cty.Type, key string, index int) cty.Type {
	switch {
	case ty.IsCollectionType():
		return ty.ElementType()
	case ty.IsObjectType() && ty.HasAttribute(key):
		return ty.AttributeType(key)
	case ty.IsTupleType() && 0 <= index && index < ty.Length():
		return ty.TupleElementType(index)
	default:
		return cty.NilType
	}
}

// FromEntries returns a map if like is a map type and the entries have one type. Otherwise it returns an object.
func FromEntries(like cty.Type, entries map[string]cty.Value) cty.Value {
	switch {
	case like.IsMapType() && len(entries) == 0:
		return cty.MapValEmpty(like.ElementType())
	case like.IsMapType() && cty.CanMapVal(entries):
		return cty.MapVal(entries)
	default:
		return cty.ObjectVal(entries)
	}
}

// FromItems returns a list or a set if like is such a type and the items have one type. Otherwise it returns a tuple.
func FromItems(like cty.Type, items []cty.Value) cty.Value {
	switch {
	case like.IsListType() && len(items) == 0:
		return cty.ListValEmpty(like.ElementType())
	case like.IsSetType() && len(items) == 0:
		return cty.SetValEmpty(like.ElementType())
	case like.IsListType() && cty.CanListVal(items):
		return cty.ListVal(items)
	case like.IsSetType() && cty.CanSetVal(items):
		return cty.SetVal(items)
	default:
		return cty.TupleVal(items)
	}
}

// Rebuild returns a container like v, with each child as change returns it. change may give an entry another Key.
// Entries come in no fixed order. A primitive, a null and an unknown are returned as they are.
func Rebuild(v cty.Value, change func(Child) Child) cty.Value {
	switch {
	case IsKeyed(v):
		entries := make(map[string]cty.Value, v.LengthInt())
		for key, entry := range v.AsValueMap() {
			changed := change(Child{key, NoIndex, entry})
			entries[changed.Key] = changed.Value
		}
		return FromEntries(v.Type(), entries)
	case IsSequence(v):
		items := v.AsValueSlice()
		for i, item := range items {
			items[i] = change(Child{"", i, item}).Value
		}
		return FromItems(v.Type(), items)
	default:
		return v
	}
}
