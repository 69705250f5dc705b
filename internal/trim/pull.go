package trim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/escape"
)

// pullTimeout is far more than trimming can save. Core holds the state's lock meanwhile.
const pullTimeout = 30 * time.Second

// pull runs core's `state pull`, which takes no lock and starts no provider.
//
// Newer cores may need the command's input variables for that, to find a module, the backend or a key. Older cores refuse
// those flags, so the flags come in a second try. The first cannot reach another state: core stops at a backend that differs from init's.
func (c Command) pull(ctx context.Context, args arguments) ([]byte, error) {
	if c.Program == "" {
		return nil, errors.New("the path of the program that must pull the state is not known")
	}
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	text, err := c.pullWith(ctx, nil)
	if err == nil {
		return text, nil
	}
	inputs, inputsErr := c.inputs(args)
	if inputsErr != nil || len(inputs) == 0 {
		return nil, cmp.Or(inputsErr, err)
	}
	return c.pullWith(ctx, inputs)
}

func (c Command) pullWith(ctx context.Context, inputs []string) ([]byte, error) {
	pull := exec.CommandContext(ctx, c.Program, "state", "pull")
	pull.Dir, pull.WaitDelay = c.Project.Dir, time.Second
	// `state pull` refuses most flags that users put in TF_CLI_ARGS, and must not write into the log of the running command.
	pull.Env = slices.DeleteFunc(slices.Clone(c.Variables), func(variable string) bool {
		return strings.HasPrefix(variable, "TF_CLI_ARGS") || strings.HasPrefix(variable, "TF_LOG")
	})
	// Other users can read a command line. A -var may be a secret that core got through TF_CLI_ARGS for that reason.
	pull.Env = append(pull.Env, "TF_INPUT=0", "CHECKPOINT_DISABLE=1", "TF_CLI_ARGS_state_pull="+strings.Join(inputs, " "))
	text, err := pull.Output()
	if err != nil {
		// Core's own message can hold the backend's address, with a password in it.
		return nil, fmt.Errorf("`%s state pull` failed: %w", filepath.Base(c.Program), err)
	}
	return text, nil
}

// inputs returns the command's flags for input variables, each quoted as one word of TF_CLI_ARGS.
func (c Command) inputs(args arguments) ([]string, error) {
	var inputs []string
	for _, given := range args.flags {
		if given.name == "var-file" && !isRegular(c.path(given.value)) {
			return nil, errors.New("a -var-file is a pipe, which `state pull` cannot read a second time")
		}
		if given.name == "var" || given.name == "var-file" {
			inputs = append(inputs, "-"+given.name+"="+escape.ShellWord(given.value))
		}
	}
	return inputs, nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
