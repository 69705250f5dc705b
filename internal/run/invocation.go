package run

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/workdir"
)

// invocation is a command line of core.
type invocation struct {
	path string
	args []string
	// dir is the value of -chdir.
	dir string
	// words are the arguments that are not flags. The first is the subcommand.
	words []string
}

func newInvocation(program string, args, searchPath []string) (invocation, error) {
	path, err := FindProgram(program, searchPath)
	if err != nil {
		return invocation{}, err
	}
	call := parseInvocation(args)
	call.path = path
	return call, nil
}

func parseInvocation(args []string) invocation {
	call := invocation{args: args}
	for i := 0; i < len(args); i++ {
		flag, dir, joined := strings.Cut(args[i], "=")
		switch {
		case !strings.HasPrefix(flag, "-"):
			call.words = append(call.words, args[i])
		case flag != "-chdir" && flag != "--chdir":
		case joined:
			call.dir = dir
		// Newer OpenTofu takes two dashes, a separate value and any position. Other cores refuse those.
		case i+1 < len(args):
			i++
			call.dir = args[i]
		}
	}
	return call
}

// core says whether the program is Terraform or OpenTofu. For a script, which may be named terraform and run tofu, the lock file decides.
func (i invocation) core(locked []workdir.Locked) workdir.Core {
	if core, known := workdir.CoreIn(i.path); known {
		return core
	}
	return workdir.CoreOf(locked)
}

// isCore is false for a script or a tool such as make, which may run any commands of core, whatever its arguments say.
// It is true for a version manager's stand-in, which has core's name and takes core's arguments.
func (i invocation) isCore() bool {
	_, known := workdir.CoreIn(i.path)
	return known || strings.TrimSuffix(filepath.Base(i.path), ".exe") == string(workdir.Terraform)
}

// FindProgram looks on PATH as a shell does, but passes over links to tfshim and copies of it.
func FindProgram(program string, searchPath []string) (string, error) {
	name := filepath.Base(program)
	if name != program {
		path, err := exec.LookPath(program)
		if err != nil || !workdir.IsShim(path) {
			return path, err
		}
	}
	for _, dir := range searchPath {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !workdir.IsShim(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no program named %s on PATH, other than tfshim itself", name)
}

func (i invocation) is(words ...string) bool {
	return len(i.words) >= len(words) && slices.Equal(i.words[:len(words)], words)
}

func (i invocation) isOneOf(subcommands ...string) bool {
	return len(i.words) > 0 && slices.Contains(subcommands, i.words[0])
}

func (i invocation) installsProviders() bool {
	return i.is("init") || i.is("providers", "lock") || i.is("providers", "mirror")
}

// runsConfiguration is true for the commands before which core checks the lock file against the version constraints.
func (i invocation) runsConfiguration() bool {
	return i.isOneOf("plan", "apply", "destroy", "refresh", "import", "console", "query")
}

// isTargeted says whether the command leaves resources out, by its arguments or by those in TF_CLI_ARGS.
func (i invocation) isTargeted(variables []string) bool {
	limits := regexp.MustCompile(`(^|[\s='"])--?(target|exclude|destroy|refresh-only)\b`)
	return slices.ContainsFunc(i.args, limits.MatchString) || slices.ContainsFunc(variables, func(variable string) bool {
		return strings.HasPrefix(variable, "TF_CLI_ARGS") && limits.MatchString(variable)
	})
}

// startsProviders is true unless we know better, so that a subcommand newer than this build goes through the shim.
func (i invocation) startsProviders() bool {
	if len(i.words) == 0 {
		return !i.isCore()
	}
	return !i.isOneOf("fmt", "force-unlock", "get", "login", "logout", "metadata", "modules", "output", "version", "workspace")
}
