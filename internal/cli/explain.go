package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/rulesfile"
	"github.com/tfshim/tfshim/internal/state"
	"github.com/tfshim/tfshim/internal/workdir"
)

func explainCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [TRACE | LOG | -]",
		Short: "Name the cause of each failure, and draft a rule for it",
		Long: `Finds what Terraform rejected, and diffs that never end. It reads the recording of the last plan and
apply that went through the shim, or a trace, or Terraform's own output (- for standard input). For each
failure it drafts the narrowest rule, or takes a preset that covers it, and proves it by a replay
where it can. It drafts nothing for a lost resource, a lost write or a changed action, and then exits 1.

With --theirs you say that what the last plan would undo belongs to someone else. It then drafts ignore
from that one plan, for the instances that differ, and never for a value that you have edited.`,
		Example: `  tfshim explain apply.log --write
  tfshim run -- terraform apply || tfshim explain --write
  tfshim run -- terraform plan && tfshim explain --theirs --write
  tfshim explain trace --no-presets
  tfshim explain --markdown > bug.md`,
		Args: cobra.MaximumNArgs(1),
	}
	rulesFlag(cmd, &env)
	dir, asJSON := chdirFlag(cmd), jsonFlag(cmd)
	write := cmd.Flags().Bool("write", false, "add the drafted rules to the rules file")
	var options explain.Options
	cmd.Flags().BoolVar(&options.NoPresets, "no-presets", false, "draft a rule even where a preset covers the failure")
	cmd.Flags().BoolVar(&options.Theirs, "theirs", false, "take what the last plan would undo for someone else's, and draft ignore for it")
	asMarkdown := cmd.Flags().Bool("markdown", false, "print a bug report for the provider's maintainers, with no values")
	core := coreFlag(cmd)
	for _, other := range []string{"json", "write", "theirs"} {
		cmd.MarkFlagsMutuallyExclusive("markdown", other)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options.State = func() (state.State, error) { return env.stateOf(*dir, *core) }
		if *asMarkdown {
			return env.printBugReport(cmd, args, *dir, options)
		}
		site, err := env.rulesSiteOf(*dir, *write)
		if err != nil {
			return err
		}
		explanation, from, err := env.explainInput(cmd, args, site, options)
		if err != nil {
			return err
		}
		written := ""
		if *write && explanation.Rules != "" {
			if err := rulesfile.Append(site.path, explanation.Rules); err != nil {
				return fmt.Errorf("writing the rules: %w", err)
			}
			written = site.path
		}
		if *asJSON {
			err = printJSON(cmd, struct {
				explain.Explanation
				Written string `json:"written,omitempty"`
			}{explanation, written})
		} else {
			printExplanation(cmd, env.painter(cmd), explanation, from, written)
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
		site, err := env.rulesSiteOf(*dir, false)
		if err != nil {
			return err
		}
		t, err := traceOrRecording(args, site.project)
		if err != nil {
			return err
		}
		verdicts, err := explain.Replay(t, site.file)
		if err != nil {
			return err
		}
		if *asJSON {
			return problemUnless(verdicts.OK, printJSON(cmd, verdicts))
		}
		printFindings(cmd, env.painter(cmd), verdicts.Findings, traceInput, "Terraform would report this.")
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

// stateOf pulls no state in a folder that uses no provider, as where somebody else's trace is read.
func (e environment) stateOf(dir string, core workdir.Core) (state.State, error) {
	project, err := e.Project(dir)
	if err != nil {
		return state.State{}, err
	}
	if locked, err := project.Locked(); err != nil || len(locked) == 0 {
		return state.State{}, err
	}
	return e.pullState(project, core)
}

// rulesSite is a project, its rules if it has any, and where they are or would go.
type rulesSite struct {
	project workdir.Project
	file    *rules.File
	path    string
}

// rulesSiteOf takes, with mayCreate, a --rules that names a file that is not there.
func (e environment) rulesSiteOf(dir string, mayCreate bool) (rulesSite, error) {
	project, err := e.Project(dir)
	if err != nil {
		return rulesSite{}, err
	}
	switch file, err := e.LoadRules(project); {
	case mayCreate && e.RulesFile != "" && errors.Is(err, fs.ErrNotExist):
		return rulesSite{project, nil, e.RulesFile}, nil
	case file == nil:
		return rulesSite{project, nil, filepath.Join(project.OwnDir(), rules.FileName)}, err
	default:
		return rulesSite{project, file, file.Path}, nil
	}
}

// explainInput also returns what the input was.
func (e environment) explainInput(cmd *cobra.Command, args []string, site rulesSite, options explain.Options) (explain.Explanation, input, error) {
	if len(args) > 0 {
		log, err := openLog(cmd, args[0])
		if err != nil {
			return explain.Explanation{}, "", err
		}
		if log != nil && options.Theirs {
			return explain.Explanation{}, "", usageError("--theirs needs a recorded plan, since a log does not show which changes are your own edits. " +
				"Run: tfshim run -- terraform plan && tfshim explain --theirs")
		}
		if log != nil {
			explanation, err := e.explainLog(*log, args[0], site, options)
			return explanation, logInput, err
		}
	}
	t, err := traceOrRecording(args, site.project)
	if err != nil {
		return explain.Explanation{}, "", err
	}
	explanation, err := explain.Explain(t, site.file, options)
	return explanation, traceInput, err
}
