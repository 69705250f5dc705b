package repair

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// The summaries of the errors about owner.
const (
	OwnerUnknown      = "tfshim cannot tell whose value this is"
	OwnerContradicted = "tfshim found a configured value that a rule gives to others"
)

func (c *call) ownerQuestion(open normalize.Repairs) wire.Diagnostic {
	byVerb := c.merged(open)
	return wire.Diagnostic{Severity: wire.Error, Summary: OwnerUnknown, Detail: fmt.Sprintf(
		`At %s, state holds a value that your configuration does not set, and that ignore (%s) matches. Either you removed it, or someone else's value got into state before the rule applied. Nothing was changed.

Set owner in that ignore block, or add one of the two rules below to your rules file.

If you never set the value, this rule keeps it on the server:

%s

If the value was yours and you have removed it, this rule lets the plan remove it. The plan then removes every value in state that the rule matches and you do not set:

%s

If some matching values are yours and some are not, take the first rule and narrow it to other people's values. Pick an item with where, as in where = item.name == "...", or pick a resource with when.`,
		c.some(open.Paths()), originsOf(byVerb), c.answer(open, normalize.Others), c.answer(open, normalize.Shared))}
}

func (c *call) givenToOthers(found normalize.Repairs) wire.Diagnostic {
	return wire.Diagnostic{Severity: wire.Error, Summary: OwnerContradicted, Detail: fmt.Sprintf(
		`ignore (%s) says owner = "others" for %s, but your configuration sets it, or a default of the provider does. Under that rule, you could never remove the value from the server. Nothing was changed.

If the value is yours, narrow that block with keys, where or when, so that it names only what others set. Or give it owner = "shared", under which the plan removes each matching value that state holds and you do not set. For a preset, add a block of your own for your value, with owner = "shared".

If lifecycle's ignore_changes covers the value, take the value out of ignore_changes. That setting copies values from state into the configuration, where they look like yours. The rule already does the same job.`,
		originsOf(c.merged(found)), c.some(found.Paths()))}
}

// answer writes rules that state an owner for the open places and for nothing that their blocks do not match.
func (c *call) answer(open normalize.Repairs, owner normalize.Owner) string {
	var text strings.Builder
	source := ""
	for _, rule := range c.matched {
		var blocks []string
		for _, verb := range rule.Verbs {
			own := slices.DeleteFunc(slices.Clone(open), func(repair normalize.Repair) bool { return repair.Verb != verb })
			if len(own) > 0 {
				blocks = append(blocks, fmt.Sprintf("ignore {\n%s\nowner = %q\n}\n", c.selecting(verb, own.Paths()), owner))
			}
		}
		if len(blocks) == 0 {
			continue
		}
		if rule.When != nil {
			blocks = slices.Insert(blocks, 0, "when = "+rule.When.Text+"\n")
		}
		source = rule.Source
		fmt.Fprintf(&text, "resource %s {\n%s}\n", rules.Quote(c.request.Type), strings.Join(blocks, ""))
	}
	file := hclwrite.Format(fmt.Appendf(nil, "provider %s {\n%s}", rules.Quote(source), text.String()))
	// Core wraps the lines of a message that do not start with a space.
	return "  " + strings.ReplaceAll(string(file), "\n", "\n  ")
}

// selecting returns the arguments of a block that is verb, cut down to the keys at paths where those may be printed.
func (c *call) selecting(verb *normalize.Verb, paths []cty.Path) string {
	var names, keys, expressions []string
	narrows := verb.HasKeys() && slices.EqualFunc(paths, c.engine.Showable(paths...), func(whole, cut cty.Path) bool { return len(whole) == len(cut) })
	if narrows {
		for _, path := range paths {
			names = append(names, ruleName(path[:len(path)-1]))
			if key, _ := value.StepKey(path[len(path)-1]); normalize.Glob(key).IsLiteral() {
				keys = append(keys, key)
			} else {
				expressions = append(expressions, "^"+regexp.QuoteMeta(key)+"$")
			}
		}
	} else {
		for _, path := range verb.Paths {
			names = append(names, rules.Quote(path.String()))
		}
		for _, key := range verb.Keys {
			keys = append(keys, string(key))
		}
		for _, expression := range verb.KeyRegex {
			expressions = append(expressions, expression.String())
		}
	}
	lines := slices.Concat(listArgument("paths", names), listArgument("keys", quoted(keys)), listArgument("key_regex", quoted(expressions)))
	if verb.Where != nil {
		lines = append(lines, "where = "+verb.Where.Text)
	}
	if verb.NeverResend {
		lines = append(lines, `resend = "never"`)
	} else if verb.Resend != nil {
		lines = append(lines, fmt.Sprintf("resend = %t", *verb.Resend))
	}
	return strings.Join(lines, "\n")
}

func quoted(texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = rules.Quote(text)
	}
	return all
}

func listArgument(name string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	return []string{name + " = [" + strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ", ") + "]"}
}
