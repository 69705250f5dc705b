package cli

import (
	"cmp"
	"os"

	"github.com/tfshim/tfshim/internal/require"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/workdir"
)

// site is a project, its rules and the running shim.
type site struct {
	settings.Coverage
	project workdir.Project
	rules   *rules.File
	core    workdir.Core
	shim    string
	// guarded are the providers that cannot run without the shim, with rules or not.
	guarded []string
}

// survey fails if there are no rules. An empty core is told by the lock file.
func (e environment) survey(dir string, core workdir.Core) (site, error) {
	project, err := e.Project(dir)
	if err != nil {
		return site{}, err
	}
	locked, err := project.Locked()
	if err != nil {
		return site{}, err
	}
	found := site{project: project, core: cmp.Or(core, workdir.CoreOf(locked))}
	found.guarded = require.Guarded(project, settings.AddressesOf(locked))
	found.rules, err = e.RequireRules(project)
	if err != nil {
		return site{}, err
	}
	found.shim, err = os.Executable()
	if err != nil {
		return site{}, err
	}
	found.Coverage, err = e.Cover(project, found.rules, locked, found.core)
	return found, err
}
