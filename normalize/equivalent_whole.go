package normalize

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Whole names the Setting under which a form sees the whole value at a path, and not each primitive in it.
const Whole = "whole"

func (v *Verb) seesWhole() bool { return v.Settings[Whole].Flag }

// wholes returns the verbs whose form sees a whole value. They are in order of their text, so that the order of rules cannot matter.
func wholes(verbs []*Verb) []*Verb {
	seeing := those(verbs, (*Verb).seesWhole)
	slices.SortStableFunc(seeing, func(a, b *Verb) int { return strings.Compare(a.Form.Text, b.Form.Text) })
	return seeing
}

// keepWholes gives a value the model's spelling, all or nothing, where a form makes the same of both.
func keepWholes(s step) edited {
	done := unedited(s.state)
	for _, verb := range wholes(s.verbs) {
		done.add(s.respellAt(done.Object, verb, func(site walk.Site) walk.Change {
			formed := s.wholeForm(verb, site.Value)
			if formed.IsNull() || !value.Same(formed, s.wholeForm(verb, site.Model())) {
				return walk.Change{}
			}
			return s.respelling.setter(verb)(site, site.Model())
		}))
	}
	return done
}

// wholeForm returns null for null, for a value that holds an unknown, and where the form fails.
func (r *Resource) wholeForm(verb *Verb, v cty.Value) cty.Value {
	if v.IsNull() || !v.IsWhollyKnown() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return r.judge.Form(verb.Form, v)
}

// asWhole returns one string for all the spellings of a value that a form sees whole, and any other value as it is.
// An item is then the same item whichever spelling it holds.
func (s scope) asWhole(v cty.Value) cty.Value {
	for _, verb := range wholes(s.here) {
		if formed := s.wholeForm(verb, v); !formed.IsNull() {
			return cty.StringVal(formed.GoString())
		}
	}
	return v
}
