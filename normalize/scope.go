package normalize

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// scope is what the verbs say of one place.
type scope struct {
	*Resource
	path  cty.Path
	reach *reach
	trail walk.Trail
	// here are the verbs that name this very place. speller and unreturned hold from where they are named downwards.
	here       []*Verb
	speller    speller
	unreturned []*Verb
	// format is that of a document here, or in the items here.
	format document.Format
}

func (r *Resource) scopeAt(path cty.Path) scope {
	if r.identifying == nil {
		r.identifying = reaches(r.Verbs(Items, Ignore, Unreturned, Computed, Equivalent, Document), false)
	}
	s := scope{Resource: r, speller: speller{judge: r.judge}, reach: cmp.Or(r.identifying[value.TopLevel(path)], &reach{})}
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
		case verb.Name == Equivalent && !verb.seesWhole():
			s.speller = s.speller.with(verb)
		case verb.Name == Unreturned && verb.Where == nil:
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

// leftOut reports whether one item can differ here from one view to the next.
func (s scope) leftOut() bool {
	if field := s.fieldAt(s.path); field != nil && field.WriteOnly {
		return true
	}
	return slices.ContainsFunc(s.here, func(verb *Verb) bool {
		return !verb.hasWhere() && slices.Contains([]Name{Ignore, Unreturned, Computed}, verb.Name)
	})
}

func (s scope) isMask(v cty.Value) bool {
	return slices.ContainsFunc(s.unreturned, func(verb *Verb) bool { return verb.isMask(v) })
}

func (s scope) isUnordered(items cty.Value) bool {
	return value.IsSet(items) || s.speller.has(value.Order)
}

// selectsItem reports whether a where that is for this list takes an item.
func (s scope) selectsItem(item cty.Value) bool {
	return slices.ContainsFunc(s.here, func(verb *Verb) bool { return s.selects(verb, item) })
}

// isIgnored reports whether an ignore names the whole value here.
func (s scope) isIgnored() bool {
	return slices.ContainsFunc(s.here, func(verb *Verb) bool { return verb.Name == Ignore && verb.Where == nil })
}

// ignoresItem reports whether the where of an ignore takes an item of the list here.
func (s scope) ignoresItem(item cty.Value) bool {
	return slices.ContainsFunc(s.here, func(verb *Verb) bool { return verb.Name == Ignore && s.selects(verb, item) })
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
