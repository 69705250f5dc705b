package diagnose

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// Draft is one verb at one path.
type Draft struct {
	Verb rules.Name
	// Path has no items.
	Path     cty.Path
	Spelling value.Spelling
	Format   document.Format
	OnChange bool
	Key      *string
	Owner    rules.Owner
	// From is the attribute that configures what an ignore names, and ItemKey the key of items.
	From, ItemKey string
	// Where and When are conditions as text. When is the rule's.
	Where, When string
}

// Header is the start of the verb's block.
func (d Draft) Header() string {
	if label := string(d.Spelling.Label()) + string(d.Format); label != "" {
		return fmt.Sprintf("%s %q", d.Verb, label)
	}
	return string(d.Verb)
}

// Place is the path, with the key if the draft has one.
func (d Draft) Place() cty.Path {
	if d.Key == nil {
		return d.Path
	}
	return d.Path.IndexString(*d.Key)
}

func (d Draft) kind() schema.Kind {
	if d.Verb == rules.Align {
		return schema.Data
	}
	return schema.Resource
}

// covers reports whether d makes other needless.
func (d Draft) covers(other Draft) bool {
	if d.When != other.When || d.Verb != other.Verb || d.Spelling != other.Spelling || other.OnChange && !d.OnChange || other.Owner != "" && d.Owner == "" ||
		len(d.Path) > len(other.Path) || !Related(d.Path, other.Path) {
		return false
	}
	if d.Key == nil && d.Where == "" && d.Spelling != value.Omitted && !d.Verb.Declares() {
		return true
	}
	return len(d.Path) == len(other.Path) && d.Where == other.Where && (d.Key == nil || other.Key != nil && *d.Key == *other.Key)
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

// Empty reports whether there is nothing to add.
func (a Addition) Empty() bool { return len(a.Presets)+len(a.Drafts) == 0 }

// Plus leaves out the drafts that others cover.
func (a Addition) Plus(other Addition) Addition {
	a.Presets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.Presets, other.Presets))))
	for _, d := range other.Drafts {
		a.Drafts = with(a.Drafts, d)
	}
	return a
}

// IsLike reports whether a verb is the draft's, with its kind of spelling or one that includes it.
func (d Draft) IsLike(verb *rules.Verb) bool {
	includes := func(widening ...value.Spelling) bool {
		own := slices.Index(widening, d.Spelling)
		return own >= 0 && slices.Index(widening, verb.Spelling) > own
	}
	return verb.Name == d.Verb && (verb.Spelling == d.Spelling || includes(value.Omitted, value.Empty, value.Zero) || includes(value.Trim, value.Whitespace))
}

// IsIn reports whether a verb does all that the draft would. Any owner that the verb states will do.
func (d Draft) IsIn(verb *rules.Verb) bool {
	narrowed := verb.Spelling == value.Omitted && !slices.ContainsFunc(verb.Paths, func(path rules.Path) bool { return path.Names(d.Path) }) ||
		verb.HasKeys() && (d.Key == nil || !verb.AcceptsKey(*d.Key)) || verb.Where != nil && verb.Where.Text != d.Where
	answers := d.Owner == "" || verb.Owner != "" || verb.EvenIfConfigured
	return d.IsLike(verb) && (verb.OnChange || !d.OnChange) && !narrowed && answers &&
		(len(d.Path) == 0 || slices.ContainsFunc(verb.Paths, func(path rules.Path) bool { return path.Covers(d.Path) }))
}

// Headers names the verbs of the drafts, in order and each once.
func (a Addition) Headers() []string {
	var names []string
	for _, d := range a.Drafts {
		names = append(names, d.Header())
	}
	slices.Sort(names)
	return slices.Compact(names)
}
