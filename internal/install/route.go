package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
	"github.com/tfshim/tfshim/internal/wrap"
)

// Way is how a plain `terraform` comes to start the shim for a provider.
type Way string

// The ways into the path. None means that core starts the provider itself.
const (
	None     Way = "none"
	Override Way = "override"
	Wrap     Way = "wrap"
	Link     Way = "link"
)

// Route is what core does for one provider.
type Route struct {
	Way Way
	// Via is the place in the CLI config or the package that leads to the shim.
	Via string
	// Theirs is the folder of an override that leads elsewhere.
	Theirs string
	// Bypasses are signs that the shim was meant to be in the path and is not.
	Bypasses []workdir.Problem
	// Faults stop core whichever way it is started.
	Faults []workdir.Problem
}

// Routes reads the CLI config and the project's packages as core would.
type Routes struct {
	user     User
	settings config
	project  workdir.Project
	wrapper  wrap.Wrapper
}

// Routes reads the CLI config.
func (u User) Routes(core workdir.Core, project workdir.Project, wrapper wrap.Wrapper) Routes {
	return Routes{user: u, settings: u.config(core), project: project, wrapper: wrapper}
}

func (r Routes) dirOf(written string) string {
	return r.user.overrideDir(r.settings.core, r.project, written)
}

// ConfigProblems lists what is wrong with the CLI config as a whole.
func (r Routes) ConfigProblems() []workdir.Problem {
	problems := r.settings.skippedProblems()
	all := r.settings.installations()
	if len(all) == 0 {
		return problems
	}
	for _, ignored := range all[1:] {
		problems = append(problems, workdir.Problem{
			Message: fmt.Sprintf("%s is a second provider_installation block, and only the one at %s counts", ignored.where(), all[0].where()),
			Fix:     "Merge the two blocks into one.",
		})
	}
	afterMethod := false
	for _, method := range bodyOf(all[0].block).List.Items {
		if nameOf(method) != overridesBlock {
			afterMethod = true
		} else if afterMethod {
			problems = append(problems, workdir.Problem{
				Message: fmt.Sprintf("in the block at %s, dev_overrides comes after another method, where it does not count", all[0].where()),
				Fix:     "Move dev_overrides to the top of the block.",
			})
		}
	}
	return problems
}

// Overridden says whether the CLI config sends core to the shim for an address.
func (r Routes) Overridden(address string) bool {
	dir, ok := r.settings.overrides()[address]
	return ok && r.user.isPlainShim(address, r.dirOf(dir))
}

// To follows core to a provider. An override comes before the installed package.
func (r Routes) To(address string) Route {
	if dir, ok := r.settings.overrides()[address]; ok {
		return r.overrideRoute(address, r.dirOf(dir))
	}
	if upstream, err := r.project.Installed(address, ""); err == nil && upstream.Wrapped {
		route := Route{Way: Wrap, Via: upstream.Contents}
		if err := r.project.CheckWrap(filepath.Join(upstream.Contents, filepath.Base(upstream.Path)), address, r.wrapper.Digest(address)); err != nil {
			route.Faults = []workdir.Problem{{Message: "the rules have changed since the wrap", Fix: "Run `tfshim wrap` again."}}
		}
		return route
	}
	route := Route{Way: None}
	if _, undone := wrap.Undone(r.project, address, r.wrapper); undone {
		route.Bypasses = append(route.Bypasses, workdir.Problem{
			Message: "the lock file has the checksum of a wrap, but `init` has put the bare provider back",
			Fix:     "Run `tfshim wrap` after every `init`.",
		})
	}
	for i, block := range r.settings.installations() {
		for _, entry := range block.overrides(r.settings.core) {
			if problem, ok := r.missedOverride(address, entry, block, i == 0); ok {
				route.Bypasses = append(route.Bypasses, problem)
			}
		}
	}
	return route
}

func (r Routes) overrideRoute(address, dir string) Route {
	where := r.settings.installations()[0].where()
	if leadsToShim(address, dir) {
		return Route{Way: Override, Via: where}
	}
	if executable, err := workdir.ExecutableIn(dir, address); err != nil || !disk.Exists(executable) {
		return Route{Way: None, Faults: []workdir.Problem{{
			Message: fmt.Sprintf("the override at %s leads to %s, where there is no program to run", where, dir),
			Fix:     "If tfshim has moved, run `tfshim install` again. Otherwise mend or remove the entry.",
		}}}
	}
	return Route{Way: None, Theirs: dir, Bypasses: []workdir.Problem{{
		Message: fmt.Sprintf("the override at %s leads to %s, which is not the shim", where, dir),
		Fix:     "Use `tfshim run`, which puts the shim in front of that build, or remove the entry.",
	}}}
}

// missedOverride explains an entry that leads to the shim and that core does not use for the address.
func (r Routes) missedOverride(address string, entry override, block installation, counts bool) (workdir.Problem, bool) {
	steps, entrySteps := strings.Split(address, "/"), strings.Split(entry.address, "/")
	switch {
	case !slices.Equal(steps[1:], entrySteps[1:]) || !r.user.isPlainShim(entry.address, r.dirOf(entry.dir)):
		return workdir.Problem{}, false
	case !counts:
		return workdir.Problem{
			Message: fmt.Sprintf("its override is in the block at %s, which does not count", block.where()),
			Fix:     "Move the entry to the first provider_installation block.",
		}, true
	}
	return workdir.Problem{
		Message: fmt.Sprintf("the override at %s is for the registry host %s, but the project uses %s", block.where(), entrySteps[0], steps[0]),
		Fix:     fmt.Sprintf("Run `tfshim install` in this project, or write the entry as %q.", address),
	}, steps[0] != entrySteps[0]
}
