package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// Hint shows the drafts for one path in a sentence.
func Hint(drafts []Draft) string {
	b := blocksOf(drafts)[0]
	if len(b.arguments()) <= 1 {
		return b.text()
	}
	return b.header + " with " + strings.Join(b.arguments(), " and ")
}

// block is a verb's block. Its settings are the arguments after paths, each as NAME = VALUE.
type block struct {
	header          string
	paths, settings []string
}

// blocksOf gathers the keys of each path, and then the paths that have the same keys and settings.
func blocksOf(drafts []Draft) []*block {
	keys := map[string][]string{}
	pathOf := func(d Draft) string { return fmt.Sprint(d.Header(), d.settings(), placeKey(d.Path), d.Key == nil) }
	for _, d := range drafts {
		if d.Key != nil {
			keys[pathOf(d)] = append(keys[pathOf(d)], *d.Key)
		}
	}
	var blocks []*block
	byText, done := map[string]*block{}, map[string]bool{}
	for _, d := range drafts {
		if done[pathOf(d)] {
			continue
		}
		b := &block{header: d.Header(), settings: append(keySettings(keys[pathOf(d)]), d.settings()...)}
		text := fmt.Sprint(*b)
		if byText[text] == nil {
			byText[text], blocks = b, append(blocks, b)
		}
		byText[text].paths, done[pathOf(d)] = append(byText[text].paths, value.PathName(d.Path)), true
	}
	slices.SortStableFunc(blocks, func(a, b *block) int { return cmp.Compare(a.header, b.header) })
	return blocks
}

func keySettings(keys []string) []string {
	var literals, expressions []string
	for _, key := range keys {
		if key != "" && normalize.Glob(key).IsLiteral() {
			literals = append(literals, rules.Quote(key))
		} else {
			// keys cannot spell a star, and refuses an empty key.
			expressions = append(expressions, rules.Quote("^"+regexp.QuoteMeta(key)+"$"))
		}
	}
	return stated("keys = "+list(literals), "key_regex = "+list(expressions))
}

func (d Draft) settings() []string {
	return stated("unit = "+rules.Quote(d.Spelling.Unit()), "key = ["+d.ItemKey+"]", "from = "+d.From, "inputs = "+list(d.Inputs),
		map[bool]string{true: `on = "change"`}[d.OnChange && len(d.Inputs) == 0],
		"where = "+d.Where, "owner = "+rules.Quote(string(d.Owner)), "resend = "+d.Resend, map[bool]string{true: "even_if_configured = true"}[d.EvenIfConfigured])
}

// stated leaves out the arguments that have no value.
func stated(arguments ...string) []string {
	return slices.DeleteFunc(arguments, func(argument string) bool {
		_, text, _ := strings.Cut(argument, " = ")
		return slices.Contains([]string{"", `""`, "[]"}, text)
	})
}

func list(items []string) string {
	return "[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(items))), ", ") + "]"
}

func (b *block) arguments() []string { return append(stated("paths = "+list(b.paths)), b.settings...) }

func (b *block) text() string {
	switch arguments := b.arguments(); len(arguments) {
	case 0:
		return b.header + " {}"
	case 1:
		return b.header + " { " + arguments[0] + " }"
	default:
		return b.header + " {\n" + indented(aligned(arguments)) + "\n}"
	}
}

// aligned puts the arguments on lines of their own, as `terraform fmt` would.
func aligned(arguments []string) string {
	width := 0
	for _, argument := range arguments {
		width = max(width, strings.Index(argument, " = "))
	}
	for i, argument := range arguments {
		name, text, _ := strings.Cut(argument, " = ")
		arguments[i] = fmt.Sprintf("%-*s = %s", width, name, text)
	}
	return strings.Join(arguments, "\n")
}

// Section is one resource type's part of a provider block.
type Section struct {
	Addition
	Name, Reason string
	Unproven     bool
}

// RulesText writes a provider block. It leaves the host out, so that it fits Terraform's registry and OpenTofu's.
func RulesText(address string, sections ...Section) string {
	var parts, presets []string
	unprovenPresets := false
	for _, s := range sections {
		for _, name := range s.Presets {
			presets, unprovenPresets = append(presets, rules.Quote(name)), unprovenPresets || s.Unproven
		}
		byRule := map[string][]Draft{}
		for _, d := range s.Drafts {
			byRule[string(d.kind())+d.When] = append(byRule[string(d.kind())+d.When], d)
		}
		for _, rule := range slices.Sorted(maps.Keys(byRule)) {
			parts = append(parts, s.ruleText(byRule[rule]))
		}
	}
	if len(presets) > 0 {
		parts = slices.Insert(parts, 0, fmt.Sprintf("%s  use = %s\n", unprovenMark(unprovenPresets), list(presets)))
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("provider %s {\n%s}\n", rules.Quote(SourceOf(address)), strings.Join(parts, "\n"))
}

func unprovenMark(unproven bool) string {
	if unproven {
		return "  # Unproven: no replay has shown that this works.\n"
	}
	return ""
}

// SourceOf returns a provider's address without its host.
func SourceOf(address string) string {
	parts := strings.Split(address, "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

func (s Section) ruleText(drafts []Draft) string {
	var parts []string
	if scope := stated("reason = "+rules.Quote(s.reason(drafts)), "when = "+drafts[0].When); len(scope) > 0 {
		parts = append(parts, indented(indented(aligned(scope)))+"\n")
	}
	for _, b := range blocksOf(drafts) {
		parts = append(parts, indented(indented(b.text())))
	}
	return fmt.Sprintf("%s  %s %s {\n%s\n  }\n", unprovenMark(s.Unproven), drafts[0].kind(), rules.Quote(s.Name), strings.Join(parts, "\n"))
}

// reason says what was seen where, and then what came of it.
func (s Section) reason(drafts []Draft) string {
	places := map[string][]cty.Path{}
	for _, d := range drafts {
		if d.Seen != "" && s.Reason != "" {
			places[d.Seen] = append(places[d.Seen], d.Place())
		}
	}
	text := ""
	for _, seen := range slices.Sorted(maps.Keys(places)) {
		text += fmt.Sprintf("%s: %s. ", brief.List(value.PathNames(places[seen]), 3), seen)
	}
	return text + s.Reason
}
