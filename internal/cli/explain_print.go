package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/rules"
)

// What a finding lists as text. --json has all.
const (
	maxListedPlaces      = 3
	maxListedDifferences = 20
)

// input is what explain has read, as its messages call it.
type input string

const (
	traceInput input = "trace"
	logInput   input = "log"
)

func printExplanation(cmd *cobra.Command, p painter, explanation explain.Explanation, from input, written string) {
	printFindings(cmd, p, explanation.Findings, from, "tfshim can draft no safe rule for this.")
	if len(explanation.Findings) == 0 {
		printf(cmd, "The %s shows no failure.\n\n", from)
	}
	printAccounts(cmd, p, explanation.Changes)
	for _, note := range explanation.Notes {
		printf(cmd, "%s %s\n\n", p.paint(yellow, "Note:"), printableLines(note))
	}
	switch {
	case written != "":
		printf(cmd, "Added to %s:\n\n%s", printable(written), explanation.Rules)
	case explanation.Rules != "":
		printf(cmd, "Add this to %s, or run again with --write:\n\n%s", rules.FileName, explanation.Rules)
	case len(explanation.Findings) > 0 && explanation.OK:
		printf(cmd, "There is nothing to add to the rules.\n")
	}
	// The commands come last, where the end of a long output is seen.
	var commands []string
	for _, f := range explanation.Findings {
		commands = append(commands, f.Commands...)
	}
	if len(commands) > 0 {
		printf(cmd, "\nBefore the next apply, run this in the root module:\n\n")
	}
	for _, command := range commands {
		printf(cmd, "  %s\n", printable(command))
	}
}

func printFindings(cmd *cobra.Command, p painter, findings []explain.Finding, from input, failing string) {
	for _, f := range findings {
		title := strings.TrimSuffix(strings.TrimPrefix(f.Type+": "+f.Error, ": "), ": ")
		place := "at " + f.Step
		if places := listPlaces(f.Whence); places != "" {
			place += fmt.Sprintf(", in %s of %s", places, f.Provider)
		}
		printf(cmd, "%s\n  %s\n", p.paint(bold, title), printable(strings.TrimSuffix(place, " of ")))
		var differences []string
		for _, d := range f.Differences {
			differences = append(differences, printable(d.String()))
		}
		for _, line := range brief.Lines(differences, maxListedDifferences, "") {
			printf(cmd, "    %s\n", line)
		}
		if len(f.Rules) > 0 {
			printf(cmd, "  Rule: %s\n", strings.Join(f.Rules, ", "))
		}
		status := statusOf(f, from, failing)
		printf(cmd, "  %s\n", p.paint(status.colour, status.text))
		for _, advice := range f.Advice {
			printf(cmd, "  %s\n", printable(advice))
		}
		printf(cmd, "\n")
	}
}

func statusOf(f explain.Finding, from input, failing string) cell {
	switch {
	case f.Status == explain.Fails && len(f.Rules) > 0:
		return cell{"That rule repairs only a part of the failure.", red}
	case f.Status == explain.Repaired && from == logInput:
		return cell{"Today's rules cover this failure. To use them, put `tfshim run --` before your command.", green}
	}
	return map[explain.Status]cell{
		explain.Fails:      {failing, red},
		explain.Repaired:   {"Today's rules repair this.", green},
		explain.Proven:     {"Proven: with the new rules, a replay of the trace passes.", green},
		explain.Unproven:   {fmt.Sprintf("Unproven: the %s lacks %s.", from, f.Lacks), yellow},
		explain.CannotTell: {"The replay cannot tell: the trace lacks " + f.Lacks + ".", yellow},
	}[f.Status]
}

func printAccounts(cmd *cobra.Command, p painter, accounts []explain.Account) {
	if len(accounts) == 0 {
		return
	}
	printf(cmd, "%s\n", p.paint(bold, "Other changes"))
	for _, a := range accounts {
		line := fmt.Sprintf("%s %s, in %s: %s", a.Action, a.Type, listPlaces(a.Whence), a.Verdict)
		if len(a.Paths) > 0 {
			line += " (" + brief.List(a.Paths, maxListedDifferences) + ")"
		}
		printf(cmd, "  %s\n", printable(line))
	}
	printf(cmd, "\n")
}

func listPlaces(w explain.Whence) string {
	addresses, calls := brief.List(w.Addresses, maxListedPlaces), "calls "+brief.List(w.Calls, maxListedPlaces)
	if len(w.Calls) == 1 {
		calls = "call " + w.Calls[0]
	}
	switch {
	case len(w.Calls) == 0:
		return addresses
	case len(w.Addresses) == 0:
		return calls
	}
	return addresses + " (" + calls + ")"
}
