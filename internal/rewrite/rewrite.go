// Package rewrite edits a file of the user's that other tfshim processes may be editing too.
package rewrite

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

const (
	newFileMode = 0o644
	maxLinks    = 40
)

// File replaces a file's text with what edit makes of it, or makes the file. Editors take turns, so none loses another's work.
// A reader sees the old text or the new one, whatever becomes of this process. The mode stays, and a link stays a link.
func File(path string, edit func(old []byte, exists bool) ([]byte, error)) error {
	path, err := behindLinks(path)
	if err != nil {
		return err
	}
	unlock, err := lock(filepath.Dir(path))
	if err != nil {
		return fmt.Errorf("locking %s: %w", path, err)
	}
	defer unlock()

	// Under the lock, the staged file can have a fixed name. So each editor also clears what a killed editor left.
	staged := path + ".tfshim-new"
	_ = os.Remove(staged)
	defer func() { _ = os.Remove(staged) }()

	var old []byte
	info, err := os.Stat(path)
	if err == nil {
		old, err = os.ReadFile(path)
	}
	exists := !errors.Is(err, fs.ErrNotExist)
	if exists && err != nil {
		return err
	}
	text, err := edit(old, exists)
	if err != nil || bytes.Equal(text, old) {
		return err
	}
	err = stage(staged, func(file *os.File) error {
		if exists {
			if err := file.Chmod(info.Mode()); err != nil {
				return err
			}
		}
		_, err := file.Write(text)
		return errors.Join(err, file.Sync())
	})
	if err != nil {
		return err
	}
	return atomic.ReplaceFile(staged, path)
}

// behindLinks differs from filepath.EvalSymlinks in that the file at the end need not exist.
func behindLinks(path string) (string, error) {
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path
		}
	}
	return "", fmt.Errorf("%s is one of a circle of links", path)
}

func stageByName(path string, fill func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, newFileMode)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}
