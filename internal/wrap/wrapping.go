package wrap

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/tfshim/tfshim/internal/workdir"
)

// wrapping is a wrapped package that has not been written yet.
type wrapping struct {
	name   string
	copied workdir.Files
	record []byte
}

func newWrapping(shim, name string, inner workdir.Files, about workdir.WrapRecord) (wrapping, error) {
	hash, err := inner.Hash()
	if err != nil {
		return wrapping{}, err
	}
	about.Format, about.Hash = workdir.WrapFormat, hash
	record, err := json.Marshal(about)
	if err != nil {
		return wrapping{}, err
	}
	copied := workdir.Files{name: shim}
	for innerName, from := range inner {
		copied[path.Join(workdir.WrapDir, name, innerName)] = from
	}
	return wrapping{name: name, copied: copied, record: append(record, '\n')}, nil
}

func (w wrapping) recordName() string {
	return path.Join(workdir.WrapDir, w.name+".json")
}

func (w wrapping) hash() (string, error) {
	return dirhash.Hash1(append(w.copied.Names(), w.recordName()), func(name string) (io.ReadCloser, error) {
		if name == w.recordName() {
			return io.NopCloser(bytes.NewReader(w.record)), nil
		}
		return w.copied.Open(name)
	})
}

func (w wrapping) writeTo(dir string) error {
	if err := w.copied.CopyTo(dir); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, w.recordName()), w.record, 0o644)
}
