package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/sumdb/dirhash"
)

// A wrapped package, for a provider whose executable is NAME:
//
//	NAME                        a copy of the shim
//	tfshim-upstream/NAME.json   the wrapRecord
//	tfshim-upstream/NAME/       the provider's package as it was
//
// NAME is in every path so that several providers can share a -plugin-dir.
const (
	wrapDir    = "tfshim-upstream"
	wrapFormat = 1
)

// wrapRecord holds nothing of the machine that wrote it: runners must arrive at the same checksum.
type wrapRecord struct {
	Format  int    `json:"format"`
	Address string `json:"address"`
	Version string `json:"version,omitempty"`
	Hash    string `json:"hash"`
	// Rules is the digest of the provider's rules, so that other rules give another checksum and core refuses a saved plan.
	// It is nil in a package that serves any rules, as one from `wrap --out` does.
	Rules *string `json:"rules,omitempty"`
}

func innerDir(executable string) string {
	return filepath.Join(filepath.Dir(executable), wrapDir, filepath.Base(executable))
}

func wrapRecordPath(executable string) string {
	return innerDir(executable) + ".json"
}

func readWrapRecord(executable string) (record wrapRecord, found bool, err error) {
	text, err := os.ReadFile(wrapRecordPath(executable))
	if errors.Is(err, fs.ErrNotExist) {
		return record, false, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &record)
	}
	if err == nil && record.Format != wrapFormat {
		err = fmt.Errorf("it has format %d, and this tfshim reads format %d", record.Format, wrapFormat)
	}
	if err != nil {
		return record, true, fmt.Errorf("reading %s: %w", wrapRecordPath(executable), err)
	}
	return record, true, nil
}

// wrapping is a wrapped package that has not been written yet.
type wrapping struct {
	name   string
	copied files
	record []byte
}

func newWrapping(shim, name string, inner files, about wrapRecord) (wrapping, error) {
	hash, err := inner.hash()
	if err != nil {
		return wrapping{}, err
	}
	about.Format, about.Hash = wrapFormat, hash
	record, err := json.Marshal(about)
	if err != nil {
		return wrapping{}, err
	}
	copied := files{name: shim}
	for innerName, from := range inner {
		copied[path.Join(wrapDir, name, innerName)] = from
	}
	return wrapping{name: name, copied: copied, record: append(record, '\n')}, nil
}

func (w wrapping) recordName() string {
	return path.Join(wrapDir, w.name+".json")
}

func (w wrapping) hash() (string, error) {
	return dirhash.Hash1(append(w.copied.names(), w.recordName()), func(name string) (io.ReadCloser, error) {
		if name == w.recordName() {
			return io.NopCloser(bytes.NewReader(w.record)), nil
		}
		return w.copied.open(name)
	})
}

func (w wrapping) writeTo(dir string) error {
	if err := w.copied.copyTo(dir); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, w.recordName()), w.record, 0o644)
}
