package cli

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/settings"
)

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report FILE...",
		Short: "Sum up reports: what each rule did, where and when, and which rules can go",
		Long: `Reads the files that --report or TFSHIM_REPORT wrote, each with FILE.seen beside it, and gives
each rule a verdict on the provider version that is in use:

  fired            it repaired a reply
  idle             the bug could have shown and the provider did right, so the rule may go
  not exercised    the bug could not have shown in any call so far
  matches nothing  a plan had no resource for it`,
		Example: "  tfshim report repairs.jsonl\n  tfshim report --markdown artifacts/*/repairs.jsonl*",
		Args:    cobra.MinimumNArgs(1),
	}
	asJSON := jsonFlag(cmd)
	asMarkdown := cmd.Flags().Bool("markdown", false, "print a Markdown table instead of text")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		var audit report.Audit
		if err := audit.Read(paths...); err != nil {
			return err
		}
		if len(audit.Damaged) > 0 {
			say(cmd.ErrOrStderr(), "skipped a line that was cut off, at %s", report.Some(audit.Damaged))
		}
		switch findings := audit.Findings(); {
		case *asJSON:
			return printJSON(cmd, map[string][]report.Finding{"rules": findings})
		case len(findings) == 0:
			printf(cmd, "The reports name no rule.\n")
		case *asMarkdown:
			printVerdictTable(cmd, findings)
		default:
			printVerdicts(cmd, findings)
		}
		return nil
	}
	return cmd
}

func printVerdicts(cmd *cobra.Command, findings []report.Finding) {
	line := func(format string, args ...any) { printf(cmd, "%s\n", printable(fmt.Sprintf(format, args...))) }
	for i, finding := range findings {
		if i > 0 {
			line("")
		}
		line("%s (%s): %s", finding.Verb, finding.Rule, finding.Verdict)
		if finding.Reason != "" {
			line("  Reason: %s", finding.Reason)
		}
		for _, use := range finding.Uses {
			line("  in %s, on %s: %s, last at %s", cmp.Or(use.Root, notRecorded), providerOf(finding, use), outcomeOf(use), lastOf(use))
			if use.Repairs > 0 {
				line("    %s", strings.TrimSuffix(report.Some(use.Types)+": "+report.Some(use.Paths), ": "))
			}
			if len(use.Kept) > 0 {
				line("    not in the configuration, and left on the server: %s", report.Some(use.Kept))
			}
		}
	}
}

func printVerdictTable(cmd *cobra.Command, findings []report.Finding) {
	printf(cmd, "| Rule | Verdict | Reason | Root module | Provider | There | Last | Paths |\n|---|---|---|---|---|---|---|---|\n")
	special := regexp.MustCompile("[\\\\`*_\\[\\]<>|&~$@#!]|://")
	for _, finding := range findings {
		rule := []string{fmt.Sprintf("%s (%s)", finding.Verb, finding.Rule), string(finding.Verdict), finding.Reason}
		for _, use := range finding.Uses {
			cells := append(rule[:3:3], cmp.Or(use.Root, notRecorded), providerOf(finding, use), outcomeOf(use), lastOf(use), report.Some(use.Paths))
			for i, cell := range cells {
				cells[i] = special.ReplaceAllString(printable(cell), `\$0`)
			}
			printf(cmd, "| %s |\n", strings.Join(cells, " | "))
			rule = make([]string, 3)
		}
	}
}

// notRecorded stands for what the lines of an older tfshim lack.
const notRecorded = "(not recorded)"

func providerOf(finding report.Finding, use report.Use) string {
	return strings.TrimSpace(settings.WithoutHost(finding.Provider) + " " + use.Version)
}

func outcomeOf(use report.Use) string {
	if use.Repairs > 0 {
		return "fired " + report.Times(use.Repairs)
	}
	return string(use.Verdict)
}

func lastOf(use report.Use) string {
	at := use.LastSeen
	if use.Repairs > 0 {
		at = use.LastFired
	}
	if at.IsZero() {
		return notRecorded
	}
	return at.UTC().Format(time.DateOnly + " 15:04 UTC")
}
