package rules

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/hcl/v2"
)

// FileName is the name that Find looks for.
const FileName = ".tfshim.hcl"

// MaxBytes is the size of the largest rules file.
const MaxBytes = 1 << 20

// Find returns the rules file in dir or its nearest parent. It does not look above a repository's root.
func Find(dir string) (string, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	// A link that leads nowhere is found, so that Load says what is wrong with it.
	if _, err := os.Lstat(filepath.Join(dir, FileName)); err == nil {
		return filepath.Join(dir, FileName), true
	}
	return FindAbove(dir)
}

// FindAbove is Find as if dir, which is absolute, had no rules file.
func FindAbove(dir string) (string, bool) {
	if isRepository(dir) || filepath.Dir(dir) == dir {
		return "", false
	}
	return Find(filepath.Dir(dir))
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// Load reads a rules file. Mistakes in it come back as Mistakes.
func Load(path string) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	return Parse(path, text)
}

func readText(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// Parse reads the text of a rules file. The path is for messages, and is what a relative upstream or include starts from.
func Parse(path string, text []byte) (*File, error) {
	d := &decoder{sources: sources{}}
	file := &File{Path: path, sources: d.sources}
	file.read(d, path, text)
	if d.diagnostics.HasErrors() {
		return nil, d.sources.explain(d.diagnostics)
	}
	return file, nil
}

func origin(at hcl.Range) string {
	name := at.Filename
	if !isPreset(name) {
		name = filepath.Base(name)
	}
	return fmt.Sprintf("%s:%d", name, at.Start.Line)
}
