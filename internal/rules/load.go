package rules

import (
	"bytes"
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
	for {
		// A link that leads nowhere is found, so that Load says what is wrong with it.
		if _, err := os.Lstat(filepath.Join(dir, FileName)); err == nil {
			return filepath.Join(dir, FileName), true
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || filepath.Dir(dir) == dir {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// Load reads a rules file. Mistakes in it come back as Mistakes.
func Load(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	defer func() { _ = file.Close() }()
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the rules: %w", err)
	}
	return Parse(path, text)
}

// Parse reads the text of a rules file. The path is for messages, and is what a relative upstream starts from.
func Parse(path string, text []byte) (*File, error) {
	if len(text) > MaxBytes {
		return nil, Mistakes{{Summary: "Rules file too large", Detail: "A rules file can hold at most 1 MiB.", File: path, Line: 1, Column: 1}}
	}
	d := &decoder{sources: sources{}}
	providers := d.file(path, bytes.TrimPrefix(text, []byte("\ufeff")))
	if d.diagnostics.HasErrors() {
		return nil, d.sources.explain(d.diagnostics)
	}
	return &File{Path: path, Providers: providers, sources: d.sources}, nil
}

func origin(at hcl.Range) string {
	name := at.Filename
	if !isPreset(name) {
		name = filepath.Base(name)
	}
	return fmt.Sprintf("%s:%d", name, at.Start.Line)
}
