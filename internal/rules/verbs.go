package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func (d *decoder) verb(block *hclsyntax.Block) *Verb {
	verb := &Verb{Name: Name(block.Type), Origin: origin(block.TypeRange), block: block.TypeRange}
	if verb.Name != Equivalent && verb.Name != Document && len(block.Labels) > 0 {
		d.fail(block.LabelRanges[0], "Extra label", fmt.Sprintf("%s takes no label.", verb.Name))
	}
	switch verb.Name {
	case Align:
		d.arguments(block, nil)
	case Computed:
		d.computed(block, verb)
	case Document:
		d.document(block, verb)
	case EmptyBlocks:
		d.emptyBlocks(block, verb)
	case Equivalent:
		d.equivalent(block, verb)
	case Ignore:
		d.ignore(block, verb)
	case Items:
		d.itemsBlock(block, verb)
	case Mirror:
		verb.Paths = d.pathsAnd(block, "from")
		verb.ConfiguredIn = d.from(block, verb)
	case Moved:
		verb.Paths = d.pathsAnd(block, "written", "stored")
		verb.Written, _, _ = d.text(block, "written")
		verb.Stored, _, _ = d.text(block, "stored")
	case OnPlanError:
		d.onPlanError(block, verb)
	case Postpone:
		d.postpone(block, verb)
	case Unreturned:
		d.unreturned(block, verb)
	case Stable:
		verb.Paths = d.pathsAnd(block, "even_if_known")
		verb.EvenIfKnown = d.flag(block, "even_if_known")
	case ReadBack, TypedNulls, Merged, Atomic, Part:
		verb.Paths = d.pathsAnd(block)
	}
	return verb
}

func (d *decoder) arguments(block *hclsyntax.Block, required []string, optional ...string) {
	before := len(d.diagnostics)
	d.contents(block.Body, "in "+block.Type, slices.Concat(required, optional), nil)
	for _, name := range required {
		// A misspelt argument is one mistake, not two.
		if block.Body.Attributes[name] == nil && len(d.diagnostics) == before {
			d.fail(block.TypeRange, "Missing argument", fmt.Sprintf("%s needs the argument %q.", block.Type, name))
		}
	}
}

func (d *decoder) pathsAnd(block *hclsyntax.Block, optional ...string) []Path {
	d.arguments(block, []string{"paths"}, optional...)
	return d.somePaths(block)
}

func (d *decoder) somePaths(block *hclsyntax.Block) []Path {
	paths := d.paths(block, "paths")
	if argument := block.Body.Attributes["paths"]; argument != nil && isEmptyList(argument.Expr) {
		d.fail(argument.Expr.Range(), "No paths", "With no paths this block would do nothing.")
	}
	return paths
}

func (d *decoder) computed(block *hclsyntax.Block, verb *Verb) {
	verb.Paths = d.pathsAnd(block, "on", "from")
	if on, at, ok := d.text(block, "on"); ok {
		verb.OnChange = on == "change"
		if triggers := []string{"unknown_input", "change"}; !slices.Contains(triggers, on) {
			d.fail(at, "Unknown trigger", `on is "unknown_input" or "change".`+suggest(on, triggers))
		}
	}
	verb.From = d.from(block, verb)
}

func (d *decoder) from(block *hclsyntax.Block, verb *Verb) string {
	from := block.Body.Attributes["from"]
	if from == nil {
		return ""
	}
	verb.from = from.Expr.Range()
	name := hcl.ExprAsKeyword(from.Expr)
	switch {
	case name != "":
	case len(from.Expr.Variables()) > 0:
		d.fail(verb.from, "Invalid from", "from names one top-level attribute, as in from = manifest.")
	default:
		name, _, _ = d.text(block, "from")
	}
	return name
}

func (d *decoder) emptyBlocks(block *hclsyntax.Block, verb *Verb) {
	verb.Paths = d.pathsAnd(block)
	for _, path := range verb.Paths {
		if path.HasWildcard() {
			d.fail(path.source, "Wildcard in empty_blocks",
				`Name each block: elsewhere an empty block can mean "on". A name looks through lists, so a.b covers a[*].b.`)
		}
	}
}

func (d *decoder) ignore(block *hclsyntax.Block, verb *Verb) {
	before := len(d.diagnostics)
	verb.Paths = d.pathsAnd(block, "keys", "key_regex", "where", "from", "resend", "even_if_configured", "owner")
	if owner, at, ok := d.text(block, "owner"); ok {
		verb.Owner = Owner(owner)
		if owners := []Owner{Others, Shared}; !slices.Contains(owners, verb.Owner) {
			d.fail(at, "Unknown owner", `owner is "others" if you never set these values, or "shared" if you set some of them.`+suggest(verb.Owner, owners))
		}
	}
	verb.ConfiguredIn = d.from(block, verb)
	if resend := block.Body.Attributes["resend"]; resend != nil {
		verb.NeverResend = literal(resend.Expr).RawEquals(cty.StringVal("never"))
		verb.Resend = new(!verb.NeverResend && d.flag(block, "resend"))
	}
	verb.EvenIfConfigured = d.flag(block, "even_if_configured")
	verb.Where = d.condition(block, "where")
	for key := range d.texts(block, "keys") {
		verb.Keys = append(verb.Keys, Glob(key))
	}
	for text, at := range d.texts(block, "key_regex") {
		if expression, err := regexp.Compile(text); err != nil {
			d.fail(at, "Invalid regular expression", fmt.Sprintf("%s. key_regex takes RE2 syntax; keys takes globs.", err))
		} else {
			verb.KeyRegex = append(verb.KeyRegex, expression)
		}
	}
	narrowed := block.Body.Attributes["keys"] != nil || block.Body.Attributes["key_regex"] != nil
	switch {
	case narrowed && verb.Where != nil:
		d.fail(block.TypeRange, "Both keys and where", "keys and key_regex are for maps, and where is for lists and sets. Use two ignore blocks.")
	case narrowed && !verb.HasKeys() && len(d.diagnostics) == before:
		d.fail(block.TypeRange, "No keys", "List at least one key, or leave keys and key_regex out to ignore the whole value.")
	}
}

func (d *decoder) unreturned(block *hclsyntax.Block, verb *Verb) {
	verb.Paths = d.pathsAnd(block, "mask", "where")
	verb.Mask, verb.Where = d.primitive(block, "mask"), d.condition(block, "where")
	if verb.Where != nil && verb.Mask != cty.NilVal {
		d.fail(block.TypeRange, "Both mask and where", "mask is for values that come back masked, and where for items that do not come back. Use two unreturned blocks.")
	}
}

// onPlanError accepts an empty replace_on, which says that nothing forces a replacement.
func (d *decoder) onPlanError(block *hclsyntax.Block, verb *Verb) {
	d.arguments(block, []string{"message", "replace_on"})
	message, _, _ := d.text(block, "message")
	verb.Message, verb.Paths = Glob(message), d.paths(block, "replace_on")
}
