package workdir

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// stampOf returns text that differs after a write to a file, and the time of the last one.
func stampOf(path string) (string, time.Time, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", time.Time{}, err
	}
	created := info.Sys().(*syscall.Win32FileAttributeData).CreationTime
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano(), created.Nanoseconds()), info.ModTime(), nil
}
