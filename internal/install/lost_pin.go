package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// LostPin explains an overridden provider that the lock file lacks. Another `init` alone would lock the newest release,
// so the advice starts with getting the old entry back.
func (p Project) LostPin(core Core, address string) Problem {
	problem := Problem{
		Message: fmt.Sprintf("%s has no entry for %s", p.LockFile(), address),
		Fix:     fmt.Sprintf("Run `tfshim run -- %s init`.", core),
	}
	if core == OpenTofu {
		return problem
	}
	problem.Message += ". A plain `init` of Terraform 1.15 drops a provider that is overridden, and later versions do not add one"
	problem.Fix = "If it had an entry, first restore the lock file from version control, as with `git restore .terraform.lock.hcl`: " +
		"without the entry, `init` locks the newest release. "
	if versions := p.installedVersions(address); len(versions) > 0 {
		problem.Fix += fmt.Sprintf("With no copy to restore, set the version in required_providers; this project has had %s. ", strings.Join(versions, " and "))
	}
	problem.Fix += "Then run `tfshim run -- terraform init`."
	return problem
}

// installedVersions works with no lock entry, since `init` leaves old packages in place.
func (p Project) installedVersions(address string) []string {
	entries, _ := os.ReadDir(filepath.Join(p.DataDir, "providers", address))
	var versions []string
	for _, entry := range entries {
		if entry.IsDir() {
			versions = append(versions, entry.Name())
		}
	}
	return versions
}

// Unlocked lists the providers that a project uses, that Terraform's CLI config sends to the shim, and that the lock file lacks.
// It needs no rules. What cannot be read is passed over, since core reports it.
func (u User) Unlocked(project Project) []string {
	locked, err := project.Locked()
	overridden := u.shimOverrides(project)
	if err != nil || len(overridden) == 0 || CoreOf(locked) == OpenTofu {
		return nil
	}
	root, _ := readModule(project.Dir, Terraform, "")
	children, _ := project.childModules(Terraform)
	modules := append(children, root)
	return slices.DeleteFunc(overridden, func(address string) bool {
		_, isLocked := findLocked(locked, address)
		return isLocked || !slices.ContainsFunc(modules, func(m module) bool { return len(m.namesFor(address)) > 0 })
	})
}
