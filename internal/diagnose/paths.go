package diagnose

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// firstAt returns the first value at path that is not empty, in whichever item.
func firstAt(object wire.Object, path cty.Path) cty.Value {
	var find func(v cty.Value, rest cty.Path) cty.Value
	find = func(v cty.Value, rest cty.Path) cty.Value {
		switch {
		case len(rest) == 0:
			return v
		case IsDocument(v):
			return find(documentIn(v).Value(), rest)
		case !value.IsItemStep(rest[0]):
			return find(value.Entries(v)[keyOf(rest[0])], rest[1:])
		}
		for _, item := range value.Children(v) {
			if found := find(item, rest[1:]); !IsEmpty(found) {
				return found
			}
		}
		return cty.NilVal
	}
	attribute, _ := object.Get(keyOf(path[0]))
	return find(attribute, path[1:])
}

// Related reports whether one path leads to the other. It passes over items, which two walks may number differently.
func Related(a, b cty.Path) bool {
	x, y := placeKey(a), placeKey(b)
	return strings.HasPrefix(x, y) || strings.HasPrefix(y, x)
}

// placeKey is a text for a path without its items, in which a name and a key are the same step.
func placeKey(path cty.Path) string {
	var text []byte
	for _, step := range value.WithoutItems(path) {
		text = strconv.AppendQuote(text, keyOf(step))
	}
	return string(text)
}

// keyOf returns the name or the key of a step that is not an item.
func keyOf(step cty.PathStep) string {
	key, _ := value.StepKey(step)
	return key
}
