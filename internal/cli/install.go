package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/workdir"
)

func installCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Make a plain terraform go through the shim, by an entry in your CLI config",
		Long: `Adds dev_overrides entries for the providers that the rules name to your .terraformrc or
.tofurc, and leaves the rest of the file as it was. The entries apply to all your projects;
where there are no rules, the shim only forwards.

From 1.15 on, Terraform's "init" skips an overridden provider, and 1.15 drops it from the lock
file. So this also makes a link named terraform in ~/.tfshim/bin, which keeps the overrides from
"init". With such a Terraform, or a version manager, it refuses until that folder is first on PATH.`,
		Example: "  tfshim install\n  tfshim install --cli tofu",
		Args:    cobra.NoArgs,
	}
	rulesFlag(cmd, &env)
	dir, chosen := chdirFlag(cmd), coreFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		site, err := env.survey(*dir, *chosen)
		if err != nil {
			return err
		}
		addresses := settings.SortedSet(slices.Concat(site.Present, site.Absent, site.guarded))
		if len(addresses) == 0 {
			return fmt.Errorf("%s names no provider", site.rules.Path)
		}
		path, err := env.User.Install(site.core, addresses, site.shim)
		if err != nil {
			return err
		}
		for _, address := range addresses {
			printf(cmd, "%s now goes through the shim, by an entry in %s\n", address, path)
		}
		if env.User.LacksLink(site.project) {
			printf(cmd, "\nBefore you use Terraform 1.15 or later, put %s first on PATH:\n  %s\n"+
				"The link there keeps the overrides from `init`, which would skip these providers in every project.\n", env.User.LinkDir(), install.LinkOnPath)
		}
		return nil
	}
	return cmd
}

func uninstallCommand(env environment) *cobra.Command {
	return &cobra.Command{
		Use:   "uninstall",
		Short: "Take what \"install\" added out of your CLI config, and remove its link",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			changed, err := env.User.Uninstall()
			for _, path := range changed {
				printf(cmd, "Removed tfshim's entries from %s\n", path)
			}
			if err == nil && len(changed) == 0 {
				printf(cmd, "The CLI config has no entries from `tfshim install`.\n")
			}
			return err
		},
	}
}

// coreValue is a flag that names a core.
type coreValue struct{ core *workdir.Core }

func (v coreValue) String() string { return "" }
func (v coreValue) Type() string   { return "name" }

func (v coreValue) Set(name string) error {
	*v.core = workdir.Core(name)
	if *v.core != workdir.Terraform && *v.core != workdir.OpenTofu {
		return fmt.Errorf("write %s or %s", workdir.Terraform, workdir.OpenTofu)
	}
	return nil
}

func coreFlag(cmd *cobra.Command) *workdir.Core {
	core := new(workdir.Core)
	cmd.Flags().Var(coreValue{core}, "cli", "the CLI's `NAME`: terraform or tofu (default: the one that wrote the lock file)")
	_ = cmd.RegisterFlagCompletionFunc("cli",
		cobra.FixedCompletions([]string{string(workdir.Terraform), string(workdir.OpenTofu)}, cobra.ShellCompDirectiveNoFileComp))
	return core
}
