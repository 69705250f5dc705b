package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

// decoder collects every mistake instead of stopping at the first.
type decoder struct {
	sources     sources
	diagnostics hcl.Diagnostics
}

func (d *decoder) fail(at hcl.Range, summary, detail string) {
	d.diagnostics = append(d.diagnostics, mistake(at, summary, detail))
}

// contents reports the arguments and blocks that do not belong in body, and returns the blocks that do.
func (d *decoder) contents(body *hclsyntax.Body, place string, arguments, blocks []string) []*hclsyntax.Block {
	if len(d.diagnostics) > maxMistakes {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		switch at := body.Attributes[name].NameRange; {
		case slices.Contains(blocks, name):
			d.fail(at, "Unsupported argument", fmt.Sprintf("%q is a block. Write it without \"=\".", name))
		case !slices.Contains(arguments, name):
			d.fail(at, "Unsupported argument", unexpected("An argument", name, place, arguments))
		}
	}
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(block *hclsyntax.Block) bool {
		if !slices.Contains(blocks, block.Type) {
			d.fail(block.TypeRange, "Unsupported block", unexpected("A block", block.Type, place, blocks))
		}
		return !slices.Contains(blocks, block.Type)
	})
}

func unexpected(what, name, place string, known []string) string {
	hint := suggest(name, known)
	if hint == "" && len(known) > 0 {
		hint = " Expected: " + list(known) + "."
	}
	return fmt.Sprintf("%s named %q is not expected %s.%s", what, name, place, hint)
}

func (d *decoder) labelled(block *hclsyntax.Block, example string) bool {
	switch {
	case len(block.Labels) == 1:
		return true
	case len(block.Labels) == 0:
		d.fail(block.TypeRange, "Missing label", fmt.Sprintf("This block needs one label, as in %s.", example))
	case block.Type == string(schema.Resource):
		d.fail(block.LabelRanges[1], "A rule cannot name one resource",
			`A provider never sees a resource's name or address, so a rule selects by type and by value. Remove the second label, and narrow the rule with when, as in when = name == "web".`)
	default:
		d.fail(block.LabelRanges[1], "Extra label", fmt.Sprintf("This block takes one label, as in %s.", example))
	}
	return false
}

func (d *decoder) rule(block *hclsyntax.Block) *Rule {
	rule := &Rule{Kind: schema.Kind(block.Type), Types: normalize.Glob(block.Labels[0]), Origin: origin(block.TypeRange), label: block.LabelRanges[0]}
	arguments := []string{"reason", "versions", "when", normalize.IDAttribute}
	rule.BuiltIn, rule.written = isFacts(block.TypeRange.Filename), map[*normalize.Verb]*verbBlock{}
	verbs := verbNames(rule.BuiltIn)
	if rule.Kind == schema.Data {
		// A schema is the same for every instance, so there is nothing for when to judge.
		arguments, verbs = []string{"reason", "versions"}, []string{string(normalize.Align)}
	}
	for _, inner := range d.contents(block.Body, "in a "+block.Type+" block", arguments, verbs) {
		verb := d.verb(inner)
		rule.Verbs, rule.written[verb.Verb] = append(rule.Verbs, verb.Verb), verb
	}
	if len(block.Body.Blocks) == 0 {
		d.fail(block.TypeRange, "Rule without a verb", "This rule would do nothing. Add a block: "+list(verbs)+".")
	}

	rule.Reason, _, _ = d.text(block, "reason")
	rule.When, rule.ID = d.condition(block, "when"), d.expression(block, normalize.IDAttribute)
	if text, at, ok := d.text(block, "versions"); ok {
		var err error
		rule.versions, err = version.NewConstraint(text)
		if err != nil {
			d.fail(at, "Invalid version range", `Write it as in required_providers, such as ">= 2.10, < 3".`)
		}
	}
	hasSource := slices.ContainsFunc(rule.Verbs, (*normalize.Verb).GivesInput)
	for _, verb := range rule.Verbs {
		if verb.Name == normalize.OnPlanError && !hasSource {
			d.fail(rule.written[verb].block, "on_plan_error needs computed with from",
				"When the provider cannot plan, Apply gets your own input instead. Add a computed block with from to this rule.")
		}
	}
	return rule
}

// verbNames lists, in order, the blocks that a resource block may have.
func verbNames(builtIn bool) []string {
	var names []string
	for _, kind := range normalize.Kinds() {
		if kind.Name == normalize.Items || kind.Name != normalize.Align && kind.IsFact == builtIn {
			names = append(names, string(kind.Name))
		}
	}
	slices.Sort(names)
	return names
}
