package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Check returns Mistakes for whatever in the rules could have no effect on this provider.
// A part of a rule is right when it fits one of the rule's types, so only as many schemas are parsed as that takes.
func (s Set) Check(provider schema.Provider) error {
	c := &checker{provider: provider, rules: s.Rules}
	for _, rule := range s.Rules {
		if len(c.diagnostics) < maxMistakes {
			c.rule(rule)
		}
	}
	switch {
	case c.err != nil:
		return c.err
	case c.diagnostics.HasErrors():
		return s.sources.explain(c.diagnostics)
	default:
		return nil
	}
}

type checker struct {
	provider    schema.Provider
	rules       []*Rule
	diagnostics hcl.Diagnostics
	err         error
}

func (c *checker) rule(rule *Rule) {
	known := c.provider.Types(rule.Kind)
	types := slices.DeleteFunc(slices.Clone(known), func(name string) bool { return !rule.Types.Matches(name) })
	if len(types) == 0 {
		c.diagnostics = append(c.diagnostics, mistake(rule.label, "No such type",
			fmt.Sprintf("The provider has no %s type that matches %q.%s", rule.Kind, rule.Types, suggest(string(rule.Types), known))))
		return
	}
	if rule.When != nil {
		c.some(rule, types, func(_ string, fields schema.Object) hcl.Diagnostics {
			return rule.When.check(fields.Type().AttributeTypes())
		})
	}
	if rule.ID != nil {
		c.some(rule, types, rule.ID.checkID)
	}
	for _, verb := range rule.Verbs {
		for _, path := range verb.Paths {
			c.path(rule, types, verb, path)
		}
		switch {
		case verb.source() != "":
			c.some(rule, types, verb.checkFrom)
		case verb.Name == Postpone:
			c.keep(rule, types, verb)
		case verb.Name == Align:
			c.some(rule, types, func(name string, fields schema.Object) hcl.Diagnostics { return c.align(verb, name, fields) })
		}
	}
}

// some keeps what check says of the first type, unless there is a type that passes.
func (c *checker) some(rule *Rule, types []string, check func(name string, fields schema.Object) hcl.Diagnostics) {
	var first hcl.Diagnostics
	for _, name := range types {
		diagnostics := check(name, c.schema(rule.Kind, name))
		if !diagnostics.HasErrors() {
			return
		}
		if first == nil {
			first = diagnostics
		}
	}
	c.diagnostics = append(c.diagnostics, first...)
}

func (c *checker) schema(kind schema.Kind, name string) schema.Object {
	fields, err := c.provider.Type(kind, name)
	if err != nil {
		c.err = err
	}
	return fields
}

func (c *checker) path(rule *Rule, types []string, verb *Verb, path Path) {
	var unfit hcl.Diagnostics
	var stuck, hint string
	var known []string
	for _, name := range types {
		fields, documents := c.schema(rule.Kind, name), documentsOf(c.rules, rule.Kind, name)
		if !verb.Name.entersDocuments() && slices.ContainsFunc(documents, func(d Path) bool { return path.GoesPast(d.Pattern) }) {
			c.diagnostics = append(c.diagnostics, mistake(path.source, fmt.Sprintf("Wrong kind of path for %s", verb.Name),
				fmt.Sprintf("%s is inside a document, which is one string to Terraform. Name the whole string.", path)))
			return
		}
		reach := path.Reach(verb.typeFor(path, fields.Type(), documents))
		if reach.PastString != nil && verb.Name.entersDocuments() {
			hint = documentHint(value.PathName(value.WithoutItems(reach.PastString)))
		}
		for _, end := range reach.Ends {
			unfit = verb.checkEnd(fields, path, end)
			if !unfit.HasErrors() {
				return
			}
		}
		// The name that is furthest into the path is the one that the fewest types get to.
		if reach.Stuck != stuck && suggest(reach.Stuck, reach.Known) != "" && suggest(stuck, known) == "" || stuck == "" {
			stuck, known = reach.Stuck, nil
		}
		if reach.Stuck == stuck {
			known = append(known, reach.Known...)
		}
	}
	if unfit == nil {
		unfit = hcl.Diagnostics{mistake(path.source, "No such path", noSuchPath(rule, path, stuck, known, hint))}
	}
	c.diagnostics = append(c.diagnostics, unfit...)
}

