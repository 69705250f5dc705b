package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/history"
)

// maxReported is how many paths a list or a table has, so that a section fits in an issue.
const maxReported = 40

// Markdown writes a section for each bug, which can be filed by itself and read without tfshim.
func Markdown(bugs []Bug, shimVersion string) string {
	if len(bugs) == 0 {
		return "There is no fault of a provider to report.\n"
	}
	var sections []string
	for _, bug := range bugs {
		parts := []string{bug.heading(), bug.facts(shimVersion), bug.errorText(), bug.cause(), bug.differences(), bug.sideBySide()}
		sections = append(sections, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")+"\n")
	}
	return strings.Join(sections, "\n")
}

func (b Bug) heading() string {
	summary := b.Error
	// An error that we do not know comes from a log, and may hold any text.
	if meaningOf(contract.Failure(summary)) == "" {
		summary = escape.Code(summary)
	}
	return fmt.Sprintf("## %s: %s", escape.Code(cmp.Or(b.Type, b.Provider)), summary)
}

func (b Bug) facts(shimVersion string) string {
	provider := escape.Code(b.Provider) + ", version " + recorded(b.Version)
	if b.Protocol != 0 {
		provider += fmt.Sprintf(", plugin protocol %d", b.Protocol)
	}
	lines := []string{"- Provider: " + provider, "- Terraform or OpenTofu: version " + recorded(b.CoreVersion)}
	if b.Type != "" {
		lines = append(lines, "- Type: "+escape.Code(b.Type))
	}
	if b.Kind != "" {
		lines = append(lines, "- Kind of the manifest: "+escape.Code(b.Kind))
	}
	step := "- Step: " + escape.Code(b.Step)
	if times := max(len(b.Calls), len(b.Addresses)); times > 1 {
		step += fmt.Sprintf(", seen %d times", times)
	}
	source := "the provider's calls"
	if len(b.Calls) == 0 {
		source = "Terraform's output"
	}
	return strings.Join(append(lines, step, fmt.Sprintf("- Written from %s by tfshim %s", source, escape.Code(shimVersion))), "\n")
}

func recorded(version string) string {
	if version == "" {
		return "not recorded"
	}
	return escape.Code(version)
}

// errorText is an indented code block, which no text inside can end.
func (b Bug) errorText() string {
	if len(b.Quoted) == 0 {
		return ""
	}
	lines := append([]string{"Error: " + b.Error}, b.Quoted[:min(len(b.Quoted), maxReported)]...)
	for i, line := range lines {
		lines[i] = "    " + escape.Printable(line)
	}
	return "Terraform's error, with the values masked:\n\n" + strings.Join(lines, "\n")
}

func (b Bug) cause() string {
	text := meaningOf(contract.Failure(b.Error))
	if b.Rehearsed {
		text += " Terraform did not make the second plan: tfshim did, with sample values in place of the unknown inputs."
	}
	if b.Ambiguous {
		text += " Several resources of this type look the same to the provider, so the two plans may be of different ones."
	}
	return strings.TrimSpace(text)
}

func meaningOf(failure contract.Failure) string {
	return map[contract.Failure]string{
		contract.InvalidPlan: "`PlanResourceChange` returned a plan that does not agree with the configuration. " +
			"It may differ only where an attribute is computed and not configured, or keeps its prior value.",
		contract.InconsistentPlan: "Terraform calls `PlanResourceChange` again during the apply, when all inputs are known. " +
			"The second plan changed what the first had given as known. A value that can still change must be planned as unknown.",
		contract.InconsistentResult: "`ApplyResourceChange` returned a state that differs from what was planned as known.",
		contract.InvalidResult:      "`ApplyResourceChange` returned a state that Terraform cannot store. Every value must be known after the apply.",
		diagnose.EndlessDiff:        "The plan shows a change although the configuration asks for none, and applying it does not settle that.",
		diagnose.StaleValue: "A value was planned as known, and then changed. Terraform lets the legacy SDK do that, " +
			"and fails whatever used the planned value. A value that can still change must be planned as unknown.",
		diagnose.ProviderError: "The provider's message is left out here, since it can quote values.",
		diagnose.Unfinished:    "The call began and got no reply: the provider crashed, hung or was stopped.",
	}[failure]
}

func (b Bug) differences() string {
	var lines []string
	for _, d := range b.Differences {
		line := d.What
		// What differs can name a key or a type.
		if strings.Trim(line, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 ,'") != "" {
			line = escape.Code(line)
		}
		if d.Path != "" {
			line = escape.Code(d.Path) + ": " + line
		}
		lines = append(lines, "- "+line)
	}
	return strings.Join(brief.Lines(lines, maxReported, "- "), "\n")
}

const legend = "The paths at fault are in bold, and those that are the same throughout are left out. A letter stands for a value, and the same " +
	"letter for the same value. `-` is null or absent."

// sideBySide shows what the provider said, and not what the shim made of it.
func (b Bug) sideBySide() string {
	if len(b.Table.Rows) == 0 {
		return ""
	}
	header, columns := []string{"Path"}, []int{}
	for i, column := range b.Table.Columns {
		// A create has no state before it.
		if i > 0 || !column.Null {
			header, columns = append(header, columnTitle(column)), append(columns, i)
		}
	}
	lines := []string{tableLine(header), "|" + strings.Repeat("---|", len(header))}
	var atFault, others []history.Row
	paths := b.Paths()
	for _, row := range b.Table.Rows {
		if row.IsAt(paths) {
			atFault = append(atFault, row)
		} else {
			others = append(others, row)
		}
	}
	rows, names, notes := slices.Concat(atFault, others), letters{}, legend
	for i, row := range rows[:min(len(rows), maxReported)] {
		cells := []string{escape.Cell(row.Path)}
		if i < len(atFault) {
			cells[0] = "**" + cells[0] + "**"
		}
		for _, column := range columns {
			cells = append(cells, names.of(cmp.Or(row.Cells[column].Upstream, row.Cells[column].Value)))
		}
		lines = append(lines, tableLine(cells))
	}
	if more := len(rows) - maxReported; more > 0 {
		notes += fmt.Sprintf(" %d more paths differ.", more)
	}
	if slices.ContainsFunc(rows, wasRepaired) {
		notes += " These are the provider's own replies. A workaround changed some of them before Terraform saw them, which bears on the later calls."
	}
	return strings.Join(lines, "\n") + "\n\n" + notes
}

func wasRepaired(row history.Row) bool {
	return slices.ContainsFunc(row.Cells, func(cell history.Cell) bool { return cell.Upstream != "" })
}

func tableLine(cells []string) string { return "| " + strings.Join(cells, " | ") + " |" }

func columnTitle(column history.Column) string {
	title := cmp.Or(map[string]string{
		"stored": "State before Read", "prior": "Prior state", "config": "Configuration",
		"first plan": "Plan", "re-plan": "Plan during apply", "result": "Result of apply",
	}[column.Name], column.Name)
	if column.Null {
		title += " (none)"
	}
	return title
}

// letters names the values of one table: A to Z, then AA.
type letters map[string]string

// of returns a letter for every cell that is not listed here, so a new kind of cell cannot give a value away.
func (l letters) of(cell string) string {
	switch cell {
	case "(unknown)":
		return "unknown"
	case "(below)":
		return "has items"
	case "-", `""`, "0", "true", "false", "[]", "[null]", "{}":
		return escape.Code(cell)
	}
	if l[cell] == "" {
		name := ""
		for n := len(l) + 1; n > 0; n = (n - 1) / 26 {
			name = string(rune('A'+(n-1)%26)) + name
		}
		l[cell] = name
	}
	return l[cell]
}
