// Package value holds the predicates on cty values, the names of paths and the kinds of spelling.
//
// A value can be cty.NilVal, for a key or an item that is not there. It counts as null.
package value

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Filled is false for null and for an unknown. It says nothing of what v holds.
func Filled(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

// IsKeyed reports whether v is a map or an object. Null and unknown are neither.
func IsKeyed(v cty.Value) bool { return Filled(v) && (v.Type().IsObjectType() || v.Type().IsMapType()) }

// IsOrdered reports whether v is a list or a tuple. Null and unknown are neither.
func IsOrdered(v cty.Value) bool {
	return Filled(v) && (v.Type().IsListType() || v.Type().IsTupleType())
}

// IsSet reports whether v is a set. Null and unknown are not.
func IsSet(v cty.Value) bool { return Filled(v) && v.Type().IsSetType() }

// IsSequence reports whether v is a list, a tuple or a set. Null and unknown are none.
func IsSequence(v cty.Value) bool { return IsOrdered(v) || IsSet(v) }

// IsContainer reports whether v has keys or items. Null and unknown have not.
func IsContainer(v cty.Value) bool { return IsKeyed(v) || IsSequence(v) }

// IsPrimitive reports whether v is a string, a number or a bool. Null and unknown are none.
func IsPrimitive(v cty.Value) bool { return Filled(v) && v.Type().IsPrimitiveType() }

// Items returns those of a sequence, and nil for anything else, null and unknown included.
func Items(v cty.Value) []cty.Value {
	if !IsSequence(v) {
		return nil
	}
	return v.AsValueSlice()
}

// Entries returns those of a map or an object, and nil for anything else, null and unknown included.
func Entries(v cty.Value) map[string]cty.Value {
	if !IsKeyed(v) {
		return nil
	}
	return v.AsValueMap()
}

// Children returns the values in a container, and nil for anything else, null and unknown included.
func Children(v cty.Value) []cty.Value {
	if !IsContainer(v) {
		return nil
	}
	return v.AsValueSlice()
}

// IsZero reports whether v is "", 0 or false. Null and unknown are not.
func IsZero(v cty.Value) bool {
	return IsPrimitive(v) && (v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.Zero) || v.RawEquals(cty.False))
}

// OnlyZeros reports whether v holds nothing but null, "", 0, false and empty containers. An unknown may be more.
func OnlyZeros(v cty.Value) bool {
	if IsContainer(v) {
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !OnlyZeros(child) })
	}
	return v.IsNull() || IsZero(v)
}

// IsOmitted reports whether v is what an API leaves out: null, "", or a container with nothing in it. An unknown is not.
func IsOmitted(v cty.Value) bool {
	return v.IsNull() || IsContainer(v) && v.LengthInt() == 0 || IsZero(v) && v.Type() == cty.String
}

// IsHollow reports whether v is a map or an object that holds nothing but nulls. Null and unknown are not.
func IsHollow(v cty.Value) bool {
	return IsKeyed(v) && !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !child.IsNull() })
}

// BlockCount returns how many blocks v stands for: none for null and unknown, and one for an object.
func BlockCount(v cty.Value) int {
	switch {
	case !Filled(v):
		return 0
	case v.Type().IsObjectType() || !IsContainer(v):
		return 1
	default:
		return v.LengthInt()
	}
}
