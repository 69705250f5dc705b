// Package cache keeps on disk the results that are slow to make, for any number of processes at once.
// It never fails: an entry that cannot be written is not kept, and a damaged entry is a miss.
package cache

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/natefinch/atomic"
)

// MaxBytes bounds the disk space of all entries. The least recently used go first.
const MaxBytes = 256 << 20

const (
	prefix    = "tfshim-"
	blockSize = 4096
)

// Dir is the cache's folder. The empty Dir keeps nothing.
type Dir string

// Key names an entry. It is a digest, so what went into it is not on disk.
type Key [sha256.Size]byte

// KeyOf returns the key for everything that a result depends on.
func KeyOf(parts ...string) Key {
	digest := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(digest, "%d:%s", len(part), part)
	}
	return Key(digest.Sum(nil))
}

// Get returns the entry for key.
func (d Dir) Get(key Key) ([]byte, bool) {
	if d == "" {
		return nil, false
	}
	data, err := os.ReadFile(d.path(key))
	if err != nil || len(data) < crc32.Size {
		return nil, false
	}
	value := data[crc32.Size:]
	if !bytes.Equal(data[:crc32.Size], seal(key, value)) {
		return nil, false
	}
	_ = os.Chtimes(d.path(key), time.Time{}, time.Now())
	return value, true
}

// Put stores value under key.
func (d Dir) Put(key Key, value []byte) {
	if d == "" || len(value) > MaxBytes/2 || os.MkdirAll(string(d), 0o700) != nil {
		return
	}
	entry := io.MultiReader(bytes.NewReader(seal(key, value)), bytes.NewReader(value))
	if atomic.WriteFile(d.path(key), entry) == nil {
		d.trim(MaxBytes)
	}
}

// Remove drops the entry for key.
func (d Dir) Remove(key Key) {
	if d != "" {
		_ = os.Remove(d.path(key))
	}
}

func (d Dir) path(key Key) string {
	return filepath.Join(string(d), prefix+hex.EncodeToString(key[:]))
}

// seal covers the key too, so that an entry under the wrong name is a miss.
func seal(key Key, value []byte) []byte {
	return binary.BigEndian.AppendUint32(nil, crc32.Update(crc32.ChecksumIEEE(key[:]), crc32.IEEETable, value))
}

// trim removes only files with our prefix: the user may have pointed the cache at a folder that holds others.
func (d Dir) trim(limit int64) {
	listed, _ := os.ReadDir(string(d))
	var entries []fs.FileInfo
	for _, entry := range listed {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && isEntry(info.Name()) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var used int64
	for _, entry := range entries {
		used += max(entry.Size(), blockSize)
		if used > limit {
			_ = os.Remove(filepath.Join(string(d), entry.Name()))
		}
	}
}

// isEntry also accepts the longer names of writes that were interrupted.
func isEntry(name string) bool {
	digest, ok := strings.CutPrefix(name, prefix)
	if !ok || len(digest) < 2*sha256.Size {
		return false
	}
	_, err := hex.DecodeString(digest[:2*sha256.Size])
	return err == nil
}
