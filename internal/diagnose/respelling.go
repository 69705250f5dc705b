package diagnose

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// Respelling recognises two sides that mean the same.
func (r Drafter) Respelling(d Difference) (Remedy, bool) {
	path := r.rulePath(d.Path)
	equivalent := func(kind value.Spelling, what string) (Remedy, bool) {
		return Remedy{What: what, Drafts: []Draft{{Verb: normalize.Equivalent, Spelling: kind, Path: path}}}, true
	}
	// An empty block or a false can switch something on or off, so one that the user wrote may be a lost write.
	unlessWritten := func(found Remedy, ok bool) (Remedy, bool) {
		if d.Written && d.Config.IsKnown() {
			found.Advice = fmt.Sprintf("You configured %s, and the server may not have taken it. If the two mean the same there, add: %s",
				value.PathName(path), Hint(found.Drafts))
		}
		return found, ok
	}
	switch zeros := value.OnlyZeros(d.Before) && value.OnlyZeros(d.After); {
	case !d.Before.IsKnown() || !d.After.IsKnown():
		return Remedy{}, false
	case zeros && r.isBlock(d.Path) && value.BlockCount(d.Before) != value.BlockCount(d.After):
		return unlessWritten(Remedy{What: r.describe(d) + ", and the blocks are empty", Drafts: []Draft{{Verb: normalize.EmptyBlocks, Path: path}}}, true)
	case value.IsOmitted(d.Before) && value.IsOmitted(d.After):
		return equivalent(value.Omitted, "differs only in null against empty")
	case IsEmpty(d.Before) && IsEmpty(d.After):
		return equivalent(value.Empty, "differs only in null against empty")
	case zeros && !value.IsSequence(d.Before) && !value.IsSequence(d.After):
		return unlessWritten(equivalent(value.Zero, "differs only in null against 0 or false"))
	case d.Moved:
		return equivalent(value.Order, "has the same items in another order")
	}
	switch kind := r.textKind(d.Before, d.After); {
	case kind == "":
		return Remedy{}, false
	case kind == value.Trim:
		return equivalent(kind, "differs only in space at its ends")
	case kind.Folds():
		return equivalent(kind, "differs only in "+string(kind))
	default:
		return equivalent(kind, "is the same "+string(kind.Label())+" in another spelling")
	}
}

// textKind returns the narrowest kind that reads text and makes two values the same, or "".
func (t Type) textKind(a, b cty.Value) value.Spelling {
	var judge normalize.Judge = normalize.Values{}
	if t.Judge != nil {
		judge = t.Judge
	}
	kinds := kindsForTexts()
	if IsDocument(a) && IsDocument(b) {
		kinds = kindsForDocuments()
	}
	for _, kind := range kinds {
		canonical := func(primitive cty.Value) string { return judge.Canonical([]value.Spelling{kind}, primitive) }
		if spelled(a, canonical) == spelled(b, canonical) {
			return kind
		}
	}
	return ""
}

var (
	kindsForTexts     = sync.OnceValue(func() []value.Spelling { return textKinds(false) })
	kindsForDocuments = sync.OnceValue(func() []value.Spelling { return textKinds(true) })
)

// textKinds returns the kinds that read text, the narrowest first. A kind that parses, such as duration, is narrower than
// a kind that rewrites any text, such as case. json and yaml come first for documents, and last for other texts.
func textKinds(forDocuments bool) []value.Spelling {
	var kinds []value.Spelling
	for _, together := range value.TextSpellings() {
		if len(together) == 1 {
			kinds = append(kinds, together[0])
		}
	}
	width := func(kind value.Spelling) int {
		layout := kind.IsLayout()
		return slices.Index([]bool{layout && forDocuments, !layout && !kind.Folds() && kind.Unit() == "", !layout && !kind.Folds(), !layout, true}, true)
	}
	slices.SortStableFunc(kinds, func(a, b value.Spelling) int { return width(a) - width(b) })
	return kinds
}

// spelled writes a value out, with each primitive as spell has it and a set's items in order.
func spelled(v cty.Value, spell func(primitive cty.Value) string) string {
	switch {
	case !v.IsKnown():
		return "?"
	case v.IsNull():
		return "null"
	case !value.IsContainer(v):
		return strconv.Quote(spell(v))
	}
	var parts []string
	for key, child := range v.Elements() {
		parts = append(parts, spelled(child, spell))
		if value.IsKeyed(v) {
			parts[len(parts)-1] += strconv.Quote(key.AsString())
		}
	}
	if v.Type().IsSetType() {
		slices.Sort(parts)
	}
	return "[" + strings.Join(parts, ",") + "]"
}
