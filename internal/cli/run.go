package cli

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/settings"
)

func runCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- terraform|tofu ARGS",
		Short: "Run Terraform or OpenTofu with the shim in front of the providers that the rules name",
		Long: `Runs one command of Terraform or OpenTofu with the shim in front of the providers that the
rules name, or with --auto in front of all. Your CLI config stays as it is, and its mirrors
and credentials still apply.
Input, output, signals and the exit code are Terraform's; tfshim's own lines go to stderr.`,
		Example: `  tfshim run --auto -- terraform apply
  tfshim run -- terraform apply
  tfshim run --report repairs.jsonl -- tofu -chdir=prod plan -out=plan
  tfshim run --trace trace -- terraform apply`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError("name the command to run, as in: tfshim run -- terraform plan")
			}
			if env.TraceValues && env.TraceDir == "" && cmd.Flags().Changed("trace-values") {
				return usageError("--trace-values needs --trace DIR")
			}
			if strings.HasPrefix(strings.ToLower(filepath.Base(args[0])), "terragrunt") {
				return usageError("Terragrunt runs `init` and changes directory by itself. " +
					"Put a link to tfshim named terraform or tofu first on PATH, and run terragrunt as usual")
			}
			return run.Command(env.Settings, cmd.ErrOrStderr(), args[0], args[1:])
		},
	}
	cmd.Flags().SetInterspersed(false)
	rulesFlag(cmd, &env)
	cmd.Flags().BoolVar(&env.Auto.On, "auto", env.Auto.On, "in every provider, make the repairs that need no rule (also "+settings.VarAuto+")")
	cmd.Flags().Var(pathValue{&env.TraceDir}, "trace", "record every provider's calls in `DIR`; needs no rules (also "+settings.VarTrace+")")
	cmd.Flags().BoolVar(&env.TraceValues, "trace-values", env.TraceValues, "keep values in the trace (also "+settings.VarTraceValues+")")
	cmd.Flags().Var(pathValue{&env.ReportFile}, "report", "add a JSON line to `FILE` for each repair (also "+settings.VarReport+")")
	cmd.Flags().Var(rehearsalValue{&env.Rehearse}, "rehearse", "predict an inconsistent final plan while planning: warn, or with --rehearse=fail stop (also "+settings.VarRehearse+")")
	cmd.Flags().Lookup("rehearse").NoOptDefVal = "warn"
	cmd.Flags().BoolVar(&env.Trim, "trim", env.Trim, "speed up validate, plan, apply and destroy by leaving out the schemas of unused types (also "+settings.VarTrim+")")
	_ = cmd.MarkFlagDirname("trace")
	return cmd
}

// rehearsalValue is the flag --rehearse.
type rehearsalValue struct{ mode *string }

func (v rehearsalValue) String() string { return "" }
func (v rehearsalValue) Type() string   { return "mode" }

func (v rehearsalValue) Set(mode string) error {
	if mode != "warn" && mode != "fail" {
		return errors.New("write --rehearse, or --rehearse=fail")
	}
	*v.mode = mode
	return nil
}
