package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/hcl/v2"
)

// constraint is a version argument in required_providers or in a provider block.
type constraint struct {
	// name is the provider's local name.
	name string
	text hcl.Expression
}

// CheckConstraints fails if the configuration forbids the locked version of one of the providers.
// Core makes this check itself, but not for a provider that is overridden.
func (p Project) CheckConstraints(addresses []string) error {
	locked, err := p.Locked()
	if err != nil {
		return err
	}
	core := CoreOf(locked)
	for _, module := range p.calledModules(core) {
		for _, place := range slices.Sorted(maps.Keys(module.constraints)) {
			wanted := module.constraints[place]
			for _, provider := range locked {
				if slices.Contains(addresses, provider.Address) && module.means(wanted.name, provider.Address) && wanted.forbids(provider.Version) {
					text, _ := stringOf(wanted.text)
					at := wanted.text.Range()
					return fmt.Errorf("inconsistent dependency lock file: %s selects %s %s, and %s:%d asks for %q. Run `tfshim run -- %s init -upgrade`",
						p.LockFile(), provider.Address, provider.Version, at.Filename, at.Start.Line, text, core)
				}
			}
		}
	}
	return nil
}

// forbids judges with the library that core uses. A constraint that cannot be read is left for core to report.
func (c constraint) forbids(locked string) bool {
	text, err := stringOf(c.text)
	if err != nil || strings.TrimSpace(text) == "" {
		return false
	}
	allowed, err := versions.MeetingConstraintsStringRuby(text)
	if err != nil {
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
		if key, _ := stringOf(pair.Key); key == "version" {
			return pair.Value
		}
	}
	return nil
}

// calledModules reads the root module and those that it calls, at any depth. The manifest still lists modules that
// are no longer called, whose constraints do not count. What cannot be read is left for core to report.
func (p Project) calledModules(core Core) []module {
	manifest, _ := p.moduleManifest()
	dirs := map[string]string{}
	for _, entry := range manifest {
		dirs[entry.Key] = under(p.Dir, entry.Dir)
	}
	dirs[""] = p.Dir
	var modules []module
	byDir := map[string]module{}
	for keys := []string{""}; len(keys) > 0; keys = keys[1:] {
		dir, installed := dirs[keys[0]]
		if !installed {
			continue
		}
		read, seen := byDir[dir]
		if !seen {
			read, _ = readModule(dir, core, "provider", "module")
			modules, byDir[dir] = append(modules, read), read
		}
		for _, call := range slices.Sorted(maps.Keys(read.calls)) {
			keys = append(keys, strings.TrimPrefix(keys[0]+"."+call, "."))
		}
	}
	return modules
}
