package hidden

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/run"
)

// exitHasChanges is how a plan with changes ends under -detailed-exitcode.
const exitHasChanges = 2

// ErrPlanFailed is a plan that Terraform could not make. Terraform's own text is left out, since it can quote values.
var ErrPlanFailed = errors.New("the plan failed")

// Planner runs one plan command under different rules.
type Planner struct {
	// Shim is this program, whose `run` starts Terraform.
	Shim    string
	TempDir string
	// core is Terraform with its global flags, and arguments are what follows the word plan.
	core, arguments []string
}

// NewPlanner takes a command line such as: terraform -chdir=prod plan -var a=1. It refuses the flags that write a file,
// there and in the variables from which Terraform takes more flags.
func NewPlanner(command []string, getenv func(string) string) (Planner, error) {
	at := slices.Index(command, "plan")
	if at < 1 || slices.ContainsFunc(command[:at], func(word string) bool { return word == "apply" || word == "destroy" || word == "show" }) {
		return Planner{}, errors.New("name a plan to run, as in: tfshim hidden -- terraform plan")
	}
	for _, argument := range slices.Concat(run.ArgsFromVariables("plan", getenv), command[at+1:]) {
		flag, _, _ := strings.Cut(argument, "=")
		if name := strings.TrimLeft(flag, "-"); name != flag && (name == "out" || name == "generate-config-out") {
			return Planner{}, fmt.Errorf("hidden writes no file, so leave out -%s. Its plans are not for applying", name)
		}
	}
	return Planner{core: command[:at], arguments: command[at+1:]}, nil
}

// Plan makes a plan with the given environment, reads it and deletes its file.
func (p Planner) Plan(variables []string) (Plan, error) {
	dir, err := os.MkdirTemp(p.TempDir, "tfshim-hidden-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	file := filepath.Join(dir, "plan")

	err = p.command(variables, slices.Concat([]string{"plan"}, p.arguments, []string{"-input=false", "-out=" + file})...).Run()
	if exit, ended := errors.AsType[*exec.ExitError](err); ended && exit.ExitCode() != exitHasChanges {
		return nil, ErrPlanFailed
	} else if err != nil && !ended {
		return nil, err
	}
	// TF_CLI_ARGS may hold flags of plan's, which show refuses. TF_CLI_ARGS_show still applies.
	text, err := p.command(append(slices.Clip(variables), "TF_CLI_ARGS="), "show", "-json", file).Output()
	if err != nil {
		return nil, fmt.Errorf("`%s show -json` could not read the plan: %w", filepath.Base(p.core[0]), err)
	}
	return Parse(text)
}

func (p Planner) command(variables []string, arguments ...string) *exec.Cmd {
	command := exec.Command(p.Shim, slices.Concat([]string{"run", "--"}, p.core, arguments)...)
	command.Env = variables
	return command
}
