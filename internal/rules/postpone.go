package rules

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/walk"
)

// Trigger says when postpone holds.
type Trigger string

// The triggers. OnUnknownProvider is that of a postpone in a provider block.
const (
	OnUnknownInput    Trigger = "unknown_input"
	OnCreate          Trigger = "create"
	OnUnknownProvider Trigger = "unknown_provider"
)

// Postponement is the settings that only postpone has.
type Postponement struct {
	On Trigger
	// Keep has the paths of keep. It is nil for any other verb.
	Keep *Verb
	// KeepsByDefault says that the rule has no keep, and so Keep is [id].
	KeepsByDefault bool
}

func (d *decoder) postpone(block *hclsyntax.Block, verb *Verb) {
	d.arguments(block, []string{"message"}, "on", "keep", "replace_on")
	message, _, _ := d.text(block, "message")
	verb.Message, verb.Paths, verb.On = Glob(message), d.paths(block, "replace_on"), OnUnknownInput
	if on, at, ok := d.text(block, "on"); ok {
		verb.On = Trigger(on)
		if triggers := []Trigger{OnUnknownInput, OnCreate}; !slices.Contains(triggers, verb.On) {
			d.fail(at, "Unknown trigger", `on is "unknown_input" or "create".`+suggest(verb.On, triggers))
		}
	}
	for _, name := range []string{"keep", "replace_on"} {
		if argument := block.Body.Attributes[name]; argument != nil && verb.On == OnCreate {
			d.fail(argument.NameRange, "Argument for updates", name+` is about updates, and with on = "create" none is postponed. Remove it.`)
		}
	}

	verb.Keep = &Verb{Name: Postpone, Origin: verb.Origin, Paths: d.paths(block, "keep")}
	verb.KeepsByDefault = block.Body.Attributes["keep"] == nil
	if verb.KeepsByDefault {
		id, _ := walk.Parse("id")
		verb.Keep.Paths = []Path{{Pattern: id}}
	}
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
	rule.Verbs[0].On = OnUnknownProvider
	return []*Rule{rule}
}

// ForProvider returns the rules that are about the provider's own configuration.
func (s Set) ForProvider() []*Rule {
	return slices.DeleteFunc(slices.Clone(s.Rules), func(rule *Rule) bool {
		return !slices.ContainsFunc(rule.Verbs, func(verb *Verb) bool { return verb.On == OnUnknownProvider })
	})
}

func (c *checker) keep(rule *Rule, types []string, verb *Verb) {
	if verb.KeepsByDefault {
		return
	}
	for _, path := range verb.Keep.Paths {
		c.path(rule, types, verb.Keep, path)
	}
}
