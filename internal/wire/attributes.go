package wire

import (
	"bytes"
	"slices"
	"sort"

	"github.com/zclconf/go-cty/cty"
)

type attribute struct {
	name, data []byte
	unknown    bool
	decoded    cty.Value
}

// attributes are in the order of their names, as peers send them. Every call splits several objects and looks at few of
// their attributes, so a map would cost more to fill than it saves. Edited copies of an object share what has been decoded.
type attributes []*attribute

// attributesOf never returns nil, which stands for a null object.
func attributesOf(all []attribute) attributes {
	each := make(attributes, len(all))
	for i := range all {
		each[i] = &all[i]
	}
	return each.sorted()
}

// sorted works in place. Of two attributes with one name it keeps the later, as a decoder does.
func (all attributes) sorted() attributes {
	slices.SortStableFunc(all, func(a, b *attribute) int { return bytes.Compare(a.name, b.name) })
	kept := all[:0]
	for i, a := range all {
		if i+1 == len(all) || !bytes.Equal(a.name, all[i+1].name) {
			kept = append(kept, a)
		}
	}
	return kept
}

// named returns nil if there is no such attribute.
func (all attributes) named(name string) *attribute {
	i := sort.Search(len(all), func(i int) bool { return string(all[i].name) >= name })
	if i == len(all) || string(all[i].name) != name {
		return nil
	}
	return all[i]
}

func (all attributes) without(name string) attributes {
	return slices.DeleteFunc(slices.Clone(all), func(a *attribute) bool { return string(a.name) == name })
}
