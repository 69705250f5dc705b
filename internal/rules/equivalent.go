package rules

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// formVariable is the one that a form sees.
const formVariable = "value"

func (d *decoder) equivalent(block *hclsyntax.Block, verb *verbBlock) {
	if len(block.Labels) > 0 {
		verb.Spelling = value.Spelling(block.Labels[0])
	}
	switch verb.Spelling {
	case value.Custom:
		d.arguments(block, []string{"paths", "form"}, normalize.Whole)
		verb.Settings[normalize.Whole] = normalize.Setting{Flag: d.flag(block, normalize.Whole)}
		verb.Form = d.condition(block, "form")
		d.checkForm(verb.Form)
	case value.Duration:
		d.arguments(block, []string{"paths"}, "unit")
	default:
		d.arguments(block, []string{"paths"})
	}
	verb.Paths = d.somePaths(block, verb, "paths")
	if d.labelled(block, `equivalent "json"`) && !slices.Contains(value.Spellings(), verb.Spelling) {
		d.fail(block.LabelRanges[0], "Unknown kind of spelling", "The kinds are "+list(value.Spellings())+"."+suggest(verb.Spelling, value.Spellings()))
	}
	if unit, at, ok := d.text(block, "unit"); ok && verb.Spelling == value.Duration {
		verb.Spelling = value.DurationIn(unit)
		if !slices.Contains(value.Units(), unit) {
			d.fail(at, "Unknown unit", "The units are "+list(value.Units())+".")
		}
	}
}

func (d *decoder) checkForm(form *normalize.Condition) {
	if form == nil {
		return
	}
	for _, reference := range syntaxOf(form).expression.Variables() {
		if name := reference.RootName(); name != formVariable {
			d.fail(reference.SourceRange(), "Unknown name in form", fmt.Sprintf("There is nothing named %q here. form sees value. Text goes in double quotes.", name))
			return
		}
	}
	_, diagnostics := syntaxOf(form).evaluate(cty.DynamicVal)
	d.diagnostics = append(d.diagnostics, diagnostics...)
}

// Form returns what a form makes of a value: null if it fails.
func (c *syntax) Form(v cty.Value) cty.Value {
	written, _ := cty.Transform(v, func(_ cty.Path, part cty.Value) (cty.Value, error) { return document.AsWritten(part), nil })
	formed, diagnostics := c.evaluate(written)
	if diagnostics.HasErrors() || !formed.IsWhollyKnown() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return formed
}

func (c *syntax) evaluate(v cty.Value) (cty.Value, hcl.Diagnostics) {
	return c.expression.Value(c.scope(map[string]cty.Value{formVariable: v}))
}
