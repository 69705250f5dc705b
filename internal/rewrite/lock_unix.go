//go:build unix

package rewrite

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// lock waits for a lock on the folder. A lock on the file would not do, since the file is replaced and may not exist yet.
// A separate lock file would be left behind.
func lock(dir string) (unlock func(), err error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.Flock(int(folder.Fd()), unix.LOCK_EX)
	}
	if err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return func() { _ = folder.Close() }, nil
}
