package cli

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/hidden"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/settings"
)

func hiddenCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hidden [flags] -- terraform|tofu plan ARGS",
		Short: "Show what the rules keep out of a plan",
		Long: `Plans twice, with the rules and with none, and lists where the two plans differ, by address and path.
It prints no value, and leaves no state, plan file or recording. It exits 1 if one of the plans fails.`,
		Example: `  tfshim hidden -- terraform plan
  tfshim hidden --against before.hcl --markdown -- terraform plan -var-file=prod.tfvars`,
		DisableFlagsInUseLine: true,
	}
	cmd.Flags().SetInterspersed(false)
	rulesFlag(cmd, &env)
	against := cmd.Flags().String("against", "", "compare with the plan under the rules in `FILE`, and not under none")
	_ = cmd.MarkFlagFilename("against", "hcl")
	asJSON, asMarkdown := jsonFlag(cmd), cmd.Flags().Bool("markdown", false, "print a comment for a pull request")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		planner, err := hidden.NewPlanner(args, os.Getenv)
		if err != nil {
			return usageError(err.Error())
		}
		if cmd.Flags().Changed("against") && *against == "" {
			return usageError("--against is empty; leave it out to compare with no rules")
		}
		report, err := env.comparePlans(planner, args[0], *against)
		switch {
		case err != nil:
			return err
		case *asJSON:
			err = printJSON(cmd, report)
		case *asMarkdown:
			printf(cmd, "%s", report.Markdown())
		default:
			printf(cmd, "%s", report.Text())
		}
		return problemUnless(report.OK, err)
	}
	return cmd
}

func (e environment) comparePlans(planner hidden.Planner, program, against string) (hidden.Report, error) {
	report := hidden.Report{Against: against, Differences: []hidden.Difference{}}
	// The plans' own output is not shown, so these mistakes are found first.
	_, err := run.FindProgram(program, e.SearchPath)
	if err == nil && against != "" {
		_, err = rules.Load(settings.Absolute(against))
	}
	if err != nil {
		return report, err
	}
	if planner.Shim, err = os.Executable(); err != nil {
		return report, err
	}
	planner.TempDir = e.TempDir

	// Of two variables with one name, the later counts.
	ruled := slices.Concat(e.Variables, []string{
		run.VarRecord + "=off", settings.VarTrace + "=", settings.VarReport + "=", settings.VarRehearse + "=",
		settings.VarDisable + "=", settings.VarRules + "=" + e.RulesFile,
	})
	baseline := append(slices.Clip(ruled), settings.VarDisable+"=1")
	if against != "" {
		baseline = append(slices.Clip(ruled), settings.VarRules+"="+settings.Absolute(against))
	}
	// A plan file holds secrets, so a signal must wait until it is deleted.
	signals := run.CatchSignals()
	defer signals.Release()
	var plans [2]hidden.Plan
	for i, variables := range [][]string{ruled, baseline} {
		plans[i], err = planner.Plan(variables)
		switch interrupted := signals.Pending(); {
		case interrupted != nil:
			return report, interrupted
		case errors.Is(err, hidden.ErrPlanFailed):
			report.Failed = []string{hidden.FailedWithRules, hidden.FailedBaseline}[i]
			return report, nil
		case err != nil:
			return report, err
		}
	}
	report.OK, report.Differences = true, hidden.Compare(plans[0], plans[1])
	return report, nil
}
