package diagnose

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// Draft is one verb at one path.
type Draft struct {
	Verb rules.Name
	// path has no items.
	path     cty.Path
	Spelling value.Spelling
	onChange bool
	Key      *string
	where    string
}

func (d Draft) Header() string {
	if d.Verb == rules.Equivalent {
		return fmt.Sprintf("%s %q", d.Verb, d.Spelling)
	}
	return string(d.Verb)
}

// covers reports whether d makes other needless.
func (d Draft) covers(other Draft) bool {
	if d.Verb != other.Verb || d.Spelling != other.Spelling || other.onChange && !d.onChange ||
		len(d.path) > len(other.path) || !Related(d.path, other.path) {
		return false
	}
	if d.Key == nil && d.where == "" {
		return true
	}
	return len(d.path) == len(other.path) && d.where == other.where && (d.Key == nil || other.Key != nil && *d.Key == *other.Key)
}

// with adds a draft unless one of the others covers it, and drops those that it covers.
func with(drafts []Draft, d Draft) []Draft {
	if slices.ContainsFunc(drafts, func(other Draft) bool { return other.covers(d) }) {
		return drafts
	}
	return append(slices.DeleteFunc(slices.Clone(drafts), d.covers), d)
}

// Addition is what to add to the rules for one resource type.
type Addition struct {
	Presets []string
	Drafts  []Draft
}

func (a Addition) Empty() bool { return len(a.Presets)+len(a.Drafts) == 0 }

func (a Addition) Plus(other Addition) Addition {
	a.Presets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Presets, other.Presets))))
	for _, d := range other.Drafts {
		a.Drafts = with(a.Drafts, d)
	}
	return a
}

func (d Draft) IsIn(verb *rules.Verb) bool {
	narrowed := verb.HasKeys() && (d.Key == nil || !verb.AcceptsKey(*d.Key)) || verb.Where != nil && verb.Where.Text != d.where
	return verb.Name == d.Verb && verb.Spelling == d.Spelling && (verb.OnChange || !d.onChange) && !narrowed &&
		slices.ContainsFunc(verb.Paths, func(path rules.Path) bool { return path.Covers(d.path) })
}
