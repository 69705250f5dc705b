package cli

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/install"
)

// invocation is a command line of core.
type invocation struct {
	path string
	args []string
	core install.Core
	// dir is the value of -chdir.
	dir string
	// words are the arguments that are not flags. The first is the subcommand.
	words []string
}

func newInvocation(program string, args, searchPath []string) (invocation, error) {
	name := strings.ToLower(filepath.Base(program))
	if strings.HasPrefix(name, "terragrunt") {
		return invocation{}, usageError("Terragrunt runs `init` and changes directory by itself. " +
			"Put a link to tfshim named terraform or tofu first on PATH, and run terragrunt as usual")
	}
	path, err := findProgram(program, searchPath)
	if err != nil {
		return invocation{}, err
	}
	call := invocation{path: path, args: args, core: install.Terraform}
	// OpenTofu is often installed behind a link named terraform.
	target, _ := filepath.EvalSymlinks(path)
	if strings.Contains(name+filepath.Base(target), string(install.OpenTofu)) {
		call.core = install.OpenTofu
	}
	for _, arg := range args {
		if dir, ok := strings.CutPrefix(arg, "-chdir="); ok && len(call.words) == 0 {
			call.dir = dir
		} else if !strings.HasPrefix(arg, "-") {
			call.words = append(call.words, arg)
		}
	}
	return call, nil
}

// findProgram looks on PATH as a shell does, but passes over links to tfshim and copies of it.
func findProgram(program string, searchPath []string) (string, error) {
	name := filepath.Base(program)
	if name != program {
		path, err := exec.LookPath(program)
		if err != nil || !install.IsShim(path) {
			return path, err
		}
	}
	for _, dir := range searchPath {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && !install.IsShim(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no program named %s on PATH, other than tfshim itself", name)
}

func (i invocation) is(words ...string) bool {
	return len(i.words) >= len(words) && slices.Equal(i.words[:len(words)], words)
}

func (i invocation) installsProviders() bool {
	return i.is("init") || i.is("providers", "lock") || i.is("providers", "mirror")
}

// startsProviders is true unless we know better, so that a subcommand newer than this build goes through the shim.
func (i invocation) startsProviders() bool {
	return len(i.words) > 0 && !slices.Contains(
		[]string{"fmt", "force-unlock", "get", "login", "logout", "metadata", "modules", "output", "version", "workspace"}, i.words[0])
}
