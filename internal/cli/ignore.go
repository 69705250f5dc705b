package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/state"
)

func ignoreCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ignore ADDRESS PATH...",
		Short: "Add a rule that ignores changes to some paths of one instance, also inside a module",
		Long: `Looks the instance up with "terraform state pull", and adds an ordinary rule to the root module's
own rules file: an ignore with even_if_configured, and a when that picks the instance by its
name, or else its id. It refuses if that would pick others too.`,
		Example: `  tfshim ignore 'module.app["web"].kubernetes_deployment_v1.this' spec.replicas`,
		Args:    cobra.MinimumNArgs(2),
	}
	rulesFlag(cmd, &env)
	dir, core := chdirFlag(cmd), coreFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		project, err := env.project(*dir)
		if err != nil {
			return err
		}
		file, err := env.loadRules(project)
		if err != nil && (env.rules == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		text, err := env.draftIgnore(project, file, *core, args[0], args[1:])
		if err != nil {
			return err
		}
		return addRule(cmd, cmp.Or(env.rules, filepath.Join(project.OwnDir(), rules.FileName)), file, text)
	}
	return cmd
}

func (e environment) draftIgnore(project install.Project, file *rules.File, core install.Core, address string, paths []string) (string, error) {
	instances, err := e.instances(project, core)
	if err != nil {
		return "", err
	}
	target, err := state.Find(instances, address)
	if err != nil {
		return "", err
	}
	if strings.HasPrefix(target.Provider, "terraform.io/builtin/") {
		return "", fmt.Errorf("%s is built into Terraform, where the shim cannot stand in front of it", target.Type)
	}
	schemas, _, err := e.schemasOf(project, file, target.Provider)
	if err != nil {
		return "", err
	}
	return state.Ignoring{Target: target, All: instances, Provider: schemas, Source: withoutHost(target.Provider)}.Draft(paths)
}

// addRule makes a new file include the one that applied until now, which it would hide. applying may be nil.
func addRule(cmd *cobra.Command, path string, applying *rules.File, text string) error {
	old, _ := os.ReadFile(path)
	_, rule, _ := strings.Cut(strings.TrimSuffix(text, "}\n"), "\n")
	if strings.Contains(strings.Join(strings.Fields(string(old)), " "), strings.Join(strings.Fields(rule), " ")) {
		printf(cmd, "%s has this rule already.\n", path)
		return nil
	}
	if applying != nil && applying.Path != path {
		text = rules.IncludeLine(path, applying.Path) + "\n\n" + text
	}
	if err := explain.Append(path, text); err != nil {
		return fmt.Errorf("writing the rules: %w", err)
	}
	printf(cmd, "Added to %s:\n\n%s\nThe rule holds only through the shim; `tfshim require` makes sure of that.\n", path, text)
	return nil
}

// instances asks the user's own CLI, which knows the backend and its credentials. An empty core is told by the lock file.
func (e environment) instances(project install.Project, core install.Core) ([]state.Instance, error) {
	locked, err := project.Locked()
	if err != nil {
		return nil, err
	}
	program, err := findProgram(string(cmp.Or(core, install.CoreOf(locked))), e.searchPath)
	if err != nil && core == "" {
		// After a migration, OpenTofu may go by the old name.
		if renamed, failure := findProgram(string(install.Terraform), e.searchPath); failure == nil {
			program, err = renamed, nil
		}
	}
	if err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	pull := exec.Command(program, "state", "pull")
	pull.Dir, pull.Stderr = project.Dir, &complaints
	// These hold flags for plan and apply, which `state pull` refuses.
	pull.Env = slices.DeleteFunc(slices.Clone(e.variables), func(variable string) bool { return strings.HasPrefix(variable, "TF_CLI_ARGS=") })
	text, err := pull.Output()
	if err != nil {
		return nil, fmt.Errorf("`%s state pull` failed: %w\n%s", filepath.Base(program), err, &complaints)
	}
	return state.Parse(text)
}
