package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/trace"
)

// What a finding lists as text. --json has all.
const (
	maxListedCalls       = 3
	maxListedDifferences = 20
)

func explainCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [TRACE]",
		Short: "Name the cause of each failure in a trace, and draft a rule for it",
		Long: `Finds what Terraform rejected in a trace, and diffs that never end. For each it drafts the narrowest
rule, or takes a preset that covers it, and replays the trace to prove it. It drafts nothing for a
lost resource, a lost write or a changed action, and then exits 1.`,
		Example: `  tfshim run --trace trace -- terraform apply
  tfshim explain trace --write`,
		Args: cobra.MaximumNArgs(1),
	}
	rulesFlag(cmd, &env)
	dir, asJSON := chdirFlag(cmd), jsonFlag(cmd)
	write := cmd.Flags().Bool("write", false, "add the drafted rules to the rules file")
	noPresets := cmd.Flags().Bool("no-presets", false, "draft a rule even where a preset covers the failure")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, file, path, err := env.traceAndRules(args, *dir, *write)
		if err != nil {
			return err
		}
		explanation, err := explain.Explain(t, file, !*noPresets)
		if err != nil {
			return err
		}
		written := ""
		if *write && explanation.Rules != "" {
			if err := explain.Append(path, explanation.Rules); err != nil {
				return fmt.Errorf("writing the rules: %w", err)
			}
			written = path
		}
		if *asJSON {
			err = printJSON(cmd, struct {
				explain.Explanation
				Written string `json:"written,omitempty"`
			}{explanation, written})
		} else {
			printExplanation(cmd, env.painter(cmd), explanation, written)
		}
		return problemUnless(explanation.OK, err)
	}
	return cmd
}

func replayCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay [TRACE]",
		Short: "Run a trace through today's rules, and say what Terraform would say",
		Long: `Runs the recorded calls through the rules, with no provider and no network. It exits 1 if Terraform
would still report a failure, or if a rule needs a value or a call that the trace does not have.`,
		Example: "  tfshim replay trace --rules candidate.hcl",
		Args:    cobra.MaximumNArgs(1),
	}
	rulesFlag(cmd, &env)
	dir, asJSON := chdirFlag(cmd), jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		t, file, _, err := env.traceAndRules(args, *dir, false)
		if err != nil {
			return err
		}
		verdicts, err := explain.Replay(t, file)
		if err != nil {
			return err
		}
		if *asJSON {
			return problemUnless(verdicts.OK, printJSON(cmd, verdicts))
		}
		printFindings(cmd, env.painter(cmd), verdicts.Findings, "Terraform would report this.")
		if verdicts.OK {
			printf(cmd, "Changes replayed: %d. As far as the trace goes, Terraform would accept them all.\n", verdicts.Changes)
		} else {
			printf(cmd, "Changes replayed: %d.\n", verdicts.Changes)
		}
		return problemUnless(verdicts.OK, nil)
	}
	return cmd
}

func problemUnless(ok bool, err error) error {
	if err == nil && !ok {
		return errReported
	}
	return err
}

// traceAndRules also returns where the rules are or would go. With mayCreate, --rules can name a file that is not there.
func (e environment) traceAndRules(args []string, dir string, mayCreate bool) (*trace.Trace, *rules.File, string, error) {
	project, err := e.project(dir)
	if err != nil {
		return nil, nil, "", err
	}
	t, err := traceOrRecording(args, project)
	if err != nil {
		return nil, nil, "", err
	}
	switch file, err := e.loadRules(project); {
	case mayCreate && e.rules != "" && errors.Is(err, fs.ErrNotExist):
		return t, nil, e.rules, nil
	case file == nil:
		return t, nil, filepath.Join(project.Dir, rules.FileName), err
	default:
		return t, file, file.Path, nil
	}
}

func printExplanation(cmd *cobra.Command, p painter, explanation explain.Explanation, written string) {
	printFindings(cmd, p, explanation.Findings, "There is no safe rule for this.")
	if len(explanation.Findings) == 0 {
		printf(cmd, "The trace shows no failure.\n\n")
	}
	for _, note := range explanation.Notes {
		printf(cmd, "%s %s\n\n", p.paint(yellow, "Note:"), printableLines(note))
	}
	switch {
	case written != "":
		printf(cmd, "Added to %s:\n\n%s", printable(written), explanation.Rules)
	case explanation.Rules != "":
		printf(cmd, "Add this to %s, or run again with --write:\n\n%s", rules.FileName, explanation.Rules)
	case len(explanation.Findings) > 0:
		printf(cmd, "There is nothing to add to the rules.\n")
	}
}

func printFindings(cmd *cobra.Command, p painter, findings []explain.Finding, failing string) {
	for _, f := range findings {
		title := strings.TrimSuffix(strings.TrimPrefix(f.Type+": "+f.Error, ": "), ": ")
		place := "at " + f.Step
		if len(f.Calls) > 0 {
			place += fmt.Sprintf(", in %s of %s", listCalls(f.Calls), f.Provider)
		}
		printf(cmd, "%s\n  %s\n", p.paint(bold, title), printable(place))
		for _, d := range f.Differences[:min(len(f.Differences), maxListedDifferences)] {
			printf(cmd, "    %s\n", printable(d.String()))
		}
		if more := len(f.Differences) - maxListedDifferences; more > 0 {
			printf(cmd, "    and %d more\n", more)
		}
		if len(f.Rules) > 0 {
			printf(cmd, "  Rule: %s\n", strings.Join(f.Rules, ", "))
		}
		status := map[explain.Status]cell{
			explain.Fails:      {failing, red},
			explain.Repaired:   {"Today's rules repair this.", green},
			explain.Proven:     {"Proven: with the new rules, a replay of the trace passes.", green},
			explain.Unproven:   {"Unproven: the trace lacks " + f.Lacks + ".", yellow},
			explain.CannotTell: {"The replay cannot tell: the trace lacks " + f.Lacks + ".", yellow},
		}[f.Status]
		if f.Status == explain.Fails && len(f.Rules) > 0 {
			status.text = "That repairs only a part of it."
		}
		printf(cmd, "  %s\n", p.paint(status.colour, status.text))
		for _, advice := range f.Advice {
			printf(cmd, "  %s\n", printable(advice))
		}
		printf(cmd, "\n")
	}
}

func listCalls(ids []string) string {
	switch {
	case len(ids) == 1:
		return "call " + ids[0]
	case len(ids) > maxListedCalls:
		return fmt.Sprintf("calls %s and %d more", strings.Join(ids[:maxListedCalls], ", "), len(ids)-maxListedCalls)
	default:
		return "calls " + strings.Join(ids, ", ")
	}
}
