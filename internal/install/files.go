package install

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/natefinch/atomic"
)

// replaceFile writes a file atomically and keeps its mode; a new one is 0600.
// Where the path is a link, as into a repository of dotfiles, it stays one.
func replaceFile(path string, text []byte) error {
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		resolved, err = path, os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err != nil {
		return err
	}
	return atomic.WriteFile(resolved, bytes.NewReader(text))
}

// copyTo writes the files into a new folder. Of each mode it keeps only whether the file is executable.
func (f files) copyTo(dir string) error {
	for name, from := range f {
		if err := copyFile(from, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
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

// linkPlugin makes root/ADDRESS/terraform-provider-TYPE start the shim, and returns its folder.
// Core tells a plugin nothing but its own path, so the path carries the address.
func linkPlugin(root, address, shim string) (string, error) {
	dir := filepath.Join(root, address)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	return dir, linkShim(dir, PluginPrefix+typeOf(address), shim)
}

// linkShim makes or renews a program in dir that is the shim under another name.
func linkShim(dir, name, shim string) error {
	link, fresh := filepath.Join(dir, name), filepath.Join(dir, "new")
	_ = os.Remove(fresh)
	err := os.Symlink(shim, fresh)
	if runtime.GOOS == "windows" {
		link += ".exe"
		// Symbolic links need a privilege there.
		if err != nil {
			err = copyFile(shim, fresh)
		}
	}
	if err != nil {
		return err
	}
	return os.Rename(fresh, link)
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

// swap exchanges two folders, or a folder and a link, in one step where the file system can.
func swap(staged, path string) error {
	if exchange(staged, path) == nil {
		return nil
	}
	return swapByRenames(staged, path)
}
