package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rewrite"
)

const keyFile = "key"

// isBlank is true of what a crash leaves of a new file: nothing, or NULs.
func isBlank(text []byte) bool { return len(bytes.Trim(text, "\x00")) == 0 }

func isKey(text []byte) bool { return len(text) == mask.KeySize && !isBlank(text) }

// soundKey is sharedKey, but replaces a damaged key. If several processes find the damage at once, all get the first one's new key.
func soundKey(dir string, isDamaged func(text []byte) bool) (mask.Key, error) {
	k, err := sharedKey(dir)
	if err == nil || k == nil || !isDamaged(k) {
		return k, err
	}
	err = rewrite.File(filepath.Join(dir, keyFile), func(old []byte, exists bool) ([]byte, error) {
		if !exists {
			return nil, fs.ErrNotExist
		}
		if isKey(old) {
			return old, nil
		}
		return mask.NewKey(), nil
	})
	if err != nil {
		return nil, err
	}
	return readKey(dir)
}

func readKey(dir string) (mask.Key, error) {
	path := filepath.Join(dir, keyFile)
	k, err := os.ReadFile(path)
	if err == nil && !isKey(k) {
		err = fmt.Errorf("%s is not the key of a trace", path)
	}
	return k, err
}

// sharedKey makes the key unless it is there. Of processes that start together, one makes it and the others wait for it.
func sharedKey(dir string) (mask.Key, error) {
	file, err := os.OpenFile(filepath.Join(dir, keyFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		k := mask.NewKey()
		_, err = file.Write(k)
		err = errors.Join(err, file.Close())
		if err != nil {
			return nil, errors.Join(err, os.Remove(file.Name()))
		}
		return k, nil
	}
	if !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	k, err := readKey(dir)
	for tries := 0; err != nil && len(k) == 0 && tries < 100; tries++ {
		time.Sleep(10 * time.Millisecond)
		k, err = readKey(dir)
	}
	return k, err
}
