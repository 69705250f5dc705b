package repair

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// scope is what the rules say of one place, for telling items apart.
type scope struct {
	*call
	path  cty.Path
	reach *reach
	trail walk.Trail
	// here are the verbs that name this very place. speller and unreturned hold from where they are named downwards.
	here       []*rules.Verb
	speller    speller
	unreturned []*rules.Verb
	// format is that of a document here, or in the items here.
	format document.Format
}

func (c *call) scopeAt(path cty.Path) scope {
	if c.identifying == nil {
		c.identifying = reaches(c.verbs(rules.Items, rules.Ignore, rules.Unreturned, rules.Computed, rules.Equivalent, rules.Document), false)
	}
	s := scope{call: c, speller: speller{judge: c.Judge}, reach: cmp.Or(c.identifying[value.TopLevel(path)], &reach{})}
	s.trail = walk.Start(s.reach.patterns...)
	for _, next := range path {
		s = s.into(next)
	}
	return s
}

func (s scope) into(next cty.PathStep) scope {
	s.path, s.trail = append(slices.Clip(s.path), next), s.trail.Follow(next)
	s.here = s.reach.at(s.trail)
	if format := formatOf(s.here); format != "" || !value.IsItemStep(next) {
		s.format = format
	}
	for _, verb := range s.here {
		switch {
		case verb.Name == rules.Equivalent:
			s.speller = s.speller.with(verb)
		case verb.Name == rules.Unreturned && verb.Where == nil:
			s.unreturned = append(slices.Clip(s.unreturned), verb)
		}
	}
	return s
}

func (s scope) item(index int) scope {
	return s.into(cty.IndexStep{Key: cty.NumberIntVal(int64(index))})
}

// key steps into a map or an object.
func (s scope) key(holder, key cty.Value) scope {
	if holder.Type().IsMapType() {
		return s.into(cty.IndexStep{Key: key})
	}
	return s.into(cty.GetAttrStep{Name: key.AsString()})
}

// opened returns the document that a string here holds, and any other value as it is.
func (s scope) opened(v cty.Value) (scope, cty.Value) {
	if s.format == "" || !isText(v) {
		return s, v
	}
	opened := s.parse(s.format, v).Document
	if opened == nil || !opened.IsContainer() {
		return s, v
	}
	s.format = ""
	return s, opened.Value()
}

// leftOut reports whether one item can differ here from one role to the next.
func (s scope) leftOut() bool {
	field, exact := s.Schema.At(s.path)
	return exact && field.WriteOnly || slices.ContainsFunc(s.here, func(verb *rules.Verb) bool {
		return verb.Where == nil && (verb.Name == rules.Ignore || verb.Name == rules.Unreturned || verb.Name == rules.Computed)
	})
}

func (s scope) isMask(v cty.Value) bool {
	return slices.ContainsFunc(s.unreturned, func(verb *rules.Verb) bool { return isMask(verb, v) })
}

func (s scope) isUnordered(items cty.Value) bool {
	return value.IsSet(items) || s.speller.has(value.Order)
}

// selects reports whether a where that is for this list takes an item.
func (s scope) selects(item cty.Value) bool {
	return slices.ContainsFunc(s.here, func(verb *rules.Verb) bool { return s.whereHolds(verb, item) })
}

// sketch is an item without what rules leave out, what only the provider sets, nulls and zero values.
type sketch struct {
	// text is the same for items that match exactly.
	text   string
	leaves []leaf
	// unknowns are places.
	unknowns []string
}

// leaf is a primitive in its canonical spelling. Its place starts at the item.
type leaf struct {
	place, text string
	// optional says that the same item may lack it in another role. inSet says that other leaves can have its place.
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
		field, exact := at.Schema.At(inner.path)
		computed := exact && field.Computed
		if inner.leftOut() || computed && !field.Optional && at.configurable() {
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
	field, _ := s.Schema.At(s.path)
	return field == nil || field.Block || field.Optional || field.Required
}

func (s *sketch) addItems(at scope, l leaf, v cty.Value) string {
	unordered := at.isUnordered(v)
	var parts []string
	for i, item := range v.AsValueSlice() {
		if at.selects(item) {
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

// contentsFit reports whether two items have something in common, and differ only where one cannot be expected to say.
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
		switch {
		case found:
			shared = true
		case slices.ContainsFunc(other.unknowns, func(place string) bool { return strings.HasPrefix(l.place, place) }):
		case (partial || l.optional) && (!taken || l.inSet):
		default:
			return shared, false
		}
	}
	return shared, true
}
