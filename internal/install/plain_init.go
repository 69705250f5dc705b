package install

import (
	"context"
	"debug/buildinfo"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-version"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/modules"
	"github.com/tfshim/tfshim/internal/workdir"
)

// The CLI config cannot hide an override from `init`. From 1.15 on, Terraform's `init` does not install an overridden provider,
// and 1.15 also drops its entry from the lock file. A link named terraform cures both, since it runs `init` with no override.
// This file decides whether a user needs that link.

const (
	firstSkippingVersion = "1.15"
	versionPatience      = 30 * time.Second

	// LinkOnPath is the line for a shell's profile that puts LinkDir first on PATH.
	LinkOnPath = `export PATH="$HOME/.tfshim/bin:$PATH"`
)

// LinkDir returns the folder in which `install` keeps its link named terraform.
func (u User) LinkDir() string {
	return filepath.Join(u.installDir(), "bin")
}

// InitProblems says whether a plain `terraform init` would skip the providers that the CLI config sends to the shim.
// The overrides apply to every project on the machine, and so does the problem.
func (u User) InitProblems(project workdir.Project) []workdir.Problem {
	addresses := u.shimOverrides(project)
	if len(addresses) == 0 {
		return nil
	}
	harm, harmful := initHarm(u.searchPath(), addresses)
	if !harmful {
		return nil
	}
	return []workdir.Problem{{
		Message: "the CLI config overrides providers with the shim, and " + harm,
		Fix:     u.linkAdvice() + " Or take the overrides out, with `tfshim uninstall` or by hand, and use `tfshim run`.",
	}}
}

// LacksLink says whether Terraform has overrides that lead to the shim, and a plain `terraform` is not a link to it.
func (u User) LacksLink(project workdir.Project) bool {
	program, _ := firstTerraform(u.searchPath())
	return len(u.shimOverrides(project)) > 0 && !workdir.IsShim(program)
}

// shimOverrides lists the addresses that Terraform's CLI config sends to a shim that needs `init` to install its upstream.
// Those of OpenTofu's registry are left out.
func (u User) shimOverrides(project workdir.Project) []string {
	overrides := u.config(workdir.Terraform).overrides()
	maps.DeleteFunc(overrides, func(address, dir string) bool {
		return isOpenTofus(address) || !u.isPlainShim(address, u.overrideDir(workdir.Terraform, project, dir))
	})
	return slices.Sorted(maps.Keys(overrides))
}

// seenByTerraform returns the addresses whose override in a file can affect a project of Terraform's.
// OpenTofu may share the file.
func (u User) seenByTerraform(path string, addresses []string) []string {
	if path != u.mainConfig(workdir.Terraform) && !slices.Contains(u.configPaths(workdir.Terraform), path) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(addresses), isOpenTofus)
}

func isOpenTofus(address string) bool {
	return strings.HasPrefix(address, workdir.OpenTofu.Host()+"/")
}

// checkInit refuses overrides for the addresses if a plain `init` would skip them even with a link in LinkDir.
func (u User) checkInit(addresses []string) error {
	dirs := u.searchPath()
	if linked := slices.Index(dirs, u.LinkDir()); linked >= 0 {
		dirs = dirs[:linked]
	}
	if harm, harmful := initHarm(dirs, addresses); harmful {
		return fmt.Errorf("nothing was changed: %s.\n%s\nOr use `tfshim run -- terraform`, which needs no install", harm, u.linkAdvice())
	}
	return nil
}

func (u User) linkAdvice() string {
	return fmt.Sprintf("Put %s first on PATH, as with `%s` at the end of your shell's profile, and run `tfshim install` again. "+
		"That command puts a link named terraform there, which keeps the overrides from `init`.", u.LinkDir(), LinkOnPath)
}

// searchPath leaves out the links of a `tfshim run` around us, which end with it.
func (u User) searchPath() []string {
	if u.Getenv == nil {
		return nil
	}
	var dirs []string
	for _, dir := range filepath.SplitList(WithoutCoreLinks(u.Getenv("PATH"))) {
		if whole, err := filepath.Abs(dir); err == nil {
			dirs = append(dirs, whole)
		}
	}
	return dirs
}

func firstTerraform(dirs []string) (string, bool) {
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, string(workdir.Terraform))); err == nil {
			return path, true
		}
	}
	return "", false
}

