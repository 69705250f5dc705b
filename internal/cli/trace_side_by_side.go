package cli

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/history"
)

// maxCell is the width at which a value is cut. --json has it whole.
const maxCell = 32

type cell struct {
	text   string
	colour colour
}

func printSideBySide(cmd *cobra.Command, p painter, sides history.Table) {
	names, calls := []cell{{}}, []cell{{"call", plain}}
	for _, column := range sides.Columns {
		if column.Null {
			column.Name += " (none)"
		}
		names, calls = append(names, cell{column.Name, bold}), append(calls, cell{column.Call, plain})
	}
	table, repaired := [][]cell{names, calls}, false
	for _, row := range sides.Rows {
		shown, said := []cell{{row.Path, plain}}, []cell{{"  provider said", green}}
		for _, c := range row.Cells {
			value := cell{shortened(c.Value), plain}
			if c.Upstream != "" {
				value = cell{value.text + " *", green}
			}
			shown, said = append(shown, value), append(said, cell{shortened(c.Upstream), plain})
		}
		table = append(table, shown)
		if slices.ContainsFunc(row.Cells, func(c history.Cell) bool { return c.Upstream != "" }) {
			table, repaired = append(table, said), true
		}
	}

	printf(cmd, "%s  %s\n\n", p.paint(bold, sides.Type), printable(sides.Provider))
	printTable(cmd, p, table)
	if len(sides.Rows) == 0 {
		printf(cmd, "\nNothing differs.\n")
	}
	if repaired {
		printf(cmd, "\n* changed by tfshim\n")
	}
}

func shortened(text string) string {
	if runes := []rune(text); len(runes) > maxCell {
		return string(runes[:maxCell-3]) + "..."
	}
	return text
}

// printTable pads by itself, since text/tabwriter counts a colour's codes as width.
func printTable(cmd *cobra.Command, p painter, table [][]cell) {
	widths := make([]int, len(table[0]))
	for _, row := range table {
		for i, c := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(c.text))
		}
	}
	for _, row := range table {
		var line strings.Builder
		for i, c := range row {
			line.WriteString(p.paint(c.colour, c.text) + strings.Repeat(" ", widths[i]+2-utf8.RuneCountInString(c.text)))
		}
		printf(cmd, "%s\n", strings.TrimRight(line.String(), " "))
	}
}
