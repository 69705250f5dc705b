//go:build unix

package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// tryLock takes a lock on a folder, which lasts until the file is closed or the process ends.
func tryLock(dir string) (*os.File, bool) {
	file, err := os.Open(dir)
	if err != nil {
		return nil, false
	}
	if unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		_ = file.Close()
		return nil, false
	}
	return file, true
}
