package workdir

import (
	"fmt"
	"os"
	"path/filepath"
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
	problem.Message += ". A plain `init` of Terraform 1.15 drops a provider that is overridden, and later versions add no entry for such a provider"
	problem.Fix = "If the provider had an entry, first restore the lock file from version control, as with `git restore .terraform.lock.hcl`: " +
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