// initHarm says what the `init` of the first terraform in dirs would do to overridden providers.
// A program that is not known to be harmless counts as harmful.
func initHarm(dirs, addresses []string) (string, bool) {
	program, found := firstTerraform(dirs)
	if !found || workdir.IsShim(program) {
		return "", false
	}
	if core, _ := workdir.CoreIn(program); core == workdir.OpenTofu {
		return "", false
	}
	what := "may start any version of Terraform"
	if release, known := releaseOf(program); known {
		if release.Core().LessThan(version.Must(version.NewVersion(firstSkippingVersion))) {
			return "", false
		}
		what = "is Terraform " + release.String()
	}
	return fmt.Sprintf("%s %s. From 1.15 on, a plain `init` does not install an overridden provider, and 1.15 drops it from the lock file. "+
		"That would hit every project that uses %s", program, what, strings.Join(addresses, " or ")), true
}

// releaseOf asks a program for its version. A version manager is not asked: its answer holds for one project only.
func releaseOf(program string) (*version.Version, bool) {
	if isVersionManager(program) {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), versionPatience)
	defer cancel()
	ask := exec.CommandContext(ctx, program, "version")
	// No project, setting or check for updates has a say in the answer.
	ask.Dir = filepath.Dir(program)
	ask.Env = []string{"CHECKPOINT_DISABLE=1", "TF_CLI_CONFIG_FILE=" + os.DevNull}
	text, err := ask.Output()
	match := regexp.MustCompile(`(?m)^Terraform v(\S+)`).FindSubmatch(text)
	if err != nil || match == nil {
		return nil, false
	}
	release, err := version.NewVersion(string(match[1]))
	return release, err == nil
}

// isVersionManager knows a script, a link to a program of another name, and a Go program that is not Terraform.
// Missing build information proves nothing, since some packagers' builds of Terraform have none that can be read.
func isVersionManager(program string) bool {
	target, err := filepath.EvalSymlinks(program)
	if err != nil || isScript(program) || !strings.HasPrefix(filepath.Base(target), string(workdir.Terraform)) {
		return true
	}
	_, isCore := workdir.CoreIn(program)
	_, err = buildinfo.ReadFile(program)
	return err == nil && !isCore
}

// linkTerraform makes or renews the link in LinkDir.
func (u User) linkTerraform(shim string) error {
	if program, found := firstTerraform([]string{u.LinkDir()}); found && !workdir.IsShim(program) {
		return fmt.Errorf("nothing was changed: %s is not tfshim, and the link needs its place. Move it to another folder on PATH", program)
	}
	if err := os.MkdirAll(u.LinkDir(), 0o755); err != nil {
		return err
	}
	return linkShim(u.LinkDir(), string(workdir.Terraform), shim)
}

// unlinkTerraform leaves what else the user keeps in LinkDir, a real Terraform included.
func (u User) unlinkTerraform() error {
	for _, name := range []string{string(workdir.Terraform), string(workdir.Terraform) + ".exe"} {
		// A link that leads nowhere was made by a tfshim that has since moved.
		if link := filepath.Join(u.LinkDir(), name); workdir.IsShim(link) || !disk.Exists(link) {
			if err := os.RemoveAll(link); err != nil {
				return err
			}
		}
	}
	_ = os.Remove(u.LinkDir())
	return nil
}

// Unlocked lists the providers that a project uses, that Terraform's CLI config sends to the shim, and that the lock file lacks.
// It needs no rules. What cannot be read is passed over, since core reports it.
func (u User) Unlocked(project workdir.Project) []string {
	locked, err := project.Locked()
	overridden := u.shimOverrides(project)
	if err != nil || len(overridden) == 0 || workdir.CoreOf(locked) == workdir.OpenTofu {
		return nil
	}
	root, _ := modules.Read(project.Dir, workdir.Terraform, "")
	children, _ := modules.Children(project, workdir.Terraform)
	all := append(children, root)
	return slices.DeleteFunc(overridden, func(address string) bool {
		_, isLocked := workdir.FindLocked(locked, address)
		return isLocked || !slices.ContainsFunc(all, func(m modules.Module) bool { return len(m.NamesFor(address)) > 0 })
	})
}
