package cli

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tfshim/tfshim/internal/escape"
)

// colour is an SGR parameter.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// painter colours text, if it is true.
type painter bool

func (e environment) painter(cmd *cobra.Command) painter {
	out, isFile := cmd.OutOrStdout().(*os.File)
	refused := slices.ContainsFunc(e.Variables, func(variable string) bool {
		return strings.HasPrefix(variable, "NO_COLOR=") && variable != "NO_COLOR=" || variable == "TERM=dumb"
	})
	return painter(isFile && !refused && term.IsTerminal(int(out.Fd())))
}

// paint is the way for every text from a trace to a terminal, so it also disarms control characters.
func (p painter) paint(c colour, text string) string {
	text = printable(text)
	if !bool(p) || c == plain {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

func printable(text string) string { return escape.Printable(text) }

// printableLines is printable for a text of ours that has several lines.
func printableLines(text string) string { return escape.Lines(text) }
