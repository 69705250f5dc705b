package diagnose

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/normalize"
)

// Document is the string that a difference is inside of. The zero Document is none.
type Document struct {
	Path   cty.Path
	Format document.Format
}

// documentIn returns nil for null, for unknown, and for what is not a string that holds an object or an array.
func documentIn(v cty.Value) *document.Document {
	if !value.Filled(v) || v.Type() != cty.String {
		return nil
	}
	return document.Detect(v.AsString())
}

// IsDocument reports whether v is a string that holds an object or an array. Null and unknown are not.
func IsDocument(v cty.Value) bool { return documentIn(v) != nil }

// inDocument returns the differences inside two documents, unless the two are spellings of one text.
func (c Comparison) inDocument(site walk.Site, here Difference) []Difference {
	if !c.InDocuments || !here.Written || c.Fields.InSensitive(site.Path) {
		return nil
	}
	before, after := documentIn(here.Before), documentIn(here.After)
	if before == nil || after == nil || c.textKind(here.Before, here.After) != "" {
		return nil
	}
	in := Document{site.Path, document.JSON}
	if before.Format() == document.YAML || after.Format() == document.YAML {
		in.Format = document.YAML
	}
	var found []Difference
	c.InDocuments, site.Opener = false, opener{stream: before.IsStream() || after.IsStream()}
	site.InDocument(func(inner walk.Site) walk.Change {
		found = c.below(inner, false)
		return walk.Change{}
	})
	for i := range found {
		found[i].Document = in
	}
	return found
}

// opener opens documents to look, and not to edit.
type opener struct{ stream bool }

// Open implements walk.Opener.
func (o opener) Open(site walk.Site) (walk.Site, func(walk.Change) walk.Change) {
	open := func(v cty.Value) cty.Value {
		switch opened := documentIn(v); {
		case !v.IsKnown():
			return cty.DynamicVal
		case opened == nil:
			return cty.NilVal
		case o.stream:
			return opened.AsStream().Value()
		default:
			return opened.Value()
		}
	}
	site.Declared, site.Value, site.Others = cty.DynamicPseudoType, open(site.Value), slices.Clone(site.Others)
	for role, other := range site.Others {
		site.Others[role] = open(other)
	}
	return site, func(walk.Change) walk.Change { return walk.Change{} }
}

// Shown returns as much of a difference's path as a message may have. Core prints no key of a sensitive value,
// and a key inside a document may be part of a secret.
func (r Drafter) Shown(d Difference) cty.Path {
	if d.Document.Format == "" {
		return r.Fields.Showable(d.Path)
	}
	for i := len(d.Document.Path); i < len(d.Path); i++ {
		if key, isKey := value.StepKey(d.Path[i]); isKey && !r.canQuote(key) {
			return d.Path[:i]
		}
	}
	return d.Path
}

func (r Drafter) canQuote(text string) bool {
	return r.Quotable != nil && r.Quotable(cty.StringVal(text))
}

// declaring adds the document to the drafts that reach inside it, or withdraws them if they would need a key that is masked.
func (r Drafter) declaring(found Remedy, d Difference) Remedy {
	declared := Draft{Verb: normalize.Document, Path: value.WithoutItems(d.Document.Path), Format: d.Document.Format}
	switch {
	case found.Forbids || found.Advice == NoVerb:
	case len(r.Shown(d)) < len(d.Path):
		found.Drafts, found.Advice = nil, fmt.Sprintf("A rule can reach inside the document at %s, but it must name a key there, and those are masked. %s it under: %s",
			value.PathName(declared.Path), r.withValuesOr("write"), Hint([]Draft{declared}))
	case found.Advice != "":
		found.Advice += " That also takes: " + Hint([]Draft{declared})
	default:
		found.Drafts = slices.Concat(found.Drafts, r.keysAbove(d, found.Drafts[0]), []Draft{declared})
	}
	return found
}

// keysAbove drafts the keys of the lists in a document that an ignore reaches into. With no key, the next edit of such an item would stop.
func (r Drafter) keysAbove(d Difference, draft Draft) (keys []Draft) {
	for depth := len(d.Document.Path); depth < len(d.Path) && draft.Verb == normalize.Ignore; depth++ {
		list := firstAt(d.WholeConfig, d.Path[:depth])
		if opened := documentIn(list); opened != nil {
			list = opened.Value()
		}
		items := value.Items(list)
		if len(items) == 0 {
			continue
		}
		labels, _ := labelsOf(items[0])
		i := slices.IndexFunc(labels, func(name string) bool { _, unique := pairedBy(name, items, items); return unique })
		if i >= 0 && labels[i] != "name" && r.canQuote(labels[i]) {
			keys = append(keys, Draft{Verb: normalize.Items, Path: value.WithoutItems(d.Path[:depth]), ItemKey: labels[i]})
		}
	}
	return keys
}
