package repair

import (
	"bytes"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// selection is the rules that apply to one resource.
type selection struct {
	// matched are the user's rules, presets included.
	matched []*rules.Rule
	byName  map[rules.Name][]*rules.Verb
	// mirrored leads from an attribute such as object to the one where the user configures it.
	mirrored map[string]string
	// identifying is made on first need, from the verbs that bear on which item is which.
	identifying map[string]*reach
}

// selectRules takes of each rule what applying returns, which may be nil.
func (c *call) selectRules(applying func(*rules.Rule) *rules.Rule) {
	c.selection = selection{byName: map[rules.Name][]*rules.Verb{}, mirrored: map[string]string{}}
	for _, rule := range c.Rules {
		// Facts come last, and those with a condition serve ignore alone. A trace may be unable to judge one.
		if rule.BuiltIn && rule.When != nil && len(c.byName[rules.Ignore]) == 0 {
			continue
		}
		rule := applying(rule)
		if rule == nil {
			continue
		}
		if !rule.BuiltIn {
			c.matched = append(c.matched, rule)
		}
		for _, verb := range rule.Verbs {
			c.byName[verb.Name] = append(c.byName[verb.Name], verb)
			c.noteMirror(verb)
		}
	}
}

// noteMirror lets a rule's word win over a fact. Between rules the choice must not depend on their order.
func (s *selection) noteMirror(verb *rules.Verb) {
	if verb.ConfiguredIn == "" {
		return
	}
	for name := range reaches([]*rules.Verb{verb}, true) {
		if known := s.mirrored[name]; name != verb.ConfiguredIn && (known == "" || verb.Name != rules.Mirror && verb.ConfiguredIn < known) {
			s.mirrored[name] = verb.ConfiguredIn
		}
	}
}

func (s *selection) verbs(names ...rules.Name) []*rules.Verb {
	var verbs []*rules.Verb
	for _, name := range names {
		verbs = append(verbs, s.byName[name]...)
	}
	return verbs
}

// named reports whether a verb of this kind names the very place.
func (s *selection) named(name rules.Name, path cty.Path) bool {
	return slices.ContainsFunc(s.byName[name], func(verb *rules.Verb) bool {
		return slices.ContainsFunc(verb.Paths, func(p rules.Path) bool { return p.Names(path) })
	})
}

// holds counts an unknown as true, as it may turn out so.
func (c *call) holds(rule *rules.Rule, subject wire.Object) bool {
	return rule.When == nil || !value.Same(c.Judge.Holds(rule.When, c.part(subject, rule.When.Names).AsValueMap()), cty.False)
}

// match picks the rules whose when holds for subject.
func (c *call) match(subject wire.Object) {
	c.selectRules(func(rule *rules.Rule) *rules.Rule {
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
			// What it reads has drifted, and this update must not wipe what others own on that account.
			return narrowed(rule, func(verb *rules.Verb) bool { return verb.Name == rules.Ignore || verb.Name.Declares() })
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
func narrowed(rule *rules.Rule, wanted func(*rules.Verb) bool) *rules.Rule {
	cut := *rule
	cut.Verbs = slices.DeleteFunc(slices.Clone(rule.Verbs), func(verb *rules.Verb) bool { return !wanted(verb) })
	if len(cut.Verbs) == 0 {
		return nil
	}
	return &cut
}
