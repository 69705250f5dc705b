package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/rulesfile"
	"github.com/tfshim/tfshim/internal/run"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/state"
	"github.com/tfshim/tfshim/internal/workdir"
)

func ignoreCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ignore ADDRESS PATH...",
		Short: "Add a rule that ignores changes to some paths of an instance, also inside a module",
		Long: `Looks the instance up with "terraform state pull", and adds an ordinary rule to the root module's
own rules file: an ignore with even_if_configured, and a when that picks the instance by its
name, or else its id. It refuses if that would pick others too. In the address, [*] stands for
any key, and each instance that state has now gets its rule.`,
		Example: `  tfshim ignore 'module.app["web"].kubernetes_deployment_v1.this' spec.replicas
  tfshim ignore 'module.app[*].kubernetes_deployment_v1.this' spec.replicas`,
		Args: cobra.MinimumNArgs(2),
	}
	rulesFlag(cmd, &env)
	dir, core := chdirFlag(cmd), coreFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		project, err := env.Project(*dir)
		if err != nil {
			return err
		}
		file, err := env.LoadRules(project)
		if err != nil && (env.RulesFile == "" || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		ignoring, err := env.ignoring(project, file, *core, args[0])
		if err != nil {
			return err
		}
		blocks, err := ignoring.Draft(args[1:])
		if err != nil {
			return err
		}
		return addRules(cmd, cmp.Or(env.RulesFile, filepath.Join(project.OwnDir(), rules.FileName)), file, ignoring, blocks)
	}
	return cmd
}

func (e environment) ignoring(project workdir.Project, file *rules.File, core workdir.Core, address string) (state.Ignoring, error) {
	pulled, err := e.pullState(project, core)
	if err != nil {
		return state.Ignoring{}, err
	}
	targets, err := pulled.Find(address)
	if err != nil {
		return state.Ignoring{}, err
	}
	provider := targets[0].Provider
	if targets[0].IsBuiltIn() {
		return state.Ignoring{}, fmt.Errorf("%s is built into Terraform, where the shim cannot stand in front of it", targets[0].Type)
	}
	schemas, _, err := e.schemasOf(project, file, provider)
	if err != nil {
		return state.Ignoring{}, err
	}
	pulled = pulled.WithSecretsOfSchemas(func(other string) schema.Provider {
		if other == provider {
			return schemas
		}
		if found, _, err := e.schemasOf(project, file, other); err == nil {
			return found
		}
		return nil
	})
	return state.Ignoring{Targets: targets, State: pulled, Provider: schemas, Source: settings.WithoutHost(provider)}, nil
}

// addRules makes a new file include the one that applied until now, which it would hide. applying may be nil.
func addRules(cmd *cobra.Command, path string, applying *rules.File, ignoring state.Ignoring, blocks []string) error {
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	added := ""
	err := rulesfile.AppendMissing(path, func(old []byte) string {
		present := words(string(old))
		missing := slices.DeleteFunc(blocks, func(block string) bool { return strings.Contains(present, words(block)) })
		if len(missing) == 0 {
			return ""
		}
		added = ignoring.Text(missing...)
		if applying != nil && applying.Path != path {
			added = rules.IncludeLine(path, applying.Path) + "\n\n" + added
		}
		return added
	})
	switch {
	case err != nil:
		return fmt.Errorf("writing the rules: %w", err)
	case added == "":
		printf(cmd, "%s has this rule already.\n", path)
	default:
		printf(cmd, "Added to %s:\n\n%s\nThe rule holds only through the shim; `tfshim require` makes sure of that.\n", path, added)
	}
	return nil
}

func (e environment) instances(project workdir.Project, core workdir.Core) ([]state.Instance, error) {
	pulled, err := e.pullState(project, core)
	return pulled.Instances, err
}

// pullState asks the user's own CLI, which knows the backend and its credentials. An empty core is told by the lock file.
func (e environment) pullState(project workdir.Project, core workdir.Core) (state.State, error) {
	locked, err := project.Locked()
	if err != nil {
		return state.State{}, err
	}
	program, err := run.FindProgram(string(cmp.Or(core, workdir.CoreOf(locked))), e.SearchPath)
	if err != nil && core == "" {
		// After a migration, OpenTofu may go by the old name.
		if renamed, failure := run.FindProgram(string(workdir.Terraform), e.SearchPath); failure == nil {
			program, err = renamed, nil
		}
	}
	if err != nil {
		return state.State{}, err
	}
	text, err := runStatePull(program, project.Dir, e.Variables)
	// TF_CLI_ARGS may hold flags for plan and apply, which `state pull` refuses. It may also hold the variables that
	// OpenTofu needs to decrypt the state, so it is dropped only for a second try.
	plain := slices.DeleteFunc(slices.Clone(e.Variables), func(variable string) bool { return strings.HasPrefix(variable, "TF_CLI_ARGS=") })
	if first := err; first != nil && len(plain) < len(e.Variables) {
		if text, err = runStatePull(program, project.Dir, plain); err != nil && err.Error() != first.Error() {
			err = fmt.Errorf("%w\nWithout TF_CLI_ARGS, %w", first, err)
		}
	}
	if err != nil {
		return state.State{}, err
	}
	return state.Parse(text)
}

func runStatePull(program, dir string, variables []string) ([]byte, error) {
	var complaints bytes.Buffer
	pull := exec.Command(program, "state", "pull")
	pull.Dir, pull.Env, pull.Stderr = dir, variables, &complaints
	text, err := pull.Output()
	if err != nil {
		return nil, fmt.Errorf("`%s state pull` failed: %w\n%s", filepath.Base(program), err, &complaints)
	}
	return text, nil
}
