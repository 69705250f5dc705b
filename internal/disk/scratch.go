package disk

import (
	"os"
	"path/filepath"
	"strings"
)

// Scratch is a temporary folder that only its owner can read. The process that made the folder holds a lock on it,
// so a folder with no lock was left behind by a killed process.
type Scratch struct {
	Dir  string
	lock *os.File
}

// NewScratch makes a folder in parent whose name starts with prefix.
func NewScratch(parent, prefix string) (Scratch, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return Scratch{}, err
	}
	lock, _ := tryLock(dir)
	return Scratch{Dir: dir, lock: lock}, nil
}

// Remove deletes the folder and all that is in it.
func (s Scratch) Remove() error {
	if s.lock != nil {
		defer func() { _ = s.lock.Close() }()
	}
	return os.RemoveAll(s.Dir)
}

// Sweep removes abandoned scratch folders. It leaves an empty folder, since the process that made it may not have taken the lock yet.
func Sweep(parent, prefix string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		if contents, _ := os.ReadDir(dir); len(contents) == 0 {
			continue
		}
		if lock, ok := tryLock(dir); ok {
			_ = Scratch{Dir: dir, lock: lock}.Remove()
		}
	}
}
