package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// draft is one verb at one path.
type draft struct {
	verb rules.Name
	// path has no items.
	path     cty.Path
	spelling value.Spelling
	onChange bool
	key      *string
	where    string
}

// quoted writes text as an HCL string that means just that text.
func quoted(text string) string {
	return strings.TrimSuffix(strings.TrimPrefix(normalize.Format(cty.IndexStringPath(text)), "["), "]")
}

func (d draft) header() string {
	if d.verb == rules.Equivalent {
		return fmt.Sprintf("%s %q", d.verb, d.spelling)
	}
	return string(d.verb)
}

// hint shows the drafts for one path in a sentence.
func hint(drafts []draft) string {
	lines := blocksOf(drafts)[0].lines()
	if len(lines) == 1 {
		return lines[0]
	}
	var arguments []string
	for _, line := range lines[1 : len(lines)-1] {
		name, value, _ := strings.Cut(line, "=")
		arguments = append(arguments, strings.TrimSpace(name)+" ="+value)
	}
	return drafts[0].header() + " with " + strings.Join(arguments, " and ")
}

// covers reports whether d makes other needless.
func (d draft) covers(other draft) bool {
	if d.verb != other.verb || d.spelling != other.spelling || other.onChange && !d.onChange ||
		len(d.path) > len(other.path) || !related(d.path, other.path) {
		return false
	}
	if d.key == nil && d.where == "" {
		return true
	}
	return len(d.path) == len(other.path) && d.where == other.where && (d.key == nil || other.key != nil && *d.key == *other.key)
}

// with adds a draft unless one of the others covers it, and drops those that it covers.
func with(drafts []draft, d draft) []draft {
	if slices.ContainsFunc(drafts, func(other draft) bool { return other.covers(d) }) {
		return drafts
	}
	return append(slices.DeleteFunc(slices.Clone(drafts), d.covers), d)
}

// addition is what to add to the rules for one resource type.
type addition struct {
	presets []string
	drafts  []draft
}

func (a addition) empty() bool { return len(a.presets)+len(a.drafts) == 0 }

func (a addition) plus(other addition) addition {
	a.presets = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.presets, other.presets))))
	for _, d := range other.drafts {
		a.drafts = with(a.drafts, d)
	}
	return a
}

// block is a verb's block, which holds the drafts that differ only in their path or only in their key.
type block struct {
	draft
	paths, keys, expressions []string
}

func blocksOf(drafts []draft) []*block {
	var blocks []*block
	for _, d := range drafts {
		path := normalize.Format(d.path)
		i := slices.IndexFunc(blocks, func(b *block) bool {
			return b.header() == d.header() && b.onChange == d.onChange && b.where == d.where &&
				(b.key == nil) == (d.key == nil) && (d.key == nil || b.paths[0] == path)
		})
		if i < 0 {
			i, blocks = len(blocks), append(blocks, &block{draft: d})
		}
		b := blocks[i]
		if !slices.Contains(b.paths, path) {
			b.paths = append(b.paths, path)
		}
		switch {
		case d.key == nil:
		case *d.key != "" && rules.Glob(*d.key).IsLiteral():
			b.keys = append(b.keys, quoted(*d.key))
		default:
			// keys cannot spell a star, and refuses an empty key.
			b.expressions = append(b.expressions, quoted("^"+regexp.QuoteMeta(*d.key)+"$"))
		}
	}
	slices.SortStableFunc(blocks, func(a, b *block) int { return cmp.Compare(a.header(), b.header()) })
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
		return []string{fmt.Sprintf("%s { paths = %s }", b.header(), arguments[0][1])}
	}
	width := len(slices.MaxFunc(arguments, func(a, b [2]string) int { return len(a[0]) - len(b[0]) })[0])
	lines := []string{b.header() + " {"}
	for _, argument := range arguments {
		lines = append(lines, fmt.Sprintf("  %-*s = %s", width, argument[0], argument[1]))
	}
	return append(lines, "}")
}

// section is one resource type's part of a provider block.
type section struct {
	addition
	name, reason string
	unproven     bool
}

// rulesText writes a provider block. It leaves the host out, so that it fits Terraform's registry and OpenTofu's.
func rulesText(address string, sections ...section) string {
	var parts, presets []string
	unprovenPresets := false
	for _, s := range sections {
		for _, name := range s.presets {
			presets, unprovenPresets = append(presets, quoted(name)), unprovenPresets || s.unproven
		}
		if len(s.drafts) == 0 {
			continue
		}
		text := fmt.Sprintf("%s  resource %s {\n", unprovenMark(s.unproven), quoted(s.name))
		if s.reason != "" {
			text += fmt.Sprintf("    reason = %s\n\n", quoted(s.reason))
		}
		for _, b := range blocksOf(s.drafts) {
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
	return fmt.Sprintf("provider %s {\n%s}\n", quoted(sourceOf(address)), strings.Join(parts, "\n"))
}

func unprovenMark(unproven bool) string {
	if unproven {
		return "  # Unproven: the trace could not show that this works.\n"
	}
	return ""
}

func sourceOf(address string) string {
	parts := strings.Split(address, "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}
