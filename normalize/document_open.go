package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// documents lets one walk go on inside the declared documents. Its findings go into the walk's outcome.
type documents struct {
	*Resource
	// ownText is as in sight.
	ownText bool
	done    *edited
}

// Open implements walk.Opener. A subject's text that does not parse stays as it is, and another view's counts as absent.
func (d documents) Open(site walk.Site) (walk.Site, func(walk.Change) walk.Change) {
	mayGrow := site.Value.IsNull() && isText(site.Model())
	if !isText(site.Value) && !mayGrow {
		return site, nil
	}
	format := d.formatAt(site)
	if format == "" {
		return site, nil
	}
	if d.isShut(format, site) {
		d.done.shut = append(d.done.shut, site.Path)
	}
	own := d.parse(format, site.Value)
	if own.err != nil {
		return site, nil
	}

	stream := own.IsStream() || slices.ContainsFunc(site.Others, func(other cty.Value) bool {
		p := d.parse(format, other)
		return p.Document != nil && p.IsStream()
	})
	keepsText := d.ownText && !own.Value().IsNull() && !isUnedited(site)
	inner := site
	base, v := d.open(format, site.Value, stream)
	inner.Declared, inner.Value, inner.Others = cty.DynamicPseudoType, v, make([]cty.Value, len(site.Others))
	var donors []*document.Document
	for i, other := range site.Others {
		var opened *document.Document
		switch opened, inner.Others[i] = d.open(format, other, stream); {
		case opened == nil || !isText(other):
		case keepsText:
			donors = append(donors, opened.Parts())
		default:
			donors = append(donors, opened)
		}
	}
	return inner, func(change walk.Change) walk.Change {
		text := site.Model()
		if change.Value == cty.NilVal {
			text = cty.NilVal
		} else if !change.Value.IsNull() || !inner.Model().IsNull() {
			written, err := base.With(cty.UnknownAsNull(change.Value), donors...)
			text, d.done.Object = cty.StringVal(written), d.done.Object.failed(err)
		}
		if outer := site.Set(text); outer.Made() {
			return walk.Change{Value: outer.Value, Paths: change.Paths}
		}
		return walk.Change{}
	}
}

// isShut reports whether the model's text has changed since the prior state, and one of the two texts to merge does not parse.
func (d documents) isShut(format document.Format, site walk.Site) bool {
	bothParse := d.parse(format, site.Value).err == nil && d.parse(format, site.Model()).err == nil
	if bothParse || !isText(site.Model()) {
		return false
	}
	return d.parse(format, site.Prior()).err == nil && !d.sameDocument(format, site.Model(), site.Prior())
}

// isUnedited reports whether another view shows that the user has left a text as it was.
func isUnedited(site walk.Site) bool {
	if site.Frame.Subject != walk.Prior && value.Same(site.Value, site.Prior()) {
		return true
	}
	return isText(site.Config()) && value.Same(site.Config(), site.LastConfig())
}

func (d documents) open(format document.Format, text cty.Value, asStream bool) (*document.Document, cty.Value) {
	opened := d.parse(format, text).Document
	switch {
	case !text.IsKnown():
		return nil, cty.DynamicVal
	case opened == nil || text == cty.NilVal:
		return opened, cty.NilVal
	case asStream:
		opened = opened.AsStream()
	}
	return opened, opened.Value()
}
