package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/normalize"
)

func (d *decoder) verb(block *hclsyntax.Block) *verbBlock {
	verb := &verbBlock{
		Verb:  &normalize.Verb{Name: normalize.Name(block.Type), Origin: origin(block.TypeRange), Layer: layerOf(block.TypeRange.Filename), Settings: map[string]normalize.Setting{}},
		block: block.TypeRange, paths: map[string]hcl.Range{},
	}
	if verb.Name != normalize.Equivalent && verb.Name != normalize.Document && len(block.Labels) > 0 {
		d.fail(block.LabelRanges[0], "Extra label", fmt.Sprintf("%s takes no label.", verb.Name))
	}
	switch verb.Name {
	case normalize.Document:
		d.document(block, verb)
	case normalize.Equivalent:
		d.equivalent(block, verb)
	case normalize.Ignore:
		d.ignore(block, verb)
	case normalize.Items:
		d.itemsBlock(block, verb)
	case normalize.OnPlanError:
		d.onPlanError(block, verb)
	case normalize.Postpone:
		d.postpone(block, verb)
	default:
		d.byKind(block, verb)
	}
	return verb
}

func layerOf(fileName string) normalize.Layer {
	switch {
	case isFacts(fileName):
		return normalize.Fact
	case isPreset(fileName):
		return normalize.Preset
	default:
		return normalize.UsersRule
	}
}

// byKind reads the arguments that the verb's Kind lists.
func (d *decoder) byKind(block *hclsyntax.Block, verb *verbBlock) {
	kind := verb.Name.Kind()
	names := map[bool][]string{}
	for _, argument := range kind.Arguments {
		names[argument.Required] = append(names[argument.Required], argument.Name)
	}
	d.arguments(block, names[true], names[false]...)
	for _, argument := range kind.Arguments {
		d.argument(block, verb, argument)
	}
	if kind.Check == nil {
		return
	}
	switch wrong := kind.Check(verb.Verb); {
	case wrong.Path != nil:
		d.fail(verb.paths[wrong.Path.String()], wrong.Summary, wrong.Detail)
	case wrong.Summary != "":
		d.fail(block.TypeRange, wrong.Summary, wrong.Detail)
	}
}

func (d *decoder) argument(block *hclsyntax.Block, verb *verbBlock, argument normalize.Argument) {
	switch name := argument.Name; argument.Type {
	case normalize.PlacesArgument:
		verb.Paths = d.somePaths(block, verb, name)
	case normalize.FromArgument:
		verb.From = d.from(block, verb)
	case normalize.WhereArgument:
		verb.Where = d.condition(block, name)
	case normalize.FlagArgument:
		verb.Settings[name] = normalize.Setting{Flag: d.flag(block, name)}
	case normalize.TextArgument:
		verb.Settings[name] = normalize.Setting{Text: d.choice(block, name, argument.Choices...)}
	case normalize.PrimitiveArgument:
		verb.Settings[name] = normalize.Setting{Primitive: d.primitive(block, name)}
	case normalize.PathsArgument:
		verb.Settings[name] = normalize.Setting{Paths: d.somePaths(block, verb, name)}
	case normalize.DurationArgument:
		verb.Settings[name] = normalize.Setting{Duration: d.duration(block, name)}
	}
}

// choice reads a text that must be one of the choices, if there are any.
func (d *decoder) choice(block *hclsyntax.Block, name string, choices ...string) string {
	text, at, ok := d.text(block, name)
	if ok && len(choices) > 0 && !slices.Contains(choices, text) {
		d.fail(at, "Unknown value", fmt.Sprintf(`%s is "%s".%s`, name, strings.Join(choices, `" or "`), suggest(text, choices)))
	}
	return text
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

func (d *decoder) pathsAnd(block *hclsyntax.Block, verb *verbBlock, optional ...string) {
	d.arguments(block, []string{"paths"}, optional...)
	verb.Paths = d.somePaths(block, verb, "paths")
}

func (d *decoder) somePaths(block *hclsyntax.Block, verb *verbBlock, name string) []normalize.Path {
	paths := d.paths(block, verb, name)
	if argument := block.Body.Attributes[name]; argument != nil && isEmptyList(argument.Expr) {
		d.fail(argument.Expr.Range(), "No paths", "With no paths this block would do nothing.")
	}
	return paths
}

func (d *decoder) from(block *hclsyntax.Block, verb *verbBlock) string {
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

func (d *decoder) ignore(block *hclsyntax.Block, verb *verbBlock) {
	before := len(d.diagnostics)
	d.pathsAnd(block, verb, "keys", "key_regex", "where", "from", "resend", "even_if_configured", "owner")
	if owner, at, ok := d.text(block, "owner"); ok {
		verb.Owner = normalize.Owner(owner)
		if owners := []normalize.Owner{normalize.Others, normalize.Shared}; !slices.Contains(owners, verb.Owner) {
			d.fail(at, "Unknown owner", `owner is "others" if you never set these values, or "shared" if you set some of them.`+suggest(verb.Owner, owners))
		}
	}
	verb.From = d.from(block, verb)
	if resend := block.Body.Attributes["resend"]; resend != nil {
		verb.NeverResend = literal(resend.Expr).RawEquals(cty.StringVal("never"))
		verb.Resend = new(!verb.NeverResend && d.flag(block, "resend"))
	}
	verb.EvenIfConfigured = d.flag(block, "even_if_configured")
	verb.Where = d.condition(block, "where")
	for key := range d.texts(block, "keys") {
		verb.Keys = append(verb.Keys, normalize.Glob(key))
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

// onPlanError accepts an empty replace_on, which says that nothing forces a replacement.
func (d *decoder) onPlanError(block *hclsyntax.Block, verb *verbBlock) {
	d.arguments(block, []string{"message", "replace_on"})
	message, _, _ := d.text(block, "message")
	verb.Message, verb.Paths = normalize.Glob(message), d.paths(block, verb, "replace_on")
}
