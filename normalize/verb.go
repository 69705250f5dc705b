package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Name is the name of a verb's block.
type Name string

// Layer says who wrote a verb. Where two verbs disagree, the lower layer wins.
type Layer int

// The layers.
const (
	UsersRule Layer = iota
	Preset
	Fact
)

// Verb is one claim about a provider. Only the fields of its own kind are filled in.
type Verb struct {
	Name Name
	// Origin is where the block starts, as FILE:LINE.
	Origin string
	Layer  Layer
	// Paths holds replace_on for on_plan_error and postpone.
	Paths []Path
	// Keys and KeyRegex narrow the paths to some keys of a map. Where narrows them to some items of a list.
	Keys     []Glob
	KeyRegex []*regexp.Regexp
	Where    *Condition
	// From names the top-level attribute in which the user configures what is at the paths.
	From string
	// Settings holds the other arguments that the verb's Kind lists, by name.
	Settings map[string]Setting

	Ignoring
	// Spelling and Form are for equivalent, Format is for document, and Key is for items.
	Spelling value.Spelling
	Form     *Condition
	Format   document.Format
	Key      [][]string
	// Message and On are for on_plan_error and postpone.
	Message Glob
	On      Trigger

	unbound *Verb
}

// Path is one entry of a verb's paths.
type Path struct {
	walk.Pattern
	// Attributes are the top-level attributes that the path can reach. Bind fills them in.
	Attributes []string
}

// ParsePath reads a path as a rule has it, such as metadata.labels or spec.**.ports[*].
func ParsePath(text string) (Path, error) {
	pattern, err := walk.Parse(text)
	return Path{Pattern: pattern}, err
}

// Visit shows each value that the path names in root, an object with at least the path's Attributes.
func (p Path) Visit(root cty.Value, visit func(cty.Value)) {
	walk.Edit(walk.Site{Declared: root.Type(), Value: root}, walk.Editor{At: func(site walk.Site, _ walk.Stop) walk.Change {
		visit(site.Value)
		return walk.Change{}
	}}, p.Pattern)
}

// places returns the pattern for what the verb names at one of its paths. Under keys, that is the keys and not their map.
func (v *Verb) places(path Path) walk.Pattern {
	if !v.HasKeys() {
		return path.Pattern
	}
	var heads []string
	for _, key := range v.Keys {
		head, _, _ := strings.Cut(string(key), "*")
		heads = append(heads, head)
	}
	if len(v.KeyRegex) > 0 {
		heads = []string{""}
	}
	return path.Keys(v.AcceptsKey, heads...)
}

// HasKeys reports whether the verb is narrowed to some keys.
func (v *Verb) HasKeys() bool { return len(v.Keys)+len(v.KeyRegex) > 0 }

func (v *Verb) hasWhere() bool { return v.Where != nil }

// AcceptsKey reports whether keys or key_regex name key.
func (v *Verb) AcceptsKey(key string) bool {
	return slices.ContainsFunc(v.Keys, func(g Glob) bool { return g.Matches(key) }) ||
		slices.ContainsFunc(v.KeyRegex, func(r *regexp.Regexp) bool { return r.MatchString(key) })
}

// Covers reports whether path is at or below one of the verb's paths.
func (v *Verb) Covers(path cty.Path) bool {
	return slices.ContainsFunc(v.Paths, func(p Path) bool { return p.Covers(path) })
}

func (v *Verb) names(path cty.Path) bool {
	return slices.ContainsFunc(v.Paths, func(p Path) bool { return p.Names(path) })
}

// at returns a copy of the verb with other paths.
func (v *Verb) at(paths ...Path) *Verb {
	moved := *v
	moved.Paths = paths
	return &moved
}

// attributesOf returns, in order, the top-level attributes that the verbs can reach.
func attributesOf(verbs ...*Verb) []string {
	var names []string
	for _, verb := range verbs {
		for _, path := range verb.Paths {
			names = append(names, path.Attributes...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// those returns the items that pass a test, in a new slice.
func those[Item any](items []Item, test func(Item) bool) []Item {
	return slices.DeleteFunc(slices.Clone(items), func(item Item) bool { return !test(item) })
}

// Glob is a pattern for a whole text, in which * stands for any characters and nothing else is special.
type Glob string

// IsLiteral reports whether the glob matches one text only.
func (g Glob) IsLiteral() bool { return !strings.Contains(string(g), "*") }

// Matches reports whether the glob fits all of text.
func (g Glob) Matches(text string) bool {
	head, pattern, wild := strings.Cut(string(g), "*")
	text, ok := strings.CutPrefix(text, head)
	if !wild || !ok {
		return ok && text == ""
	}
	for {
		var part string
		part, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(text, part)
		}
		_, text, ok = strings.Cut(text, part)
		if !ok {
			return false
		}
	}
}
