package install

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/tfshim/tfshim/internal/cache"
)

// settleTime is the coarsest step of a file system's clock. A file that is younger can change again and keep its times.
const settleTime = 2 * time.Second

// files maps each name in a package, with forward slashes, to the file that has its bytes.
type files map[string]string

// filesOf lists a package's folder. A single file counts as a package that holds only that file.
func filesOf(path string) (files, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return files{filepath.Base(path): resolved}, nil
	}
	names, err := dirhash.DirFiles(resolved, "")
	if err != nil {
		return nil, err
	}
	listed := files{}
	for _, name := range names {
		listed[name] = filepath.Join(resolved, name)
	}
	return listed, nil
}

func (f files) names() []string {
	return slices.Sorted(maps.Keys(f))
}

func (f files) open(name string) (io.ReadCloser, error) {
	return os.Open(f[name])
}

// hash returns the lock file's "h1:" checksum.
func (f files) hash() (string, error) {
	return dirhash.Hash1(f.names(), f.open)
}

func cachedHash(path string, digests cache.Dir) (string, error) {
	return cachedHashAt(path, digests, time.Now())
}

func cachedHashAt(path string, digests cache.Dir, now time.Time) (string, error) {
	listed, err := filesOf(path)
	if err != nil {
		return "", err
	}
	parts, settled := []string{"package checksum"}, true
	for _, name := range listed.names() {
		stamp, changed, err := stampOf(listed[name])
		if err != nil {
			return "", err
		}
		parts = append(parts, name, listed[name], stamp)
		settled = settled && now.Sub(changed) > settleTime
	}
	key := cache.KeyOf(parts...)
	if digest, ok := digests.Get(key); ok {
		return string(digest), nil
	}
	digest, err := listed.hash()
	if err == nil && settled {
		digests.Put(key, []byte(digest))
	}
	return digest, err
}
