package rules

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
)

const (
	maxMistakes = 20
	maxSnippet  = 160
)

// Mistake is something wrong in a rules file.
type Mistake struct {
	Summary string `json:"summary"`
	Detail  string `json:"detail"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	// Snippet is the line of source.
	Snippet string `json:"snippet"`
}

// Body is all but the summary, laid out as Terraform lays out its own diagnostics.
func (m Mistake) Body() string {
	place := fmt.Sprintf("  on %s line %d", m.File, m.Line)
	if m.Snippet != "" {
		place += fmt.Sprintf(":\n  %4d: %s", m.Line, m.Snippet)
	}
	return place + "\n\n" + m.Detail
}

// Mistakes is the error for a rules file that cannot be used.
type Mistakes []Mistake

func (m Mistakes) Error() string {
	texts := make([]string, len(m))
	for i, mistake := range m {
		texts[i] = mistake.Summary + "\n\n" + mistake.Body()
	}
	return strings.Join(texts, "\n\n")
}

// sources holds the text of the rules file and of the presets that it uses, by name.
type sources map[string][]byte

func (s sources) explain(diagnostics hcl.Diagnostics) Mistakes {
	var mistakes Mistakes
	for _, diagnostic := range diagnostics[:min(len(diagnostics), maxMistakes)] {
		mistake := Mistake{Summary: diagnostic.Summary, Detail: diagnostic.Detail}
		if at := diagnostic.Subject; at != nil {
			mistake.File, mistake.Line, mistake.Column = at.Filename, at.Start.Line, at.Start.Column
			mistake.Snippet = lineAround(s[at.Filename], at.Start.Byte)
		}
		mistakes = append(mistakes, mistake)
	}
	return mistakes
}

func lineAround(text []byte, offset int) string {
	offset = min(offset, len(text))
	start := max(bytes.LastIndexByte(text[:offset], '\n')+1, offset-maxSnippet/2)
	line, _, _ := bytes.Cut(text[start:min(len(text), start+maxSnippet)], []byte("\n"))
	return strings.Map(func(r rune) rune {
		if r != '\t' && !unicode.IsGraphic(r) {
			return -1
		}
		return r
	}, string(line))
}

func mistake(at hcl.Range, summary, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at}
}

// suggest returns a sentence that names the nearest of known, with a space before it, or nothing.
func suggest[Text ~string](given Text, known []Text) string {
	best, least := Text(""), max(3, len(given)/3)+1
	for _, candidate := range known {
		if len(given) > len(candidate)+least {
			continue
		}
		if distance := levenshtein.Distance(strings.ToLower(string(given)), string(candidate), nil); distance < least {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}

func list[Text ~string](names []Text) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}
