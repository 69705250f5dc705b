package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/workdir"
	"github.com/tfshim/tfshim/internal/wrap"
)

func wrapCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "wrap [BINARY --out DIR]",
		Short: "Swap installed providers for packages that hold the shim and the provider",
		Long: `After "init", swaps the package of each provider that the rules name for a package that holds
the shim and the provider, and adds the new checksum to the lock file. Terraform then needs no
settings and prints no warning. The same tfshim and rules give the same checksum on every
runner. Wrap again when the rules change.

With BINARY and --out, writes such a package for a mirror, an image or -plugin-dir instead.`,
		Example: `  terraform init && tfshim wrap && terraform plan -out=plan
  tfshim wrap bin/terraform-provider-time_v0.14.0 --out plugins`,
		Args: cobra.MaximumNArgs(1),
	}
	rulesFlag(cmd, &env)
	dir := chdirFlag(cmd)
	all := cmd.Flags().Bool("all", false, "wrap every provider in the lock file, as for a trace; needs no rules")
	out := cmd.Flags().String("out", "", "write the wrapped BINARY into `DIR`")
	source := cmd.Flags().String("source", "", "BINARY's source `ADDRESS` (default: what DIR stands for in a mirror, or hashicorp/TYPE)")
	_ = cmd.MarkFlagDirname("out")
	for _, inPlace := range []string{"all", "chdir", "rules"} {
		cmd.MarkFlagsMutuallyExclusive("out", inPlace)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 1 && *out != "":
			return wrapOut(cmd, args[0], *out, *source)
		case len(args) == 1 || *out != "" || *source != "":
			return usageError("BINARY and --out go together, and --source needs both")
		}
		return wrapInPlace(cmd, env, *dir, *all)
	}
	return cmd
}

func wrapOut(cmd *cobra.Command, binary, dir, source string) error {
	shim, err := os.Executable()
	if err != nil {
		return err
	}
	address, err := wrap.Out(binary, settings.Absolute(dir), source, shim)
	if err == nil {
		printf(cmd, "Wrapped %s as %s\n", address, filepath.Join(dir, filepath.Base(binary)))
	}
	return err
}

func wrapInPlace(cmd *cobra.Command, env environment, dir string, all bool) error {
	project, addresses, err := env.lockedProviders(dir)
	if err != nil {
		return err
	}
	if len(addresses) == 0 {
		return fmt.Errorf("%s names no provider. %s; before Terraform 0.14, use --out", project.LockFile(), env.FirstStep(project))
	}
	if !all {
		site, err := env.survey(dir, "")
		if err != nil {
			return err
		}
		for _, address := range site.Absent {
			if actual, ok := site.WrongHost[address]; ok {
				say(cmd.ErrOrStderr(), "%s", settings.WrongHostMessage(address, actual))
			}
		}
		addresses = slices.DeleteFunc(addresses, func(address string) bool {
			return !slices.Contains(site.Present, address) && !slices.Contains(site.guarded, address)
		})
		if len(addresses) == 0 {
			printf(cmd, "Nothing to wrap: no provider that %s names is in the lock file.\n", site.rules.Path)
		}
	}
	file, err := env.LoadRules(project)
	if err != nil && !env.Disabled {
		return err
	}
	return env.eachPackage(project, addresses, file, wrap.InPlace, func(address string, changed bool) {
		if changed {
			printf(cmd, "Wrapped %s\n", address)
		} else {
			printf(cmd, "%s is already wrapped\n", address)
		}
	})
}

func unwrapCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "unwrap",
		Short: "Put wrapped providers and the lock file back as they were",
		Args:  cobra.NoArgs,
	}
	dir := chdirFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		project, addresses, err := env.lockedProviders(*dir)
		if err != nil {
			return err
		}
		unwrapped := false
		// The rules serve only to find the checksum of a wrap that `init` has undone.
		file, _ := env.LoadRules(project)
		err = env.eachPackage(project, addresses, file, wrap.Undo, func(address string, changed bool) {
			if changed {
				unwrapped = true
				printf(cmd, "Unwrapped %s\n", address)
			}
		})
		if err == nil && !unwrapped {
			printf(cmd, "No provider is wrapped.\n")
		}
		return err
	}
	return cmd
}

func (e environment) lockedProviders(dir string) (workdir.Project, []string, error) {
	project, err := e.ProjectAt(dir)
	if err != nil {
		return project, nil, err
	}
	locked, err := project.Locked()
	return project, settings.AddressesOf(locked), err
}

// wrapper binds packages to the rules in file, which may be nil.
func (e environment) wrapper(shim string, file *rules.File) wrap.Wrapper {
	return wrap.Wrapper{Shim: shim, Digest: func(address string) string { return e.DigestOf(file, address) }}
}

// eachPackage lets a signal end the work only between packages.
func (e environment) eachPackage(
	project workdir.Project, addresses []string, file *rules.File,
	change func(workdir.Project, string, wrap.Wrapper) (bool, error), done func(address string, changed bool),
) error {
	shim, err := os.Executable()
	if err != nil {
		return err
	}
	signals := run.CatchSignals()
	defer signals.Release()
	for _, address := range addresses {
		changed, err := change(project, address, e.wrapper(shim, file))
		if err != nil {
			return err
		}
		done(address, changed)
		if err := signals.Pending(); err != nil {
			return err
		}
	}
	return nil
}