func noSuchPath(rule *Rule, path Path, stuck string, known []string, hint string) string {
	owner := fmt.Sprintf("No type that matches %q has", rule.Types)
	if rule.Types.IsLiteral() {
		owner = fmt.Sprintf("%s does not have", rule.Types)
	}
	if hint != "" {
		return fmt.Sprintf("%s the path %s, which goes on past a string.%s", owner, path, hint)
	}
	if stuck == "" {
		return fmt.Sprintf("%s the path %s. It goes on past a plain value, or has an index where there is no list: the items of a set are [*].", owner, path)
	}
	return fmt.Sprintf("%s the path %s: there is no attribute or block named %q.%s", owner, path, stuck, suggest(stuck, known))
}

func (v *Verb) checkEnd(fields schema.Object, path Path, end walk.End) hcl.Diagnostics {
	if reason := v.misfit(fields, end); reason != "" {
		detail := fmt.Sprintf("%s %s.", value.PathName(end.Path), reason)
		if end.Type == cty.String && (v.Where != nil || v.HasKeys() || v.Name == Items) {
			detail += documentHint(path.String())
		}
		return hcl.Diagnostics{mistake(path.source, fmt.Sprintf("Wrong kind of path for %s", v.Name), detail)}
	}
	item := cty.DynamicPseudoType
	if end.Type.IsCollectionType() {
		item = end.Type.ElementType()
	}
	if v.Where != nil {
		return v.Where.check(map[string]cty.Type{Item: item})
	}
	var diagnostics hcl.Diagnostics
	for _, part := range v.Key {
		diagnostics = append(diagnostics, part.check(item)...)
	}
	return diagnostics
}

// source is the attribute that from names, whichever verb has it.
func (v *Verb) source() string { return cmp.Or(v.From, v.ConfiguredIn) }

func (v *Verb) checkFrom(name string, fields schema.Object) hcl.Diagnostics {
	switch field := fields[v.source()]; {
	case field == nil:
		return hcl.Diagnostics{mistake(v.from, "No such attribute", fmt.Sprintf("%s has no attribute named %q.%s", name, v.source(), suggest(v.source(), fields.Names())))}
	case field.WriteOnly || !field.Block && !field.Required && !field.Optional:
		return hcl.Diagnostics{mistake(v.from, "Invalid from", fmt.Sprintf("from must name an attribute that the configuration sets and the plan keeps, and %q is not one.", v.source()))}
	default:
		return nil
	}
}

func (c *checker) align(verb *Verb, name string, data schema.Object) hcl.Diagnostics {
	if reason := WhyNotAligned(name, data, c.schema(schema.Resource, name)); reason != "" {
		return hcl.Diagnostics{mistake(verb.block, "Data source cannot be aligned", reason)}
	}
	return nil
}

// WhyNotAligned says why align cannot give a data source the type of its resource, or nothing when it can.
func WhyNotAligned(name string, data, resource schema.Object) string {
	if resource == nil {
		return fmt.Sprintf("The provider has no resource named %s to align the data source with.", name)
	}
	alignment := schema.Align(data, resource)
	if alignment.Possible() {
		return ""
	}
	reason := fmt.Sprintf("Some attributes of %s cannot be aligned.", name)
	if len(alignment.Extra) > 0 {
		reason += " Only the data source has: " + list(alignment.Extra) + "."
	}
	if len(alignment.Conflicting) > 0 {
		reason += " The resource has another type for: " + list(alignment.Conflicting) + "."
	}
	return reason + " Choose between the attributes that you need instead, as in (c ? data.a.b.id : a.b.id)."
}
