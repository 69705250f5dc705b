package hidden

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tfshim/tfshim/internal/escape"
)

// maxMarkdown keeps the table within the 65,536 characters of a comment on GitHub.
const maxMarkdown = 60_000

// Report is the outcome of both plans.
type Report struct {
	// OK is false if one of the plans failed.
	OK bool `json:"ok"`
	// Against is the rules file of the baseline, or "" for no rules.
	Against string `json:"against,omitempty"`
	// Failed is "rules" or "baseline", for the plan that could not be made.
	Failed      string       `json:"failed,omitempty"`
	Differences []Difference `json:"differences"`
}

// The values of Report.Failed.
const (
	FailedWithRules = "rules"
	FailedBaseline  = "baseline"
)

// baseline names the second plan. quote keeps a file's name from being taken for markup.
func (r Report) baseline(quote func(string) string) string {
	if r.Against == "" {
		return "with no rules"
	}
	return "with " + quote(r.Against)
}

func (r Report) headline(quote func(string) string) string {
	switch {
	case r.Failed == FailedWithRules:
		return "The plan with the rules fails, so there is nothing to compare. To see the error, repeat the plan with `tfshim run --` before it."
	case r.Failed == FailedBaseline && r.Against == "":
		return "The plan with no rules fails, and the plan with the rules passes. To see the error that they repair, repeat the plan with `TFSHIM_DISABLE=1 tfshim run --` before it."
	case r.Failed == FailedBaseline:
		return fmt.Sprintf("The plan %s fails, and the plan with the rules passes. To see the error, give that file to `tfshim run --rules`.", r.baseline(quote))
	case len(r.Differences) == 0 && r.Against == "":
		return "The rules hide nothing: the plan is the same with no rules."
	case len(r.Differences) == 0:
		return fmt.Sprintf("The plan with the rules is the same as the plan %s.", r.baseline(quote))
	}
	return fmt.Sprintf("The plan with the rules differs from the plan %s.", r.baseline(quote))
}

// legend has a line for each effect that the report shows.
func (r Report) legend(quote func(string) string) []string {
	shown := map[Effect]bool{}
	for _, d := range r.Differences {
		for _, place := range d.Paths {
			shown[place.Effect] = true
		}
	}
	meanings := map[Effect]string{
		Hidden:  "only the plan " + r.baseline(quote) + " changes the path",
		Added:   "only the plan with the rules changes the path",
		Altered: "both plans change the path, in different ways",
	}
	var lines []string
	for _, effect := range []Effect{Hidden, Added, Altered} {
		if shown[effect] {
			lines = append(lines, fmt.Sprintf("%q means that %s.", effect, meanings[effect]))
		}
	}
	return lines
}

// Text is for a terminal.
func (r Report) Text() string {
	lines := []string{r.headline(escape.Printable)}
	for _, d := range r.Differences {
		lines = append(lines, "", fmt.Sprintf("%s: %s with the rules, %s %s", escape.Printable(d.Address), d.Action, d.BaselineAction, r.baseline(escape.Printable)))
		for _, place := range d.Paths {
			lines = append(lines, fmt.Sprintf("  %-7s  %s", place.Effect, escape.Printable(cmp.Or(place.Path, "(the whole value)"))))
		}
	}
	if legend := r.legend(escape.Printable); len(legend) > 0 {
		lines = append(append(lines, ""), legend...)
	}
	return strings.Join(lines, "\n") + "\n"
}

// Markdown is for a comment on a pull request. Every address, key and file name in it is a code span.
func (r Report) Markdown() string {
	text := "## What tfshim's rules hide\n\n" + r.headline(escape.Code) + "\n"
	if len(r.Differences) == 0 {
		return text
	}
	var table strings.Builder
	left := 0
	for _, d := range r.Differences {
		places := d.Paths
		if len(places) == 0 {
			places = []Place{{Effect: Altered}}
		}
		for _, place := range places {
			path := "the whole"
			if place.Path != "" {
				path = escape.Cell(place.Path)
			}
			row := fmt.Sprintf("| %s | %s | %s | %s | %s |\n", escape.Cell(d.Address), escape.Cell(d.Action), escape.Cell(d.BaselineAction), path, place.Effect)
			if left > 0 || table.Len()+len(row) > maxMarkdown {
				left++
			} else {
				table.WriteString(row)
			}
		}
	}
	text += "\n| Address | With the rules | In the other plan | Path | Effect |\n|---|---|---|---|---|\n" + table.String() + "\n" + strings.Join(r.legend(escape.Code), " ") + "\n"
	if left > 0 {
		text += fmt.Sprintf("\n%d more rows are left out. `tfshim hidden` without `--markdown` lists them all.\n", left)
	}
	return text
}
