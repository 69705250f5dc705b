package cli

import (
	"cmp"
	"os"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/settings"
)

// site is a project, its rules and the running shim.
type site struct {
	settings.Coverage
	project install.Project
	rules   *rules.File
	core    install.Core
	shim    string
	// guarded are the providers that cannot run without the shim, with rules or not.
	guarded []string
}

// survey fails if there are no rules. An empty core is told by the lock file.
func (e environment) survey(dir string, core install.Core) (site, error) {
	project, err := e.Project(dir)
	if err != nil {
		return site{}, err
	}
	locked, err := project.Locked()
	if err != nil {
		return site{}, err
	}
	found := site{project: project, core: cmp.Or(core, install.CoreOf(locked))}
	found.guarded = project.Guarded(settings.AddressesOf(locked))
	found.rules, err = e.RequireRules(project)
	if err != nil {
		return site{}, err
	}
	found.shim, err = os.Executable()
	if err != nil {
		return site{}, err
	}
	found.Coverage, err = settings.Cover(found.rules, locked, found.core)
	return found, err
}
