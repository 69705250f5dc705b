// Package manual reads the pages of the manual, for the tests that keep those pages true.
package manual

import (
	"os"
	"regexp"
	"strings"
)

// A Section is a heading with the text up to the next heading of any level.
type Section struct {
	Heading string
	// Prose is the text outside the code blocks.
	Prose  string
	Blocks []Block
}

// A Block is a fenced code block.
type Block struct {
	Language, Text string
}

// Read returns the sections of a Markdown page, in order.
func Read(path string) ([]Section, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var sections []Section
	var section Section
	var open *Block
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\r\n", "\n")) {
		language, isFence := strings.CutPrefix(strings.TrimSpace(line), "```")
		switch {
		case isFence && open == nil:
			open = &Block{Language: language}
		case isFence:
			section.Blocks, open = append(section.Blocks, *open), nil
		case open != nil:
			open.Text += line
		case strings.HasPrefix(line, "#"):
			sections = append(sections, section)
			section = Section{Heading: strings.TrimSpace(strings.TrimLeft(line, "#"))}
		default:
			section.Prose += line
		}
	}
	return append(sections, section), nil
}

// Anchor returns the fragment by which GitHub links to the section.
func (s Section) Anchor() string {
	kept := regexp.MustCompile(`[^\pL\pN_ -]`).ReplaceAllString(strings.ToLower(s.Heading), "")
	return strings.ReplaceAll(kept, " ", "-")
}

// Links returns the targets of the section's links. A code span holds no link.
func (s Section) Links() []string {
	var targets []string
	for _, link := range regexp.MustCompile(`\]\(([^)]*)\)`).FindAllStringSubmatch(s.withoutCode(), -1) {
		targets = append(targets, link[1])
	}
	return targets
}

func (s Section) withoutCode() string {
	return regexp.MustCompile("`[^`]*`").ReplaceAllString(s.Prose, "")
}

// File returns the file that a block is for. The block's first line names the file, as "# main.tf" or "# Add to main.tf".
func (b Block) File() (name string, appends bool) {
	match := regexp.MustCompile(`^# (Add to )?(\S+\.(?:tf|hcl))\n`).FindStringSubmatch(b.Text)
	if match == nil {
		return "", false
	}
	return match[2], match[1] != ""
}

// A Step is a command of a console block, and the output that the page quotes for it.
type Step struct {
	Command, Output string
}

// Steps returns the steps of a console block, in which "$ " starts each command.
func (b Block) Steps() []Step {
	if b.Language != "console" {
		return nil
	}
	var steps []Step
	for _, text := range strings.Split("\n"+b.Text, "\n$ ")[1:] {
		command, output, _ := strings.Cut(text, "\n")
		steps = append(steps, Step{command, output})
	}
	return steps
}

// Fails reports whether the page says that the command fails, by ending it with the comment "# fails".
func (s Step) Fails() bool { return strings.HasSuffix(s.Command, "# fails") }
