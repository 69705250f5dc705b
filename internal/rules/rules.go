// Package rules reads a rules file and checks it against a provider's schema. HCL types stay inside it.
package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Rule is a resource or data block.
type Rule struct {
	Kind  schema.Kind
	Types Glob
	// Origin is where the block starts, as FILE:LINE.
	Origin string
	Reason string
	// When is nil when the rule is for every resource of its types.
	When *Condition
	// ID, if not nil, gives the provider's id for the object.
	ID    *Condition
	Verbs []*Verb
	// Source is the label of the provider block that has the rule or uses its preset.
	Source string
	// BuiltIn marks one of the Facts, which nobody wrote in their rules.
	BuiltIn bool

	versions version.Constraints
	label    hcl.Range
}

// Name is the name of a verb's block.
type Name string

// The verbs.
const (
	Align       Name = "align"
	Computed    Name = "computed"
	Document    Name = "document"
	EmptyBlocks Name = "empty_blocks"
	Equivalent  Name = "equivalent"
	Ignore      Name = "ignore"
	Items       Name = "items"
	OnPlanError Name = "on_plan_error"
	Postpone    Name = "postpone"
	ReadBack    Name = "read_back"
	Stable      Name = "stable"
	TypedNulls  Name = "typed_nulls"
	Unreturned  Name = "unreturned"
)

// The blocks that only Facts have.
const (
	// Mirror says where the user configures an attribute.
	Mirror Name = "mirror"
	// Merged names an attribute in whose maps and objects the server keeps what a write leaves out, and the lists there
	// in which it does so too. Atomic names the maps and objects there in which it does not.
	Merged Name = "merged"
	Atomic Name = "atomic"
	// Part names the map of a resource that is only some keys of an object, and whose delete clears those keys.
	Part Name = "part"
	// Moved names an object with two maps, where the server moves the keys of the written one into the stored one.
	Moved Name = "moved"
)

// Declares reports whether the block is there to tell the other verbs something, and so need never fire.
func (n Name) Declares() bool {
	return slices.Contains([]Name{Items, Document, Mirror, Merged, Atomic, Moved, Part}, n)
}

// Owner is an ignore's word on whose a matching value is when state holds it and the configuration does not.
type Owner string

// The owners. The zero Owner is a block that does not say.
const (
	// Others claims that the user never sets a matching value.
	Others Owner = "others"
	// Shared claims that the user sets some matching values, so one that leaves the configuration was removed.
	Shared Owner = "shared"
)

// Verb is one claim. Only the settings of its own Name are filled in.
type Verb struct {
	Name Name
	// Origin is where the block starts, as FILE:LINE.
	Origin string
	// Paths holds replace_on for on_plan_error and postpone.
	Paths []Path

	// computed
	OnChange bool
	From     string

	// equivalent
	Spelling value.Spelling
	Form     *Condition

	// document
	Format document.Format

	// stable
	EvenIfKnown bool

	// ignore; unreturned has Where too
	Keys     []Glob
	KeyRegex []*regexp.Regexp
	Where    *Condition
	// Resend is nil where the rule does not say.
	Resend *bool
	// NeverResend leaves out of a write even the foreign values that its plan keeps.
	NeverResend bool
	// ConfiguredIn is from, for ignore and mirror.
	ConfiguredIn     string
	EvenIfConfigured bool
	Owner            Owner

	// moved
	Written, Stored string

	// items
	Key []KeyPart

	// unreturned; cty.NilVal without one
	Mask cty.Value

	// on_plan_error and postpone
	Message Glob
	Postponement

	block, from hcl.Range
}

// Path is one entry of a verb's paths.
type Path struct {
	walk.Pattern
	// Attributes are the top-level attributes that the path can reach. Set.For fills them in.
	Attributes []string

	source hcl.Range
}

// Visit shows each value that the path names in root, an object with at least the path's Attributes.
func (p Path) Visit(root cty.Value, visit func(cty.Value)) {
	walk.Edit(walk.Site{Declared: root.Type(), Value: root}, walk.Editor{At: func(site walk.Site, _ walk.Stop) walk.Change {
		visit(site.Value)
		return walk.Change{}
	}}, p.Pattern)
}

// Places returns the pattern for what the verb names at one of its paths: with keys those, and not the map that has them.
func (v *Verb) Places(path Path) walk.Pattern {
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

// CanHideAnEdit reports whether the verb takes for the same two spellings that a user may mean differently.
func (v *Verb) CanHideAnEdit() bool {
	meaningless := []value.Spelling{value.Quantity, value.Duration, "timestamp", value.Empty, value.Omitted}
	return v.Name == Document || v.Name == Equivalent && !slices.Contains(meaningless, v.Spelling.Label())
}

// HasKeys reports whether an ignore is narrowed to some keys.
func (v *Verb) HasKeys() bool { return len(v.Keys)+len(v.KeyRegex) > 0 }

// AcceptsKey reports whether keys or key_regex name key.
func (v *Verb) AcceptsKey(key string) bool {
	return slices.ContainsFunc(v.Keys, func(g Glob) bool { return g.Matches(key) }) ||
		slices.ContainsFunc(v.KeyRegex, func(r *regexp.Regexp) bool { return r.MatchString(key) })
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
