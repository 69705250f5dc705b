package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// isIgnored reports whether an ignore names the whole value here.
func (s scope) isIgnored() bool {
	return slices.ContainsFunc(s.here, func(verb *rules.Verb) bool { return verb.Name == rules.Ignore && verb.Where == nil })
}

// ignoresItem reports whether the where of an ignore takes an item of the list here.
func (s scope) ignoresItem(item cty.Value) bool {
	return slices.ContainsFunc(s.here, func(verb *rules.Verb) bool { return verb.Name == rules.Ignore && s.whereHolds(verb, item) })
}

// contents says whether v holds something that an ignore names, and something that none does.
func (s scope) contents(v cty.Value) (ignored, other bool) {
	s, v = s.opened(v)
	switch {
	case v.IsNull():
		return false, false
	case s.isIgnored():
		return true, false
	case !value.IsContainer(v):
		return false, true
	}
	index := 0
	for key, child := range v.Elements() {
		inIgnored, inOther := true, false
		if value.IsKeyed(v) {
			inIgnored, inOther = s.key(v, key).contents(child)
		} else if !s.ignoresItem(child) {
			inIgnored, _ = s.item(index).contents(child)
			inOther = true
		}
		ignored, other, index = ignored || inIgnored, other || inOther, index+1
	}
	return ignored, other
}

func (s scope) holdsIgnored(v cty.Value) bool {
	ignored, _ := s.contents(v)
	return ignored
}
