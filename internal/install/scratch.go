package install

import (
	"os"
	"path/filepath"
	"strings"
)

// scratch is a temporary folder that only its owner can read. Its maker holds a lock on it,
// which tells it from one that a killed process left behind.
type scratch struct {
	dir  string
	lock *os.File
}

func newScratch(parent, prefix string) (scratch, error) {
	dir, err := os.MkdirTemp(parent, prefix)
	if err != nil {
		return scratch{}, err
	}
	lock, _ := tryLock(dir)
	return scratch{dir: dir, lock: lock}, nil
}

func (s scratch) remove() error {
	if s.lock != nil {
		defer func() { _ = s.lock.Close() }()
	}
	return os.RemoveAll(s.dir)
}

// sweep removes abandoned scratch folders. It leaves empty ones, whose maker may not have its lock yet.
func sweep(parent, prefix string) {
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
			_ = scratch{dir: dir, lock: lock}.remove()
		}
	}
}
