package trim

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/workdir"
)

// pullTimeout is far more than trimming can save. Core holds the state's lock meanwhile.
const pullTimeout = 30 * time.Second

// pull runs core's `state pull`, which takes no lock and starts no provider.
func (c Command) pull(ctx context.Context, args arguments) ([]byte, error) {
	if c.Program == "" {
		return nil, errors.New("the path of the program that must pull the state is not known")
	}
	inputs, err := c.inputs(args)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, pullTimeout)
	defer cancel()
	pull := exec.CommandContext(ctx, c.Program, append([]string{"state", "pull"}, inputs...)...)
	pull.Dir, pull.WaitDelay = c.Project.Dir, time.Second
	// `state pull` refuses most flags that users put in TF_CLI_ARGS, and must not write into the log of the running command.
	pull.Env = slices.DeleteFunc(slices.Clone(c.Variables), func(variable string) bool {
		return strings.HasPrefix(variable, "TF_CLI_ARGS") || strings.HasPrefix(variable, "TF_LOG")
	})
	pull.Env = append(pull.Env, "TF_INPUT=0", "CHECKPOINT_DISABLE=1")
	text, err := pull.Output()
	if err != nil {
		// Core's own message can hold the backend's address, with a password in it.
		return nil, fmt.Errorf("`%s state pull` failed: %w", filepath.Base(c.Program), err)
	}
	return text, nil
}

// inputs returns the flags for input variables that `state pull` needs too. OpenTofu's backend and encryption can depend on them.
func (c Command) inputs(args arguments) ([]string, error) {
	if core, _ := workdir.CoreIn(c.Program); core != workdir.OpenTofu {
		return nil, nil
	}
	var inputs []string
	for _, given := range args.flags {
		if given.name == "var-file" && !isRegular(c.path(given.value)) {
			return nil, errors.New("a -var-file is a pipe, which `state pull` cannot read a second time")
		}
		if given.name == "var" || given.name == "var-file" {
			inputs = append(inputs, "-"+given.name+"="+given.value)
		}
	}
	return inputs, nil
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
