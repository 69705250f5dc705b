package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// Hint shows the drafts for one path in a sentence.
func Hint(drafts []Draft) string {
	lines := blocksOf(drafts)[0].lines()
	if len(lines) == 1 {
		return lines[0]
	}
	var arguments []string
	for _, line := range lines[1 : len(lines)-1] {
		name, value, _ := strings.Cut(line, "=")
		arguments = append(arguments, strings.TrimSpace(name)+" ="+value)
	}
	return drafts[0].Header() + " with " + strings.Join(arguments, " and ")
}

// block is a verb's block, which holds the drafts that differ only in their path or only in their key.
type block struct {
	Draft
	paths, keys, expressions []string
}

func blocksOf(drafts []Draft) []*block {
	var blocks []*block
	for _, d := range drafts {
		path := value.PathName(d.Path)
		i := slices.IndexFunc(blocks, func(b *block) bool {
			return b.Header() == d.Header() && b.Spelling == d.Spelling && b.OnChange == d.OnChange && b.Where == d.Where && b.From == d.From && b.ItemKey == d.ItemKey &&
				b.Owner == d.Owner && (b.Key == nil) == (d.Key == nil) && (d.Key == nil || b.paths[0] == path)
		})
		if i < 0 {
			i, blocks = len(blocks), append(blocks, &block{Draft: d})
		}
		b := blocks[i]
		if path != "" && !slices.Contains(b.paths, path) {
			b.paths = append(b.paths, path)
		}
		switch {
		case d.Key == nil:
		case *d.Key != "" && rules.Glob(*d.Key).IsLiteral():
			b.keys = append(b.keys, rules.Quote(*d.Key))
		default:
			// keys cannot spell a star, and refuses an empty key.
			b.expressions = append(b.expressions, rules.Quote("^"+regexp.QuoteMeta(*d.Key)+"$"))
		}
	}
	slices.SortStableFunc(blocks, func(a, b *block) int { return cmp.Compare(a.Header(), b.Header()) })
	return blocks
}

func (b *block) lines() []string {
	var arguments [][2]string
	for _, list := range []struct {
		name  string
		items []string
	}{{"paths", b.paths}, {"keys", b.keys}, {"key_regex", b.expressions}} {
		if len(list.items) > 0 {
			arguments = append(arguments, [2]string{list.name, "[" + strings.Join(slices.Sorted(slices.Values(list.items)), ", ") + "]"})
		}
	}
	if unit := b.Spelling.Unit(); unit != "" {
		arguments = append(arguments, [2]string{"unit", rules.Quote(unit)})
	}
	if b.ItemKey != "" {
		arguments = append(arguments, [2]string{"key", "[" + b.ItemKey + "]"})
	}
	if b.From != "" {
		arguments = append(arguments, [2]string{"from", b.From})
	}
	if b.OnChange {
		arguments = append(arguments, [2]string{"on", `"change"`})
	}
	if b.Where != "" {
		arguments = append(arguments, [2]string{"where", b.Where})
	}
	if b.Owner != "" {
		arguments = append(arguments, [2]string{"owner", rules.Quote(string(b.Owner))})
	}
	switch len(arguments) {
	case 0:
		return []string{b.Header() + " {}"}
	case 1:
		return []string{fmt.Sprintf("%s { %s = %s }", b.Header(), arguments[0][0], arguments[0][1])}
	}
	width := len(slices.MaxFunc(arguments, func(a, b [2]string) int { return len(a[0]) - len(b[0]) })[0])
	lines := []string{b.Header() + " {"}
	for _, argument := range arguments {
		lines = append(lines, fmt.Sprintf("  %-*s = %s", width, argument[0], argument[1]))
	}
	return append(lines, "}")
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
	slices.Sort(presets)
	if len(presets) > 0 {
		parts = slices.Insert(parts, 0, fmt.Sprintf("%s  use = [%s]\n", unprovenMark(unprovenPresets), strings.Join(slices.Compact(presets), ", ")))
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
	var lines []string
	if s.Reason != "" {
		lines = append(lines, "reason = "+rules.Quote(s.Reason))
	}
	if when := drafts[0].When; when != "" {
		lines = append(lines, "when   = "+when)
	}
	text := fmt.Sprintf("%s  %s %s {\n", unprovenMark(s.Unproven), drafts[0].kind(), rules.Quote(s.Name))
	if len(lines) > 0 {
		text += "    " + strings.Join(lines, "\n    ") + "\n\n"
	}
	for _, b := range blocksOf(drafts) {
		text += "    " + strings.Join(b.lines(), "\n    ") + "\n"
	}
	return text + "  }\n"
}
