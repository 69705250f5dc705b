package repair

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// selectRules takes of each rule what applying returns, which may be nil. It returns those rules, facts included.
func (c *call) selectRules(applying func(*rules.Rule) *rules.Rule) []*rules.Rule {
	var holding []*rules.Rule
	ignores := false
	for _, rule := range c.Rules {
		// Facts come last, and those with a condition serve ignore alone. A trace may be unable to judge that condition.
		if rule.BuiltIn && rule.When != nil && !ignores {
			continue
		}
		if rule = applying(rule); rule != nil {
			holding, ignores = append(holding, rule), ignores || slices.ContainsFunc(rule.Verbs, isIgnore)
		}
	}
	c.matched = slices.DeleteFunc(slices.Clone(holding), func(rule *rules.Rule) bool { return rule.BuiltIn })
	c.engine = c.engineFor(holding)
	return holding
}

// engineFor passes over a rule that is nil.
func (c *call) engineFor(holding []*rules.Rule) *normalize.Resource {
	var verbs []*normalize.Verb
	for _, rule := range holding {
		if rule != nil {
			verbs = append(verbs, rule.Verbs...)
		}
	}
	options := normalize.Options{Judge: c.Judge}
	if rule := c.identifiedBy(); rule != nil {
		options.ID = rule.ID
	}
	return normalize.New(c.Schema, options, verbs...)
}

// identifiedBy returns the rule that gives the object's id, or nil. The choice must not depend on the order of rules.
func (c *call) identifiedBy() *rules.Rule {
	giving := slices.DeleteFunc(slices.Clone(c.matched), func(rule *rules.Rule) bool { return rule.ID == nil })
	if len(giving) == 0 || c.Schema[normalize.IDAttribute] == nil {
		return nil
	}
	return slices.MinFunc(giving, func(a, b *rules.Rule) int { return strings.Compare(a.ID.Text, b.ID.Text) })
}

func isIgnore(verb *normalize.Verb) bool { return verb.Name == normalize.Ignore }

// Pairing returns the alignment that the verbs use on replies, as if the when of every rule held.
func (r Resource) Pairing() walk.Pairing {
	c := r.newCall(context.Background(), wire.Request{})
	c.selectRules(func(rule *rules.Rule) *rules.Rule { return rule })
	return c.engine.Pairing()
}

// holds counts an unknown as true, as it may turn out so.
func (c *call) holds(rule *rules.Rule, subject wire.Object) bool {
	return rule.When == nil || !value.Same(c.Judge.Holds(rule.When, c.part(subject, rule.When.Names).AsValueMap()), cty.False)
}

// match picks the rules whose when holds for subject.
func (c *call) match(subject wire.Object) []*rules.Rule {
	return c.selectRules(func(rule *rules.Rule) *rules.Rule {
		if !c.holds(rule, subject) {
			return nil
		}
		return rule
	})
}

// matchChange judges what stays the same from the first plan to Apply: the prior state, and failing that the configuration.
func (c *call) matchChange() {
	prior := c.request.Prior
	if prior.IsNull() {
		c.match(c.request.Config)
		return
	}
	c.selectRules(func(rule *rules.Rule) *rules.Rule {
		switch {
		case c.holds(rule, prior):
			return rule
		case !c.holdsAsConfigured(rule):
			return nil
		case slices.ContainsFunc(rule.When.Inputs(c.part(prior, rule.When.Names).AsValueMap()), cty.Value.IsNull):
			// State lacks what the condition reads, as after an import.
			return rule
		default:
			// What the condition reads has drifted, and this update must not wipe what others own on that account.
			return narrowed(rule, func(verb *normalize.Verb) bool { return isIgnore(verb) || verb.Name.Declares() })
		}
	})
}

// holdsAsConfigured counts an unknown as false, since any input that is not known yet would select the resource.
func (c *call) holdsAsConfigured(rule *rules.Rule) bool {
	prior, config, names := c.request.Prior, c.request.Config, rule.When.Names
	if config.IsNull() || !slices.ContainsFunc(names, func(name string) bool { return !bytes.Equal(prior.Raw(name), config.Raw(name)) }) {
		return false
	}
	proposed := contract.Proposed(c.Schema.Only(names), c.part(prior, names), c.part(config, names))
	return value.Same(c.Judge.Holds(rule.When, proposed.AsValueMap()), cty.True)
}

// narrowed returns the rule with only some of its verbs, or nil for none.
func narrowed(rule *rules.Rule, wanted func(*normalize.Verb) bool) *rules.Rule {
	cut := *rule
	cut.Verbs = slices.DeleteFunc(slices.Clone(rule.Verbs), func(verb *normalize.Verb) bool { return !wanted(verb) })
	if len(cut.Verbs) == 0 {
		return nil
	}
	return &cut
}
