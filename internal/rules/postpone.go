package rules

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

func (d *decoder) postpone(block *hclsyntax.Block, verb *verbBlock) {
	d.arguments(block, []string{"message"}, "on", "keep", "replace_on")
	message, _, _ := d.text(block, "message")
	verb.Message, verb.Paths = normalize.Glob(message), d.paths(block, verb, "replace_on")
	verb.On = cmp.Or(normalize.Trigger(d.choice(block, "on", string(normalize.OnUnknownInput), string(normalize.OnCreate))), normalize.OnUnknownInput)
	for _, name := range []string{"keep", "replace_on"} {
		if argument := block.Body.Attributes[name]; argument != nil && verb.On == normalize.OnCreate {
			d.fail(argument.NameRange, "Argument for updates", name+` is about updates, and with on = "create" none is postponed. Remove it.`)
		}
	}

	keep := normalize.Setting{Paths: d.paths(block, verb, normalize.Keep)}
	if block.Body.Attributes[normalize.Keep] == nil {
		id, _ := normalize.ParsePath(normalize.IDAttribute)
		keep = normalize.Setting{Paths: []normalize.Path{id}, Flag: true}
	}
	verb.Settings[normalize.Keep] = keep
}

// providerPostpone reads a postpone in a provider block as a rule for every resource type.
func (d *decoder) providerPostpone(block *hclsyntax.Block) []*Rule {
	before := len(d.diagnostics)
	d.arguments(block, []string{"message"}, "reason", "versions")
	if len(d.diagnostics) > before || before > maxMistakes {
		return nil
	}
	verb, about := *block, maps.Clone(block.Body.Attributes)
	verb.Body = &hclsyntax.Body{Attributes: hclsyntax.Attributes{"message": about["message"]}}
	delete(about, "message")
	rule := d.rule(&hclsyntax.Block{
		Type: string(schema.Resource), TypeRange: block.TypeRange, Labels: []string{"*"}, LabelRanges: []hcl.Range{block.TypeRange},
		Body: &hclsyntax.Body{Attributes: about, Blocks: hclsyntax.Blocks{&verb}},
	})
	rule.Verbs[0].On = normalize.OnUnknownProvider
	return []*Rule{rule}
}

// ForProvider returns the rules that are about the provider's own configuration.
func (s Set) ForProvider() []*Rule {
	return slices.DeleteFunc(slices.Clone(s.Rules), func(rule *Rule) bool {
		return !slices.ContainsFunc(rule.Verbs, func(verb *normalize.Verb) bool { return verb.On == normalize.OnUnknownProvider })
	})
}
