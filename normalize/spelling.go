package normalize

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// speller is the kinds of spelling that hold at one place.
type speller struct {
	judge Judge
	kinds []value.Spelling
	// forms are in order of their text, so that the order of rules cannot matter.
	forms []*Condition
}

// with adds the kinds of equivalent verbs.
func (s speller) with(verbs ...*Verb) speller {
	for _, verb := range verbs {
		switch {
		case verb.Form != nil && !slices.ContainsFunc(s.forms, func(form *Condition) bool { return form.Text == verb.Form.Text }):
			s.forms = append(slices.Clone(s.forms), verb.Form)
			slices.SortFunc(s.forms, func(a, b *Condition) int { return strings.Compare(a.Text, b.Text) })
		case verb.Form == nil && !s.has(verb.Spelling):
			s.kinds = append(slices.Clip(s.kinds), verb.Spelling)
		}
	}
	return s
}

func (s speller) combines() bool { return len(s.kinds)+len(s.forms) > 1 }

func (s speller) has(kind value.Spelling) bool { return slices.Contains(s.kinds, kind) }

// spell returns one text for all that mean the same as primitive, and "" for what means the same as null.
func (s speller) spell(primitive cty.Value) string {
	zeroIsNull := s.has(value.Zero) || s.has(value.Empty) && primitive.Type() == cty.String
	if zeroIsNull && value.IsZero(primitive) {
		return ""
	}
	mark := "="
	for _, form := range s.forms {
		// A value that a form has no answer for must not pass for another value's answer.
		switch formed := s.judge.Form(form, primitive); {
		case formed.IsNull():
			mark += "-"
		case value.IsPrimitive(formed):
			mark, primitive = mark+"+", formed
		default:
			return mark + "*" + formed.GoString()
		}
	}
	return mark + s.judge.Canonical(s.kinds, primitive)
}
