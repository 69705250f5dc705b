package rules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/normalize"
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
			return syntaxOf(rule.When).check(fields.Type().AttributeTypes())
		})
	}
	if rule.ID != nil {
		c.some(rule, types, syntaxOf(rule.ID).checkID)
	}
	for _, verb := range rule.Verbs {
		c.verb(rule, types, rule.written[verb])
	}
}

func (c *checker) verb(rule *Rule, types []string, verb *verbBlock) {
	for _, path := range verb.Paths {
		c.path(rule, types, verb, path)
	}
	plain := &verbBlock{Verb: verb.Plain(), paths: verb.paths}
	for _, name := range slices.Sorted(maps.Keys(verb.Settings)) {
		for _, path := range verb.Settings[name].Paths {
			// A default, which stands nowhere in the file, need not fit.
			if _, isWritten := verb.paths[path.String()]; isWritten {
				c.path(rule, types, plain, path)
			}
		}
	}
	switch {
	case verb.From != "":
		c.some(rule, types, verb.checkFrom)
	case verb.Name == normalize.Align:
		c.some(rule, types, func(name string, fields schema.Object) hcl.Diagnostics { return c.align(verb, name, fields) })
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

func (c *checker) path(rule *Rule, types []string, verb *verbBlock, path normalize.Path) {
	var unfit hcl.Diagnostics
	var stuck, hint string
	var known []string
	at, entersDocuments := verb.paths[path.String()], verb.Name.Kind().EntersDocuments
	for _, name := range types {
		fields, documents := c.schema(rule.Kind, name), normalize.DocumentsOf(verbsFor(c.rules, rule.Kind, name))
		if !entersDocuments && slices.ContainsFunc(documents, func(d normalize.Path) bool { return path.GoesPast(d.Pattern) }) {
			c.diagnostics = append(c.diagnostics, mistake(at, verb.wrongPath(),
				fmt.Sprintf("%s is inside a document, which is one string to Terraform. Name the whole string.", path)))
			return
		}
		reach := verb.Reach(path, fields.Type(), documents)
		if reach.PastString != nil && entersDocuments {
			hint = documentHint(value.PathName(value.WithoutItems(reach.PastString)))
		}
		for _, end := range reach.Ends {
			unfit = verb.checkEnd(fields, path, end)
			if !unfit.HasErrors() {
				return
			}
		}
		// The name that is furthest into the path is the one that the fewest types get to.
		isBetter := reach.Stuck != stuck && suggest(reach.Stuck, reach.Known) != "" && suggest(stuck, known) == ""
		if isBetter || stuck == "" {
			stuck, known = reach.Stuck, nil
		}
		if reach.Stuck == stuck {
			known = append(known, reach.Known...)
		}
	}
	if unfit == nil {
		unfit = hcl.Diagnostics{mistake(at, "No such path", noSuchPath(rule, path, stuck, known, hint))}
	}
	c.diagnostics = append(c.diagnostics, unfit...)
}

func noSuchPath(rule *Rule, path normalize.Path, stuck string, known []string, hint string) string {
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

func (v *verbBlock) checkEnd(fields schema.Object, path normalize.Path, end walk.End) hcl.Diagnostics {
	if reason := v.Misfit(fields, end); reason != "" {
		detail := fmt.Sprintf("%s %s.", value.PathName(end.Path), reason)
		needsContainer := v.Where != nil || v.HasKeys() || v.Name == normalize.Items
		if end.Type == cty.String && needsContainer {
			detail += documentHint(path.String())
		}
		return hcl.Diagnostics{mistake(v.paths[path.String()], v.wrongPath(), detail)}
	}
	item := cty.DynamicPseudoType
	if end.Type.IsCollectionType() {
		item = end.Type.ElementType()
	}
	if v.Where != nil {
		return syntaxOf(v.Where).check(map[string]cty.Type{normalize.Item: item})
	}
	var diagnostics hcl.Diagnostics
	for i, names := range v.Key {
		diagnostics = append(diagnostics, checkKeyPart(names, v.key[i], item)...)
	}
	return diagnostics
}

func (v *verbBlock) wrongPath() string {
	return strings.TrimSuffix("Wrong kind of path for "+string(v.Name), " for ")
}

func (v *verbBlock) checkFrom(name string, fields schema.Object) hcl.Diagnostics {
	switch field := fields[v.From]; {
	case field == nil:
		return hcl.Diagnostics{mistake(v.from, "No such attribute", fmt.Sprintf("%s has no attribute named %q.%s", name, v.From, suggest(v.From, fields.Names())))}
	case field.WriteOnly || field.Computed && !field.Optional:
		return hcl.Diagnostics{mistake(v.from, "Invalid from", fmt.Sprintf("from must name an attribute that the configuration sets and the plan keeps, and %q is not one.", v.From))}
	default:
		return nil
	}
}

func (c *checker) align(verb *verbBlock, name string, data schema.Object) hcl.Diagnostics {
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
