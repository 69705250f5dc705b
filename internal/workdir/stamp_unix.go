//go:build unix

package workdir

import (
	"fmt"
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf returns text that differs after any write to a file, and the time of the last one.
// The status change time is in it because, unlike the modification time, no program can set it back.
func stampOf(path string) (string, time.Time, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return "", time.Time{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return fmt.Sprint(stat.Dev, stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()), time.Unix(stat.Ctim.Unix()), nil
}
