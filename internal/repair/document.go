package repair

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// documents is the verb document, for one walk.
type documents struct {
	*call
	// shut are the documents that the source has changed, and in which the walk could not follow that.
	shut *[]cty.Path
	// ownText is as in taking.
	ownText bool
}

type documentText struct {
	format document.Format
	text   string
}

type parsed struct {
	*document.Document
	err error
}

// parse reads each text once in a call. It takes null for the empty text, and has no document for any other value.
func (c *call) parse(format document.Format, v cty.Value) parsed {
	text := documentText{format: format}
	switch {
	case v.IsNull():
	case !v.IsKnown() || v.Type() != cty.String:
		return parsed{}
	default:
		text.text = v.AsString()
	}
	p, ok := c.parsed[text]
	if !ok {
		p.Document, p.err = document.Parse(format, text.text)
		c.parsed[text] = p
	}
	return p
}

// formatAt returns "" where no rule declares a document. A rule on a list of strings is for each of them.
func (c *call) formatAt(site walk.Site) document.Format {
	path := site.Path
	names := func(p rules.Path) bool {
		return p.Names(path) || site.IsItem() && !site.Holder.IsDocument() && p.Names(path[:len(path)-1])
	}
	return formatOf(slices.DeleteFunc(c.verbs(rules.Document), func(verb *rules.Verb) bool { return !slices.ContainsFunc(verb.Paths, names) }))
}

// formatOf takes JSON if rules disagree, whatever their order: YAML readers read it too.
func formatOf(verbs []*rules.Verb) document.Format {
	for _, format := range document.Formats() {
		if slices.ContainsFunc(verbs, func(verb *rules.Verb) bool { return verb.Format == format }) {
			return format
		}
	}
	return ""
}

func isText(v cty.Value) bool { return value.Filled(v) && v.Type() == cty.String }

// Open implements walk.Opener. A text that does not parse is left as it is, and beside another counts as absent.
func (d documents) Open(site walk.Site) (walk.Site, func(walk.Change) walk.Change) {
	if !isText(site.Value) && (!site.Value.IsNull() || !isText(site.Source())) {
		return site, nil
	}
	format := d.formatAt(site)
	if format == "" {
		return site, nil
	}
	own, source := d.parse(format, site.Value), d.parse(format, site.Source())
	if d.shut != nil && (own.err != nil || source.err != nil) && isText(site.Source()) &&
		d.parse(format, site.Prior()).err == nil && !d.sameDocument(format, site.Source(), site.Prior()) {
		*d.shut = append(*d.shut, site.Path)
	}
	if own.err != nil {
		return site, nil
	}

	stream := own.IsStream() || slices.ContainsFunc(site.Others, func(other cty.Value) bool {
		p := d.parse(format, other)
		return p.Document != nil && p.IsStream()
	})
	isUnedited := value.Same(site.Value, site.Prior()) || isText(site.Config()) && value.Same(site.Config(), site.PriorConfig())
	keepsText := d.ownText && !own.Value().IsNull() && !isUnedited
	var donors []*document.Document
	open := func(v cty.Value) (*document.Document, cty.Value) {
		opened := d.parse(format, v).Document
		switch {
		case !v.IsKnown():
			return nil, cty.DynamicVal
		case opened == nil:
			return nil, cty.NilVal
		case v == cty.NilVal:
			return opened, v
		case stream:
			opened = opened.AsStream()
		}
		return opened, opened.Value()
	}
	inner := site
	base, v := open(site.Value)
	inner.Declared, inner.Value, inner.Others = cty.DynamicPseudoType, v, make([]cty.Value, len(site.Others))
	for i, other := range site.Others {
		opened, v := open(other)
		inner.Others[i] = v
		switch {
		case opened == nil || !isText(other):
		case keepsText:
			donors = append(donors, opened.Parts())
		default:
			donors = append(donors, opened)
		}
	}
	return inner, func(change walk.Change) walk.Change {
		text := site.Source()
		if change.Value == cty.NilVal {
			text = cty.NilVal
		} else if !change.Value.IsNull() || !inner.Source().IsNull() {
			written, err := base.With(cty.UnknownAsNull(change.Value), donors...)
			d.fail(err)
			text = cty.StringVal(written)
		}
		if outer := site.Set(text); outer.Made() {
			return walk.Change{Value: outer.Value, Paths: change.Paths}
		}
		return walk.Change{}
	}
}

