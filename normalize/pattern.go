// Package normalize names places in cty values with path patterns, and edits values at those places.
// Nothing here changes its arguments.
//
// A pattern is written as Terraform prints a path, with wildcards:
//
//	a.b[0].c        names and a list index; a leading dot is allowed
//	a["x/y"]        a name in quotes
//	labels.app.io   neighbouring names may join into one key, here "app.io"
//	metadata.name   a name looks through lists and sets, so this covers metadata[0].name
//	a[*], a.*       every item or key
//	**.name         any depth
package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Pattern names places in a value. The zero Pattern names none.
type Pattern struct {
	pattern walk.Pattern
}

// Parse reads a pattern of at most 60 steps.
func Parse(text string) (Pattern, error) {
	pattern, err := walk.Parse(text)
	return Pattern{pattern}, err
}

// Format writes path so that Parse reads it back, and so that it can stand unquoted in an HCL list.
// A step that is neither a name nor an index, such as an item of a set, is written [*]. So is a marked key.
func Format(path cty.Path) string { return value.PathName(path) }

// String returns the text that the pattern was parsed from.
func (p Pattern) String() string { return p.pattern.String() }

// HasWildcard reports whether the pattern holds * or **.
func (p Pattern) HasWildcard() bool { return p.pattern.HasWildcard() }

// Keys returns the pattern for the accepted keys of the maps and objects that p names.
func (p Pattern) Keys(accepts func(key string) bool) Pattern {
	return Pattern{p.pattern.Keys(accepts, "")}
}

// Covers reports whether path is at or below a place that the pattern names.
func (p Pattern) Covers(path cty.Path) bool { return p.pattern.Covers(path) }

// Reach says where a pattern can lead in the values of a type.
type Reach struct {
	// Ends are the places that the pattern can name.
	Ends []End
	// Stuck is the furthest name in the pattern that an object lacked, and Known are the names that were there instead.
	Stuck string
	Known []string
}

// End is a place in a type. A step that stands for every key or item has an unknown key.
// Where the pattern goes on inside a dynamically typed value, the End is that value.
type End struct {
	Path cty.Path
	Type cty.Type
}

// Reach follows the pattern through ty.
func (p Pattern) Reach(ty cty.Type) Reach {
	found := p.pattern.Reach(ty)
	reach := Reach{Stuck: found.Stuck, Known: found.Known}
	for _, end := range found.Ends {
		reach.Ends = append(reach.Ends, End{end.Path, end.Type})
	}
	return reach
}
