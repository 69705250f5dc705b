package normalize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/value"
)

// sketch is an item without what rules leave out, what only the provider sets, nulls and zero values.
type sketch struct {
	// text is the same for items that match exactly.
	text   string
	leaves []leaf
	// unknowns are the places, as in leaf, whose values are unknown.
	unknowns []string
}

// leaf is a primitive in its canonical spelling. Its place starts at the item.
type leaf struct {
	place, text string
	// optional says that the same item may lack it in another view. inSet says that other leaves can have its place.
	optional, inSet bool
}

func (e *entry) sketch() *sketch {
	if e.knownSketch == nil {
		e.knownSketch = newSketch(e.in.item(e.Index), e.Value)
	}
	return e.knownSketch
}

func newSketch(at scope, v cty.Value) *sketch {
	s := &sketch{}
	s.text = s.add(at, leaf{}, v)
	slices.SortFunc(s.leaves, func(a, b leaf) int { return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.text, b.text)) })
	return s
}

// add takes in the leaves of v, and returns its text.
func (s *sketch) add(at scope, l leaf, v cty.Value) string {
	l.optional = l.optional || len(at.unreturned) > 0
	v = at.asWhole(v)
	at, v = at.opened(v)
	switch {
	case !v.IsKnown():
		s.unknowns = append(s.unknowns, l.place)
		return "?"
	case value.IsKeyed(v):
		return s.addKeys(at, l, v)
	case value.IsSequence(v):
		return s.addItems(at, l, v)
	case v.IsNull() || value.IsZero(v) || at.isMask(v):
		return ""
	}
	// A manifest has a number where the object made from it has a string.
	text, _ := convert.Convert(v, cty.String)
	l.text = at.speller.spell(text)
	s.leaves = append(s.leaves, l)
	return strconv.Quote(l.text)
}

func (s *sketch) addKeys(at scope, l leaf, v cty.Value) string {
	var text strings.Builder
	for key, child := range v.Elements() {
		if child.IsNull() {
			continue
		}
		name := key.AsString()
		inner, below := at.key(v, key), l
		field := at.fieldAt(inner.path)
		computed := field != nil && field.Computed
		isProviders := computed && !field.Optional && at.configurable()
		if isProviders || inner.leftOut() {
			continue
		}
		below.place, below.optional = l.place+strconv.Quote(name), l.optional || computed
		if part := s.add(inner, below, child); part != "" {
			text.WriteString(strconv.Quote(name) + "{" + part + "}")
		}
	}
	return text.String()
}

// configurable is false inside an attribute that is all the provider's, whose items have nothing else to go by.
func (s scope) configurable() bool {
	field, _ := s.schema.At(s.path)
	return field == nil || isSettable(field)
}

func (s *sketch) addItems(at scope, l leaf, v cty.Value) string {
	unordered := at.isUnordered(v)
	var parts []string
	for i, item := range v.AsValueSlice() {
		if at.selectsItem(item) {
			continue
		}
		below := l
		below.place, below.inSet = l.place+"["+strconv.Itoa(len(parts))+"]", l.inSet || unordered
		if unordered {
			below.place = l.place + "[]"
		}
		parts = append(parts, s.add(at.item(i), below, item))
	}
	if unordered {
		slices.Sort(parts)
	}
	// An empty block is a zero value too.
	return strings.TrimRight(strings.Join(parts, ","), ",")
}

// contentsFit reports whether two items have something in common, and differ only where one of them may leave a value out.
func contentsFit(a, b *entry) bool {
	shared, explained := a.sketch().within(b.sketch(), b.partial)
	if !shared || !explained {
		return false
	}
	_, explained = b.sketch().within(a.sketch(), a.partial)
	return explained
}

// within reports whether other has some of these leaves, and a reason to lack each of the rest.
func (s *sketch) within(other *sketch, partial bool) (shared, explained bool) {
	for _, l := range s.leaves {
		first, taken := slices.BinarySearchFunc(other.leaves, l.place, func(o leaf, place string) int { return cmp.Compare(o.place, place) })
		_, found := slices.BinarySearchFunc(other.leaves[first:], l, func(o, l leaf) int {
			return cmp.Or(cmp.Compare(o.place, l.place), cmp.Compare(o.text, l.text))
		})
		switch mayLack := partial || l.optional; {
		case found:
			shared = true
		case slices.ContainsFunc(other.unknowns, func(place string) bool { return strings.HasPrefix(l.place, place) }):
		case mayLack && (!taken || l.inSet):
		default:
			return shared, false
		}
	}
	return shared, true
}
