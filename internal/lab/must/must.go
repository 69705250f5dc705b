// Package must holds the steps that tests of files share. Each ends the test if it fails.
package must

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Succeed ends the test at an error.
func Succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// FailWith ends the test unless err says text.
func FailWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

// Write makes an executable file, so that it can stand for a provider.
func Write(t *testing.T, path, text string) string {
	t.Helper()
	Succeed(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Succeed(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

// Read returns the text of a file.
func Read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	Succeed(t, err)
	return string(text)
}

// Unpack writes a sample of what a released tfshim stored into a new folder, which takes the place of /home/me.
func Unpack(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	Succeed(t, err)
	for _, file := range archive.Files {
		Write(t, filepath.Join(dir, file.Name), strings.ReplaceAll(string(file.Data), "/home/me", dir))
	}
	return dir
}
