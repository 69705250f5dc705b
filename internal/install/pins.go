package install

import (
	"os"
	"slices"
)

// Pins is a project's lock file as it was before a command.
type Pins struct {
	project Project
	text    []byte
	locked  []Locked
}

// Pins reads the lock file. One that is missing or cannot be read has no entry to lose.
func (p Project) Pins() Pins {
	text, _ := os.ReadFile(p.LockFile())
	locked, _ := parseLock(text, p.LockFile())
	return Pins{p, text, locked}
}

// Restore puts the lock file back if it has lost the entry of a provider that the session overrides, and reports whether it had.
// Terraform 1.15's `init` drops such an entry.
func (p Pins) Restore(session *Session) (bool, error) {
	now, err := p.project.Locked()
	lost := slices.ContainsFunc(p.locked, func(provider Locked) bool {
		_, kept := findLocked(now, provider.Address)
		return !kept && session.overrides[provider.Address] != ""
	})
	if err != nil || !lost {
		return false, nil
	}
	return true, replaceFile(p.project.LockFile(), p.text)
}
