package value

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"
)

// Spelling is a kind of difference that means nothing: the label of an equivalent block.
type Spelling string

// The kinds that other code names.
const (
	Address    Spelling = "address"
	Case       Spelling = "case"
	Custom     Spelling = "custom"
	Duration   Spelling = "duration"
	Empty      Spelling = "empty"
	JSON       Spelling = "json"
	Omitted    Spelling = "omitted"
	Order      Spelling = "order"
	Quantity   Spelling = "quantity"
	Trim       Spelling = "trim"
	Whitespace Spelling = "whitespace"
	YAML       Spelling = "yaml"
	Zero       Spelling = "zero"
)

// spelling is all that is known of a kind. One that has no fold, parse or layout goes by a value's shape.
type spelling struct {
	name Spelling
	// fold rewrites any text. parse gives one text for all that mean the same, and fails for a text of another syntax.
	fold  func(text string) string
	parse func(text string) (string, bool)
	// numbers says that parse reads a number too.
	numbers bool
	// layout says that the kind is that of a document, whose spellings differ only in how they are laid out.
	layout bool
	// shapes says which types a kind that goes by shape is for.
	shapes func(cty.Type) bool
}

// spellings is the one list of kinds: rules, repairs and traces all go by it.
var spellings = sync.OnceValue(func() []spelling {
	return []spelling{
		{name: Empty, shapes: canBeEmpty},
		{name: Omitted, shapes: canBeEmpty},
		{name: Zero, shapes: func(cty.Type) bool { return true }},
		{name: Case, fold: func(text string) string { return strings.ToLower(strings.ToUpper(text)) }},
		{name: Trim, fold: strings.TrimSpace},
		{name: Whitespace, fold: func(text string) string { return strings.Join(strings.Fields(text), " ") }},
		{name: JSON, layout: true},
		{name: YAML, layout: true},
		{name: Order, shapes: func(ty cty.Type) bool { return ty.IsListType() || ty.IsTupleType() }},
		{name: Duration, parse: canonicalDuration},
		{name: Quantity, parse: canonicalQuantity, numbers: true},
		{name: "timestamp", parse: canonicalTimestamp},
		{name: Address, parse: canonicalAddress},
		// A rule brings its own form.
		{name: Custom, shapes: cty.Type.IsPrimitiveType},
	}
})

func (s Spelling) entry() spelling {
	if unit := s.Unit(); unit != "" {
		return spelling{name: s, numbers: true, parse: func(text string) (string, bool) { return canonicalDurationIn(unit, text) }}
	}
	for _, entry := range spellings() {
		if entry.name == s {
			return entry
		}
	}
	return spelling{}
}

// DurationIn returns the kind of duration in which a bare number has a unit.
func DurationIn(unit string) Spelling { return Duration + "/" + Spelling(unit) }

// Units lists those that a duration can have.
func Units() []string { return []string{"ns", "us", "ms", "s", "m", "h"} }

// Label returns the kind as a block's label has it, without its unit.
func (s Spelling) Label() Spelling {
	label, _, _ := strings.Cut(string(s), "/")
	return Spelling(label)
}

// Unit is empty but for a kind from DurationIn.
func (s Spelling) Unit() string {
	_, unit, _ := strings.Cut(string(s), "/")
	return unit
}

// Spellings lists the kinds.
func Spellings() []Spelling {
	var names []Spelling
	for _, entry := range spellings() {
		names = append(names, entry.name)
	}
	return names
}

// ReadsText reports whether the kind needs a value's content, which a masked trace lacks, and not just its shape.
func (s Spelling) ReadsText() bool {
	entry := s.entry()
	return entry.fold != nil || entry.parse != nil || entry.layout
}

// IsLayout reports whether the kind is the layout of a document.
func (s Spelling) IsLayout() bool { return s.entry().layout }

// Folds reports whether the kind rewrites any text, and so has no syntax.
func (s Spelling) Folds() bool { return s.entry().fold != nil }

// ReadsNumbers reports whether the kind can find a number and a string the same.
func (s Spelling) ReadsNumbers() bool { return s.entry().numbers }

// TextSpellings returns, sorted, each kind that reads text by itself, and last the kinds that fold any text together.
// Of the units it has seconds, the one that APIs use.
func TextSpellings() [][]Spelling {
	var alone [][]Spelling
	for _, kind := range slices.Sorted(slices.Values(append(Spellings(), DurationIn("s")))) {
		if kind.ReadsText() {
			alone = append(alone, []Spelling{kind})
		}
	}
	return append(alone, []Spelling{Case, Trim}, []Spelling{Case, Whitespace})
}

// ForText returns, sorted, those of the kinds that matter to Canonical. Beside whitespace, trim adds nothing.
func ForText(kinds []Spelling) []Spelling {
	return slices.DeleteFunc(slices.Sorted(slices.Values(kinds)), func(kind Spelling) bool {
		return !kind.ReadsText() || kind == Trim && slices.Contains(kinds, Whitespace)
	})
}

// AppliesTo reports whether values of ty can differ by this kind.
func (s Spelling) AppliesTo(ty cty.Type) bool {
	if shapes := s.entry().shapes; shapes != nil {
		return shapes(ty)
	}
	return ty == cty.String
}

// Canonical returns one text for all the spellings of a primitive that the kinds make equivalent, in whichever order they
// come. A text that no kind can parse stays as it is, and so equals only itself. In a document, the kinds that fold
// reach only the strings that are its values. The primitive is neither null nor unknown.
func Canonical(kinds []Spelling, primitive cty.Value) string {
	var text, mark string
	switch primitive.Type() {
	case cty.String:
		text, mark = primitive.AsString(), "text "
	case cty.Number:
		text, mark = numberText(primitive), "number "
	default:
		return strconv.FormatBool(primitive.True())
	}
	kinds = ForText(kinds)
	fold := folding(kinds)
	for _, kind := range kinds {
		if kind.IsLayout() && primitive.Type() == cty.String {
			if digest, ok := canonicalDocument(kind, text, fold); ok {
				return "document " + digest
			}
		}
	}
	// Space can spoil a syntax, and case can be part of one, as in 1m and 1M.
	for _, kind := range kinds {
		if kind == Trim || kind == Whitespace {
			text = kind.entry().fold(text)
		}
	}
	for _, kind := range kinds {
		entry := kind.entry()
		if entry.parse == nil || !entry.numbers && primitive.Type() != cty.String {
			continue
		}
		if parsed, ok := entry.parse(text); ok {
			return string(kind.Label()) + " " + parsed
		}
	}
	if fold != nil {
		text = fold(text)
	}
	return mark + text
}

// folding returns the folds of the kinds as one, or nil if they have none.
func folding(kinds []Spelling) func(string) string {
	if !slices.ContainsFunc(kinds, Spelling.Folds) {
		return nil
	}
	return func(text string) string {
		for _, kind := range kinds {
			if fold := kind.entry().fold; fold != nil {
				text = fold(text)
			}
		}
		return text
	}
}

func canBeEmpty(ty cty.Type) bool { return ty != cty.Number && ty != cty.Bool }
