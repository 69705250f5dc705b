package rewrite

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

func addMark(old []byte, _ bool) ([]byte, error) { return append(old, 'x'), nil }

// requireOnly fails unless the folder of path holds that file, with the text, and nothing else.
func requireOnly(t *testing.T, path, text string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); err != nil || string(got) != text || len(entries) != 1 {
		t.Fatalf("the file has %q, with error %v, and its folder %v", got, err, entries)
	}
}

func TestEditorsAtOnceLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rules.hcl")
	var editors sync.WaitGroup
	for range 12 {
		editors.Go(func() {
			if err := File(path, addMark); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	requireOnly(t, path, "xxxxxxxxxxxx")
}

func TestAFailedEditMakesNoFile(t *testing.T) {
	dir, refusal := t.TempDir(), errors.New("no")
	err := File(filepath.Join(dir, "rules.hcl"), func([]byte, bool) ([]byte, error) { return []byte("x"), refusal })
	if entries, _ := os.ReadDir(dir); !errors.Is(err, refusal) || len(entries) > 0 {
		t.Fatalf("the error is %v, and the folder has %v", err, entries)
	}
}

func TestAKilledEditorsFileIsCleared(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rules.hcl")
	if err := errors.Join(os.WriteFile(path+".tfshim-new", []byte("half"), 0o600), File(path, addMark)); err != nil {
		t.Fatal(err)
	}
	requireOnly(t, path, "x")
}

func TestALinkToNothingYetStaysALink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege there")
	}
	dir := t.TempDir()
	link := filepath.Join(dir, "rules.hcl")
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "shared"), 0o755), os.Symlink("shared/all.hcl", link), File(link, addMark)); err != nil {
		t.Fatal(err)
	}
	requireOnly(t, filepath.Join(dir, "shared", "all.hcl"), "x")
}
