package history

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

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
				walk(place+strconv.Quote(value.Text(key)), false, child)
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
			leaves = append(leaves, place+"="+value.Text(leaf))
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
