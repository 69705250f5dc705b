package modules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfshim/tfshim/internal/disk"
	"github.com/tfshim/tfshim/internal/workdir"
)

// constraint is a version argument in required_providers or in a provider block.
type constraint struct {
	// name is the provider's local name.
	name string
	text hcl.Expression
}

// CheckConstraints fails if the configuration forbids the locked version of one of the providers.
// Core makes this check itself, but not for a provider that is overridden.
func CheckConstraints(p workdir.Project, addresses []string) error {
	locked, err := p.Locked()
	if err != nil {
		return err
	}
	core := workdir.CoreOf(locked)
	modules := calledModules(p, core)
	for _, provider := range locked {
		if !slices.Contains(addresses, provider.Address) {
			continue
		}
		if wanted, forbidden := forbidding(constraintsOn(provider.Address, modules), provider.Version); forbidden {
			text, _ := workdir.StringOf(wanted.text)
			at := wanted.text.Range()
			return fmt.Errorf("inconsistent dependency lock file: %s selects %s %s, and %s:%d asks for %q. Run `tfshim run -- %s init -upgrade`",
				p.LockFile(), provider.Address, provider.Version, at.Filename, at.Start.Line, text, core)
		}
	}
	return nil
}

func constraintsOn(address string, modules []Module) []constraint {
	var all []constraint
	for _, module := range modules {
		for _, place := range slices.Sorted(maps.Keys(module.constraints)) {
			if wanted := module.constraints[place]; module.Means(wanted.name, address) {
				all = append(all, wanted)
			}
		}
	}
	return all
}

// forbidding returns a constraint that is to blame, if the constraints together forbid a version. They must be judged
// together: one module's exact pin admits a prerelease that another's range alone would not.
func forbidding(all []constraint, locked string) (constraint, bool) {
	if !forbids(locked, all...) {
		return constraint{}, false
	}
	return all[max(0, slices.IndexFunc(all, func(c constraint) bool { return forbids(locked, c) }))], true
}

// forbids judges with the library that core uses. A constraint that cannot be read is left for core to report.
func forbids(locked string, all ...constraint) bool {
	var texts []string
	for _, c := range all {
		if text, err := workdir.StringOf(c.text); err == nil && strings.TrimSpace(text) != "" {
			texts = append(texts, text)
		}
	}
	allowed, err := versions.MeetingConstraintsStringRuby(strings.Join(texts, ", "))
	if err != nil || len(texts) == 0 {
		return false
	}
	version, err := versions.ParseVersion(locked)
	return err == nil && !allowed.Has(version)
}

// versionIn reads an entry of required_providers, which is an object or only a version. It is nil if there is none.
func versionIn(entry hcl.Expression) hcl.Expression {
	pairs, notObject := hcl.ExprMap(entry)
	if notObject.HasErrors() {
		return entry
	}
	for _, pair := range pairs {
		if key, _ := workdir.StringOf(pair.Key); key == "version" {
			return pair.Value
		}
	}
	return nil
}

// calledModules reads the root module and those that it calls, at any depth. The manifest still lists modules that
// are no longer called, whose constraints do not count. What cannot be read is left for core to report.
func calledModules(p workdir.Project, core workdir.Core) []Module {
	manifest, _ := moduleManifest(p)
	dirs := map[string]string{}
	for _, entry := range manifest {
		dirs[entry.Key] = disk.Under(p.Dir, entry.Dir)
	}
	dirs[""] = p.Dir
	var modules []Module
	byDir := map[string]Module{}
	for keys := []string{""}; len(keys) > 0; keys = keys[1:] {
		dir, installed := dirs[keys[0]]
		if !installed {
			continue
		}
		read, seen := byDir[dir]
		if !seen {
			read, _ = Read(dir, core, "provider", "module")
			modules, byDir[dir] = append(modules, read), read
		}
		for _, call := range slices.Sorted(maps.Keys(read.calls)) {
			keys = append(keys, strings.TrimPrefix(keys[0]+"."+call, "."))
		}
	}
	return modules
}
