// Package disk holds the operations on files that installing and wrapping share: replacing, copying and swapping,
// and temporary folders that a killed process does not leave behind for good.
package disk

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Replace writes a file atomically and keeps its mode; a new one is 0600.
// A path that is a link, as into a repository of dotfiles, stays a link.
func Replace(path string, text []byte) error {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		resolved, err = path, os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	return atomic.WriteFile(resolved, bytes.NewReader(text))
}

// Copy makes a new file, and its folder. Of the mode it keeps only whether the file is executable.
func Copy(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if info.Mode()&0o111 != 0 {
		mode = 0o755
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// swapByRenames puts staged at path and what was there at staged. Between the two renames, path is missing.
func swapByRenames(staged, path string) error {
	aside := staged + ".old"
	if err := os.Rename(path, aside); err != nil {
		return err
	}
	if err := os.Rename(staged, path); err != nil {
		return errors.Join(err, os.Rename(aside, path))
	}
	return os.Rename(aside, staged)
}

// Swap exchanges two folders, or a folder and a link, in one step where the file system can.
func Swap(staged, path string) error {
	if exchange(staged, path) == nil {
		return nil
	}
	return swapByRenames(staged, path)
}

// Under returns path if it is absolute, and otherwise joins it to dir.
func Under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Exists follows links, and is false for a path that cannot be reached.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
