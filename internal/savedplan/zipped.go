package savedplan

import (
	"archive/zip"
	"bytes"
	"io"
	"slices"
)

const (
	changesEntry = "tfplan"
	// Core passes over an entry that it does not know.
	noteEntry = "tfshim.json"
)

// zipped is a plan as Terraform and OpenTofu write it.
type zipped struct{ archive *zip.Reader }

func openZipped(text []byte) (zipped, bool) {
	archive, err := zip.NewReader(bytes.NewReader(text), int64(len(text)))
	plan := zipped{archive}
	return plan, err == nil && plan.index(changesEntry) >= 0
}

// index does not go through zip's fs.FS, since core names some entries in ways that a file system would not.
func (z zipped) index(name string) int {
	return slices.IndexFunc(z.archive.File, func(entry *zip.File) bool { return entry.Name == name })
}

func (z zipped) read(name string) ([]byte, error) {
	i := z.index(name)
	if i < 0 {
		return nil, nil
	}
	entry, err := z.archive.File[i].Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = entry.Close() }()
	return io.ReadAll(entry)
}

func (z zipped) note() ([]byte, error)    { return z.read(noteEntry) }
func (z zipped) changes() ([]byte, error) { return z.read(changesEntry) }

func (z zipped) with(note []byte) ([]byte, error) {
	var text bytes.Buffer
	archive := zip.NewWriter(&text)
	for _, entry := range z.archive.File {
		if err := archive.Copy(entry); err != nil {
			return nil, err
		}
	}
	entry, err := archive.Create(noteEntry)
	if err != nil {
		return nil, err
	}
	if _, err := entry.Write(note); err != nil {
		return nil, err
	}
	err = archive.Close()
	return text.Bytes(), err
}
