package cli

import (
	"cmp"
	"os"
	"strings"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/rules"
)

// site is a project, its rules and the running shim.
type site struct {
	coverage
	project install.Project
	rules   *rules.File
	core    install.Core
	shim    string
	// guarded are the providers that cannot run without the shim, with rules or not.
	guarded []string
}

// survey fails if there are no rules. An empty core is told by the lock file.
func (e environment) survey(dir string, core install.Core) (site, error) {
	project, err := e.project(dir)
	if err != nil {
		return site{}, err
	}
	locked, err := project.Locked()
	if err != nil {
		return site{}, err
	}
	found := site{project: project, core: cmp.Or(core, install.CoreOf(locked))}
	found.guarded = project.Guarded(addressesOf(locked))
	found.rules, err = e.requireRules(project)
	if err != nil {
		return site{}, err
	}
	found.shim, err = os.Executable()
	if err != nil {
		return site{}, err
	}
	found.coverage, err = cover(found.rules, locked, found.core)
	return found, err
}

// firstStep is the advice for a lock file that names no provider. If an override has emptied it, a plain init would
// lock the newest release.
func (e environment) firstStep(project install.Project) string {
	if lost := e.user.Unlocked(project); len(lost) > 0 {
		return strings.TrimSuffix(project.LostPin(install.Terraform, lost[0]).Fix, ".")
	}
	return "Run `init` first"
}
