package normalize

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Document says that a string holds JSON or YAML, which other verbs can then reach into.
const Document Name = "document"

func documentKind() Kind {
	return Kind{Name: Document, Declares: true, EntersDocuments: true, passes: passes{respelt: keepLayouts}, misfit: func(_ *Verb, e end) string {
		if e.itemType() != cty.String {
			return e.is(", and a document is a string. For every key of a map, end the path with [*]")
		}
		return ""
	}}
}

// keepLayouts gives a document, or each in a list, the model's text where nothing but the layout differs.
func keepLayouts(s step) edited {
	done := unedited(s.state)
	for _, verb := range s.verbs {
		keep := func(site walk.Site) walk.Change {
			if !s.sameDocument(verb.Format, site.Value, site.Model()) {
				return walk.Change{}
			}
			return s.respelling.setter(verb)(site, site.Model())
		}
		done.add(s.respellAt(done.Object, verb, func(site walk.Site) walk.Change {
			if value.IsSequence(site.Value) {
				return site.Children(keep)
			}
			return keep(site)
		}))
	}
	return done
}

type documentText struct {
	format document.Format
	text   string
}

type parsed struct {
	*document.Document
	err error
}

// parse reads each text once. It takes null for the empty text, and has no document for a value that is no string.
func (r *Resource) parse(format document.Format, v cty.Value) parsed {
	text := documentText{format: format}
	switch {
	case v.IsNull():
	case !isText(v):
		return parsed{}
	default:
		text.text = v.AsString()
	}
	p, ok := r.parsed[text]
	if !ok {
		p.Document, p.err = document.Parse(format, text.text)
		r.parsed[text] = p
	}
	return p
}

func isText(v cty.Value) bool { return value.Filled(v) && v.Type() == cty.String }

// formatAt returns "" where no verb declares a document. A verb on a list of strings is for each of them.
func (r *Resource) formatAt(site walk.Site) document.Format {
	isInList := site.IsItem() && !site.Holder.IsDocument()
	return formatOf(those(r.byName[Document], func(verb *Verb) bool { return verb.names(site.Path) || isInList && verb.names(site.Holder.Path) }))
}

// formatOf takes JSON if verbs disagree, whatever their order: YAML readers read JSON too.
func formatOf(verbs []*Verb) document.Format {
	for _, format := range document.Formats() {
		if slices.ContainsFunc(verbs, func(verb *Verb) bool { return verb.Format == format }) {
			return format
		}
	}
	return ""
}

// sameDocument reports whether two texts differ in layout at most. Null and unknown are no texts.
func (r *Resource) sameDocument(format document.Format, a, b cty.Value) bool {
	if format == "" || !isText(a) || !isText(b) {
		return false
	}
	x, y := r.parse(format, a), r.parse(format, b)
	return x.err == nil && y.err == nil && x.Digest() == y.Digest()
}

// unopened notes the documents that are past a limit, so that no verb can reach into them.
func (c *change) unopened() []Note {
	var notes []Note
	for _, verb := range c.byName[Document] {
		for _, v := range []view{{walk.Prior, c.Prior}, {walk.Config, c.Config}} {
			c.visit(edit{verbs: []*Verb{verb}, sight: sight{views: views{}.with(v), subject: v.name}}, func(site walk.Site) {
				for _, text := range append(value.Items(site.Value), site.Value) {
					if err := c.parse(verb.Format, text).err; err != nil && !errors.Is(err, document.ErrSyntax) {
						notes = append(notes, Note{Unopened, Repairs{{Paths: []cty.Path{site.Path}}}, err.Error()})
					}
				}
			})
		}
	}
	return notes
}

// undeclared notes the documents that a path leads into and that no verb declares. The schema cannot show that
// inside a map, where the rest of the path may be part of a key, nor inside a dynamically typed value.
func (c *change) undeclared() []Note {
	var verbs []*Verb
	for _, verb := range c.Verbs(Ignore, Equivalent, Unreturned, Items) {
		verbs = append(verbs, verb.at(slices.DeleteFunc(slices.Clone(verb.Paths), Path.HasAnyDepth)...))
	}
	var notes []Note
	look := func(site walk.Site) bool {
		isPlainText := isText(site.Value) && !site.IsDocument() && !site.IsItem()
		if isPlainText && c.formatAt(site) == "" && len(c.schema.Showable(site.Path)) == len(site.Path) {
			if found := document.Detect(site.Value.AsString()); found != nil {
				notes = append(notes, Note{Undeclared, Repairs{{Paths: []cty.Path{site.Path}}}, string(found.Format())})
			}
		}
		return true
	}
	c.edit(edit{
		verbs: verbs, sight: sight{views: views{walk.Prior: c.Prior}, subject: walk.Prior}, way: walk.Editor{Enter: look},
		atStop: func(site walk.Site, here stop) walk.Change {
			if slices.ContainsFunc(here.verbs, func(verb *Verb) bool { return verb.hasWhere() || verb.Name == Items }) {
				look(site)
			}
			return here.Below(site)
		},
	})
	return notes
}
