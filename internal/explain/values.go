package explain

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// In this package a value can be cty.NilVal, for a key or an item that is not there. It counts as null.

// isEmpty is what equivalent "empty" takes for null.
func isEmpty(v cty.Value) bool {
	if value.IsKeyed(v) {
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !isEmpty(child) })
	}
	return v.IsNull() || value.IsSequence(v) && v.LengthInt() == 0 || v.RawEquals(cty.StringVal(""))
}

// part decodes some attributes. What does not decode is null: core has its own error for that.
func part(fields schema.Object, object wire.Object, names []string) cty.Value {
	value, err := object.Part(names)
	if err != nil || object.IsNull() {
		return cty.NullVal(fields.Only(names).Type())
	}
	return value
}

// spelled writes a value out, with each primitive as spell has it and a set's items in order.
func spelled(v cty.Value, spell func(primitive cty.Value) string) string {
	switch {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return "null"
	case !value.IsContainer(v):
		return strconv.Quote(spell(v))
	}
	var parts []string
	for key, child := range v.Elements() {
		if parts = append(parts, spelled(child, spell)); value.IsKeyed(v) {
			parts[len(parts)-1] += strconv.Quote(key.AsString())
		}
	}
	if v.Type().IsSetType() {
		slices.Sort(parts)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func exactly(primitive cty.Value) string {
	switch primitive.Type() {
	case cty.String:
		return primitive.AsString()
	case cty.Number:
		return trace.NumberText(primitive)
	default:
		return strconv.FormatBool(primitive.True())
	}
}

// visitLeaves calls visit for each primitive and unknown of an object, with a text for its place. It skips some places.
// The items of a set share the set's place.
func visitLeaves(object wire.Object, skip map[string]bool, visit func(place string, leaf cty.Value)) {
	var walk func(place string, inSet bool, v cty.Value)
	walk = func(place string, inSet bool, v cty.Value) {
		switch {
		case skip[place] || v.IsNull():
		case !value.IsContainer(v):
			visit(place, v)
		case inSet || v.Type().IsSetType():
			for _, child := range v.Elements() {
				walk(place, true, child)
			}
		default:
			for key, child := range v.Elements() {
				walk(place+strconv.Quote(exactly(key)), false, child)
			}
		}
	}
	if value, err := object.Value(); err == nil {
		walk("", false, value)
	}
}

// fingerprint leaves out nulls and zero values, which core and the SDK respell between one call and the next.
func fingerprint(object wire.Object, skip map[string]bool) string {
	if object.IsNull() {
		return ""
	}
	var leaves []string
	visitLeaves(object, skip, func(place string, leaf cty.Value) {
		if leaf.IsKnown() && !value.OnlyZeros(leaf) {
			leaves = append(leaves, place+"="+exactly(leaf))
		}
	})
	slices.Sort(leaves)
	sum := sha256.Sum256([]byte(strings.Join(leaves, "\x00")))
	return string(sum[:])
}

func unknownPlaces(object wire.Object) map[string]bool {
	places := map[string]bool{}
	if object.HasUnknown() {
		visitLeaves(object, nil, func(place string, leaf cty.Value) {
			if !leaf.IsKnown() {
				places[place] = true
			}
		})
	}
	return places
}
