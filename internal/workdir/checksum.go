package workdir

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/disk"
)

// settleTime is the coarsest step of a file system's clock. A file that is younger can change again and keep its times.
const settleTime = 2 * time.Second

// Files maps each name in a package, with forward slashes, to the file that has its bytes.
type Files map[string]string

// FilesOf lists a package's folder. A single file counts as a package that holds only that file.
func FilesOf(path string) (Files, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(resolved)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return Files{filepath.Base(path): resolved}, nil
	}
	names, err := dirhash.DirFiles(resolved, "")
	if err != nil {
		return nil, err
	}
	listed := Files{}
	for _, name := range names {
		listed[name] = filepath.Join(resolved, name)
	}
	return listed, nil
}

// Names returns the names in order.
func (f Files) Names() []string {
	return slices.Sorted(maps.Keys(f))
}

// Open opens the file with a name.
func (f Files) Open(name string) (io.ReadCloser, error) {
	return os.Open(f[name])
}

// Hash returns the lock file's "h1:" checksum.
func (f Files) Hash() (string, error) {
	return dirhash.Hash1(f.Names(), f.Open)
}

func cachedHash(path string, digests cache.Dir) (string, error) {
	return cachedHashAt(path, digests, time.Now())
}

func cachedHashAt(path string, digests cache.Dir, now time.Time) (string, error) {
	listed, err := FilesOf(path)
	if err != nil {
		return "", err
	}
	parts, settled := []string{"package checksum"}, true
	for _, name := range listed.Names() {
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
	digest, err := listed.Hash()
	if err == nil && settled {
		digests.Put(key, []byte(digest))
	}
	return digest, err
}

// CopyTo writes the files into a new folder. Of each mode it keeps only whether the file is executable.
func (f Files) CopyTo(dir string) error {
	for name, from := range f {
		if err := disk.Copy(from, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
