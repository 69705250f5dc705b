package workdir

import (
	"os"
	"slices"

	"github.com/tfshim/tfshim/internal/disk"
)

// Pins is a project's lock file as it was before a command.
type Pins struct {
	project Project
	text    []byte
	locked  []Locked
}

// Pins reads the lock file. A lock file that is missing or cannot be read has no entry to lose.
func (p Project) Pins() Pins {
	text, _ := os.ReadFile(p.LockFile())
	locked, _ := parseLock(text, p.LockFile())
	return Pins{p, text, locked}
}

// Restore puts the lock file back if it has lost the entry of a provider that is overridden, and reports whether it did.
// Terraform 1.15's `init` drops such an entry.
func (p Pins) Restore(overridden func(address string) bool) (bool, error) {
	now, err := p.project.Locked()
	lost := slices.ContainsFunc(p.locked, func(provider Locked) bool {
		_, kept := FindLocked(now, provider.Address)
		return !kept && overridden(provider.Address)
	})
	if err != nil || !lost {
		return false, nil
	}
	return true, disk.Replace(p.project.LockFile(), p.text)
}
