package cli

import (
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/require"
	"github.com/tfshim/tfshim/internal/workdir"
)

func requireCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "require",
		Short: "Make the root module refuse to plan or apply without the shim",
		Long: `Writes tfshim_override.tf, which gives each provider that the rules name a block that only
the shim accepts. Commit the file, and a plain "terraform" stops before it changes anything.
Run this again after you add a provider to the rules, or add or remove an alias.

It exits 1 if a provider block in a module stays unguarded. It also exits 1, and writes nothing,
if the file would break a module that calls this one, or a query file.`,
		Example: "  tfshim require\n  tfshim require --undo",
		Args:    cobra.NoArgs,
	}
	rulesFlag(cmd, &env)
	dir, core := chdirFlag(cmd), coreFlag(cmd)
	undo := cmd.Flags().Bool("undo", false, "remove the file")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *undo {
			return env.unrequire(cmd, *dir)
		}
		return env.require(cmd, *dir, *core)
	}
	return cmd
}

func (e environment) require(cmd *cobra.Command, dir string, core workdir.Core) error {
	site, err := e.survey(dir, core)
	if err != nil {
		return err
	}
	if own := site.project.OwnDir(); own == site.project.Dir && workdir.IsUnit(own) && !site.project.Initialized() {
		return fmt.Errorf("%s is a Terragrunt unit whose module is not there yet. Run `terragrunt init` first", own)
	}
	named := slices.Concat(site.Named, site.Absent)
	requirement, err := require.For(site.project, site.core, named)
	if err != nil {
		return err
	}
	if len(requirement.Guarded) == 0 {
		return fmt.Errorf("%s uses no provider that %s names, so there is nothing to guard. If only its modules use such a provider, run `init` first",
			site.project.OwnDir(), site.rules.Path)
	}
	if len(requirement.Conflicts) > 0 {
		for _, problem := range requirement.Conflicts {
			say(cmd.ErrOrStderr(), "%s", problem)
		}
		say(cmd.ErrOrStderr(), "nothing was written")
		return problemUnless(false, nil)
	}
	changed, err := requirement.Write()
	if err != nil {
		return err
	}
	if changed {
		printf(cmd, "Wrote %s. Commit it.\n", require.Path(site.project))
	} else {
		printf(cmd, "%s is up to date.\n", require.Path(site.project))
	}
	for _, address := range named {
		if slices.Contains(requirement.Guarded, address) {
			printf(cmd, "%s is guarded: without tfshim, a plan or an apply stops\n", address)
		} else {
			printf(cmd, "%s is not used here, so it is not guarded\n", address)
		}
	}
	// The usual .gitignore for Terraform lists *_override.tf.
	if exec.Command("git", "-C", site.project.OwnDir(), "check-ignore", "-q", require.File).Run() == nil {
		say(cmd.ErrOrStderr(), "git ignores this file, so it would guard only this checkout. Add the line !%s to .gitignore", require.File)
	}
	for _, problem := range requirement.Unreached {
		say(cmd.ErrOrStderr(), "%s", problem)
	}
	return problemUnless(len(requirement.Unreached) == 0, nil)
}

func (e environment) unrequire(cmd *cobra.Command, dir string) error {
	project, err := e.Project(dir)
	if err != nil {
		return err
	}
	removed, err := require.Undo(project)
	switch {
	case err != nil:
		return err
	case removed:
		printf(cmd, "Removed %s\n", require.Path(project))
	default:
		printf(cmd, "There is no %s.\n", require.Path(project))
	}
	return nil
}

// guardGaps returns what `require` would mend in a root module that has its file, and what it could not.
func (s site) guardGaps() (lacking, unreached []workdir.Problem, err error) {
	if _, err := os.Lstat(require.Path(s.project)); err != nil {
		return nil, nil, nil
	}
	requirement, err := require.For(s.project, s.core, s.Named)
	if err != nil {
		return nil, nil, err
	}
	lacking, err = requirement.Lacking()
	return lacking, slices.Concat(requirement.Unreached, requirement.Conflicts), err
}
