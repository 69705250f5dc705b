package rewrite

import (
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// stage gives the file its name only once it is filled, so a process that is killed while it writes leaves nothing behind.
// Not every file system has files with no name.
func stage(path string, fill func(*os.File) error) error {
	file, err := os.OpenFile(filepath.Dir(path), os.O_WRONLY|unix.O_TMPFILE, newFileMode)
	if err != nil {
		return stageByName(path, fill)
	}
	defer func() { _ = file.Close() }()
	if err := fill(file); err != nil {
		return err
	}
	if unix.Linkat(unix.AT_FDCWD, fmt.Sprintf("/proc/self/fd/%d", file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW) != nil {
		return stageByName(path, fill)
	}
	return nil
}
