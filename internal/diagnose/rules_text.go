package diagnose

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// Quoted writes text as an HCL string that means just that text.
func Quoted(text string) string {
	return strings.TrimSuffix(strings.TrimPrefix(value.PathName(cty.IndexStringPath(text)), "["), "]")
}

// hint shows the drafts for one path in a sentence.
func hint(drafts []Draft) string {
	lines := BlocksOf(drafts)[0].lines()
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

func BlocksOf(drafts []Draft) []*block {
	var blocks []*block
	for _, d := range drafts {
		path := value.PathName(d.path)
		i := slices.IndexFunc(blocks, func(b *block) bool {
			return b.Header() == d.Header() && b.onChange == d.onChange && b.where == d.where &&
				(b.Key == nil) == (d.Key == nil) && (d.Key == nil || b.paths[0] == path)
		})
		if i < 0 {
			i, blocks = len(blocks), append(blocks, &block{Draft: d})
		}
		b := blocks[i]
		if !slices.Contains(b.paths, path) {
			b.paths = append(b.paths, path)
		}
		switch {
		case d.Key == nil:
		case *d.Key != "" && rules.Glob(*d.Key).IsLiteral():
			b.keys = append(b.keys, Quoted(*d.Key))
		default:
			// keys cannot spell a star, and refuses an empty key.
			b.expressions = append(b.expressions, Quoted("^"+regexp.QuoteMeta(*d.Key)+"$"))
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
	if b.onChange {
		arguments = append(arguments, [2]string{"on", `"change"`})
	}
	if b.where != "" {
		arguments = append(arguments, [2]string{"where", b.where})
	}
	if len(arguments) == 1 {
		return []string{fmt.Sprintf("%s { paths = %s }", b.Header(), arguments[0][1])}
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
			presets, unprovenPresets = append(presets, Quoted(name)), unprovenPresets || s.Unproven
		}
		if len(s.Drafts) == 0 {
			continue
		}
		text := fmt.Sprintf("%s  resource %s {\n", unprovenMark(s.Unproven), Quoted(s.Name))
		if s.Reason != "" {
			text += fmt.Sprintf("    reason = %s\n\n", Quoted(s.Reason))
		}
		for _, b := range BlocksOf(s.Drafts) {
			text += "    " + strings.Join(b.lines(), "\n    ") + "\n"
		}
		parts = append(parts, text+"  }\n")
	}
	if slices.Sort(presets); len(presets) > 0 {
		parts = slices.Insert(parts, 0, fmt.Sprintf("%s  use = [%s]\n", unprovenMark(unprovenPresets), strings.Join(slices.Compact(presets), ", ")))
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("provider %s {\n%s}\n", Quoted(SourceOf(address)), strings.Join(parts, "\n"))
}

func unprovenMark(unproven bool) string {
	if unproven {
		return "  # Unproven: the trace could not show that this works.\n"
	}
	return ""
}

func SourceOf(address string) string {
	parts := strings.Split(address, "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}
