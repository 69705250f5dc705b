package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/settings"
)

// pathValue is a flag that makes its path absolute.
type pathValue struct{ path *string }

func (v pathValue) String() string { return "" }
func (v pathValue) Type() string   { return "path" }

func (v pathValue) Set(path string) error {
	*v.path = settings.Absolute(path)
	return nil
}

// rulesFlag gives a command the flag --rules, which overrides the variable in env.
func rulesFlag(cmd *cobra.Command, env *environment) {
	cmd.Flags().Var(pathValue{&env.RulesFile}, "rules", "the rules `FILE` (default: the nearest .tfshim.hcl; also "+settings.VarRules+")")
	_ = cmd.MarkFlagFilename("rules", "hcl")
}

// chdirFlag gives a command the flag --chdir, whose value is for environment.project.
func chdirFlag(cmd *cobra.Command) *string {
	dir := cmd.Flags().String("chdir", "", "the root module's `DIR` (default: the working directory)")
	_ = cmd.MarkFlagDirname("chdir")
	return dir
}
