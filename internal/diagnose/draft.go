package diagnose

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// Draft is one verb at one path.
type Draft struct {
	Verb normalize.Name
	// Path has no items.
	Path     cty.Path
	Spelling value.Spelling
	Format   document.Format
	OnChange bool
	// Inputs narrow OnChange to a change of these attributes.
	Inputs []string
	Key    *string
	Owner  normalize.Owner
	// Resend is the argument of an ignore as HCL, or "" for the default.
	Resend           string
	EvenIfConfigured bool
	// From is the attribute that configures what an ignore names, and ItemKey the key of items.
	From, ItemKey string
	// Where and When are conditions as text. When belongs to the rule around the verb.
	Where, When string
	// Seen says what happened at the place, for the rule's reason.
	Seen string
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
	if d.Verb == normalize.Align {
		return schema.Data
	}
	return schema.Resource
}

// covers reports whether d makes other needless.
func (d Draft) covers(other Draft) bool {
	sameVerb := d.When == other.When && d.Verb == other.Verb && d.Spelling == other.Spelling
	lacksInput := func(name string) bool { return !slices.Contains(d.Inputs, name) }
	isNarrower := len(d.Inputs) > 0 && (len(other.Inputs) == 0 || slices.ContainsFunc(other.Inputs, lacksInput))
	claimsLess := []bool{isNarrower, other.OnChange && !d.OnChange, other.Owner != "" && d.Owner == "", other.EvenIfConfigured && !d.EvenIfConfigured}
	switch reachesBelow := d.Key == nil && d.Where == "" && d.Spelling != value.Omitted; {
	case !sameVerb || slices.Contains(claimsLess, true):
		return false
	case reachesBelow && !d.Verb.Declares():
		return len(d.Path) <= len(other.Path) && Related(d.Path, other.Path)
	}
	return len(d.Path) == len(other.Path) && d.Where == other.Where && placeKey(d.Place()) == placeKey(other.Place())
}

// Addition is what to add to the rules for one resource type.
type Addition struct {
	Presets []string
	Drafts  []Draft
}

// Empty reports whether there is nothing to add.
func (a Addition) Empty() bool { return len(a.Presets)+len(a.Drafts) == 0 }

// Plus leaves out the drafts that others cover. Its cost grows with the sum, so add many additions in one call.
func (a Addition) Plus(others ...Addition) Addition {
	presets, drafts := slices.Clone(a.Presets), slices.Clone(a.Drafts)
	for _, other := range others {
		presets, drafts = append(presets, other.Presets...), append(drafts, other.Drafts...)
	}
	byPlace := map[string][]int{}
	for i, d := range drafts {
		byPlace[placeKey(d.Place())] = append(byPlace[placeKey(d.Place())], i)
	}
	sum := Addition{Presets: slices.Compact(slices.Sorted(slices.Values(presets)))}
	for i, d := range drafts {
		// Of two equal drafts, the first stays.
		wins := func(j int) bool { return drafts[j].covers(d) && (j < i || !d.covers(drafts[j])) }
		covered := false
		for depth := range len(d.Place()) + 1 {
			covered = covered || slices.ContainsFunc(byPlace[placeKey(d.Place()[:depth])], wins)
		}
		if !covered {
			sum.Drafts = append(sum.Drafts, d)
		}
	}
	return sum
}

// IsLike reports whether a verb has the draft's name, and the draft's kind of spelling or a wider kind.
func (d Draft) IsLike(verb *normalize.Verb) bool {
	includes := func(widening ...value.Spelling) bool {
		own := slices.Index(widening, d.Spelling)
		return own >= 0 && slices.Index(widening, verb.Spelling) > own
	}
	return verb.Name == d.Verb && (verb.Spelling == d.Spelling || includes(value.Omitted, value.Empty, value.Zero) || includes(value.Trim, value.Whitespace))
}

// IsIn reports whether a verb does all that the draft would. Any owner that the verb states will do.
func (d Draft) IsIn(verb *normalize.Verb) bool {
	narrowed := verb.Spelling == value.Omitted && !slices.ContainsFunc(verb.Paths, func(path normalize.Path) bool { return path.Names(d.Path) }) ||
		verb.HasKeys() && (d.Key == nil || !verb.AcceptsKey(*d.Key)) || verb.Where != nil && verb.Where.Text != d.Where || !d.triggers(verb)
	answers := verb.EvenIfConfigured || !d.EvenIfConfigured && (d.Owner == "" || verb.Owner != "")
	return d.IsLike(verb) && (verb.OnChange() || !d.OnChange) && !narrowed && answers &&
		(len(d.Path) == 0 || slices.ContainsFunc(verb.Paths, func(path normalize.Path) bool { return path.Covers(d.Path) }))
}

// triggers reports whether a verb has no inputs, or one that the draft has too.
func (d Draft) triggers(verb *normalize.Verb) bool {
	return len(verb.Inputs()) == 0 || slices.ContainsFunc(verb.Inputs(), func(input normalize.Path) bool {
		return slices.ContainsFunc(d.Inputs, func(name string) bool { return input.Covers(cty.GetAttrPath(name)) })
	})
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
