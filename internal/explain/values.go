package explain

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// In this package a value can be cty.NilVal, for a key or an item that is not there. It counts as null.

func filled(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func isKeyed(v cty.Value) bool { return filled(v) && (v.Type().IsObjectType() || v.Type().IsMapType()) }

func isSequence(v cty.Value) bool {
	return filled(v) && (v.Type().IsListType() || v.Type().IsTupleType() || v.Type().IsSetType())
}

func isContainer(v cty.Value) bool { return isKeyed(v) || isSequence(v) }

func childrenOf(v cty.Value) []cty.Value {
	if !isContainer(v) {
		return nil
	}
	return v.AsValueSlice()
}

// identical counts any two unknowns as the same, and any two nulls.
func identical(a, b cty.Value) bool {
	if !filled(a) || !filled(b) {
		return a.IsKnown() == b.IsKnown() && a.IsNull() == b.IsNull()
	}
	return a.RawEquals(b)
}

// canBecome reports whether later is earlier with at most its unknowns filled in.
func canBecome(earlier, later cty.Value) bool {
	if earlier == cty.NilVal || later == cty.NilVal {
		return earlier == cty.NilVal && later == cty.NilVal
	}
	wrap := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"v": v}) }
	return len(contract.CheckCompatible(schema.Object{"v": {Type: cty.DynamicPseudoType}}, wrap(earlier), wrap(later))) == 0
}

// isEmpty is what equivalent "empty" takes for null.
func isEmpty(v cty.Value) bool {
	if isKeyed(v) {
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !isEmpty(child) })
	}
	return v.IsNull() || isSequence(v) && v.LengthInt() == 0 || v.RawEquals(cty.StringVal(""))
}

func onlyZeros(v cty.Value) bool {
	if isContainer(v) {
		return !slices.ContainsFunc(v.AsValueSlice(), func(child cty.Value) bool { return !onlyZeros(child) })
	}
	return isEmpty(v) || v.RawEquals(cty.Zero) || v.RawEquals(cty.False)
}

func blockCount(v cty.Value) int {
	switch {
	case !filled(v):
		return 0
	case v.Type().IsObjectType() || !isContainer(v):
		return 1
	default:
		return v.LengthInt()
	}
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
	case !isContainer(v):
		return strconv.Quote(spell(v))
	}
	var parts []string
	for key, child := range v.Elements() {
		if parts = append(parts, spelled(child, spell)); isKeyed(v) {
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
		case !isContainer(v):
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
		if leaf.IsKnown() && !onlyZeros(leaf) {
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