// sameDocument reports whether two texts differ in layout at most. Null and unknown are no texts.
func (c *call) sameDocument(format document.Format, a, b cty.Value) bool {
	if format == "" || !isText(a) || !isText(b) {
		return false
	}
	x, y := c.parse(format, a), c.parse(format, b)
	return x.err == nil && y.err == nil && x.Digest() == y.Digest()
}

// keepLayout gives a document, or each in a list, the source's text where nothing real differs.
func (c *call) keepLayout(format document.Format, set func(walk.Site, cty.Value) walk.Change) func(walk.Site) walk.Change {
	keep := func(site walk.Site) walk.Change {
		if !c.sameDocument(format, site.Value, site.Source()) {
			return walk.Change{}
		}
		return set(site, site.Source())
	}
	return func(site walk.Site) walk.Change {
		if value.IsSequence(site.Value) {
			return site.Children(keep)
		}
		return keep(site)
	}
}

// unopenedWarnings name the documents that parse and that the rules cannot reach into.
func (c *call) unopenedWarnings() []wire.Diagnostic {
	var lines []string
	for _, verb := range c.verbs(rules.Document) {
		for _, object := range []wire.Object{c.request.Prior, c.request.Config} {
			c.visit(object, edit{verbs: []*rules.Verb{verb}}, func(site walk.Site) {
				for _, text := range append(value.Items(site.Value), site.Value) {
					if err := c.parse(verb.Format, text).err; err != nil && !errors.Is(err, document.ErrSyntax) {
						lines = append(lines, fmt.Sprintf("The document in %s %s.", c.some([]cty.Path{site.Path}), err))
					}
				}
			})
		}
	}
	if len(lines) == 0 {
		return nil
	}
	slices.Sort(lines)
	return []wire.Diagnostic{warning("tfshim left a document alone", strings.Join(slices.Compact(lines), "\n")+"\nIt is compared and written as plain text.")}
}

// undeclaredWarnings name the documents that a path leads into and that no rule declares. The schema cannot show that
// inside a map, where the rest of the path may be part of a key, nor inside a dynamically typed value.
func (c *call) undeclaredWarnings() []wire.Diagnostic {
	var verbs []*rules.Verb
	for _, verb := range c.verbs(rules.Ignore, rules.Equivalent, rules.Unreturned, rules.Items) {
		shallow := *verb
		shallow.Paths = slices.DeleteFunc(slices.Clone(verb.Paths), rules.Path.HasAnyDepth)
		verbs = append(verbs, &shallow)
	}
	var lines []string
	look := func(site walk.Site) bool {
		if isText(site.Value) && !site.IsDocument() && !site.IsItem() && c.formatAt(site) == "" && len(c.Schema.Showable(site.Path)) == len(site.Path) {
			if found := document.Detect(site.Value.AsString()); found != nil {
				lines = append(lines, rules.DocumentBlock(found.Format(), ruleName(site.Path)))
			}
		}
		return true
	}
	c.edit(c.request.Prior, edit{verbs: verbs, enter: look, atStop: func(site walk.Site, here stop) walk.Change {
		if slices.ContainsFunc(here.verbs, func(verb *rules.Verb) bool { return verb.Where != nil || verb.Name == rules.Items }) {
			look(site)
		}
		return here.Below(site)
	}})
	if len(lines) == 0 {
		return nil
	}
	slices.Sort(lines)
	return []wire.Diagnostic{warning("tfshim rules: a path goes on past a string", fmt.Sprintf(
		"To reach inside it, add this to the rule for %s:\n\n  %s", c.request.Type, strings.Join(slices.Compact(lines), "\n  ")))}
}
