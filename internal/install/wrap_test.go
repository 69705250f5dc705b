package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab"
)

// builtShim is the real binary, since a wrap is told by its executable's build information.
func builtShim(t *testing.T) string {
	t.Helper()
	l, err := lab.New()
	check(t, err)
	shim, err := l.Build(lab.Tfshim())
	check(t, err)
	return shim
}

func wrap(t *testing.T, project Project, shim string) {
	t.Helper()
	_, err := project.Wrap(timeAddress, withNoRules(shim))
	check(t, err)
}

func wantWorking(t *testing.T, project Project, wrapped bool) {
	t.Helper()
	upstream, err := project.Installed(timeAddress, "")
	check(t, err)
	_, err = upstream.Verify("")
	check(t, err)
	if upstream.Wrapped != wrapped || read(t, upstream.Path) != "provider" {
		t.Fatalf("got %+v, want the provider with Wrapped = %t", upstream, wrapped)
	}
}

func TestWrap(t *testing.T) {
	shim := builtShim(t)

	t.Run("a newer shim replaces the wrap and its checksum", func(t *testing.T) {
		project, dir := initialized(t)
		lock, bare := read(t, project.LockFile()), hashOf(t, dir)
		wrap(t, project, shim)
		old := hashOf(t, dir)
		wrap(t, project, write(t, filepath.Join(t.TempDir(), "tfshim"), read(t, shim)+"newer"))
		wantWorking(t, project, true)
		if got := read(t, project.LockFile()); strings.Contains(got, old) || strings.Count(got, "h1:") != 2 {
			t.Errorf("the lock file is\n%s", got)
		}
		_, err := project.Unwrap(timeAddress, withNoRules(shim))
		check(t, err)
		if read(t, project.LockFile()) != lock || hashOf(t, dir) != bare {
			t.Error("unwrap did not give back the lock file and the package")
		}
	})

	t.Run("an init that unpacks over the wrap does not count as one", func(t *testing.T) {
		project, dir := initialized(t)
		wrap(t, project, shim)
		wrapped := hashOf(t, dir)
		write(t, filepath.Join(dir, "terraform-provider-time_v1.2.0_x5"), "provider")
		write(t, filepath.Join(dir, "docs", "LICENSE"), "terms")
		check(t, project.editHashes(timeAddress, hashOf(t, dir), withHash))
		wantWorking(t, project, false)
		wrap(t, project, shim)
		if hashOf(t, dir) != wrapped {
			t.Error("the second wrap differs from the first")
		}
	})

	t.Run("a failure before the swap leaves the old state", func(t *testing.T) {
		project, dir := initialized(t)
		err := project.replacePackage(dir, func(staged string) error {
			write(t, filepath.Join(staged, "half"), "")
			return errors.New("disk full")
		})
		wantError(t, err, "disk full")
		wantWorking(t, project, false)
		if entries, _ := os.ReadDir(project.DataDir); len(entries) != 1 {
			t.Errorf("the data directory holds %v", entries)
		}
	})

	t.Run("a linked parent folder is refused", func(t *testing.T) {
		project, _ := initialized(t)
		providers, shared := filepath.Join(project.DataDir, "providers"), filepath.Join(t.TempDir(), "shared")
		check(t, os.Rename(providers, shared))
		check(t, os.Symlink(shared, providers))
		_, err := project.Wrap(timeAddress, withNoRules(shim))
		wantError(t, err, "other projects may share")
		wantWorking(t, project, false)
	})

	t.Run("a record of another format is refused", func(t *testing.T) {
		project, dir := initialized(t)
		wrap(t, project, shim)
		write(t, filepath.Join(dir, wrapDir, "terraform-provider-time_v1.2.0_x5.json"), `{"format": 2}`)
		_, err := project.Installed(timeAddress, "")
		wantError(t, err, "it has format 2")
	})

	t.Run("the shim is never its own upstream", func(t *testing.T) {
		_, err := NewProject(t.TempDir(), "").Installed(timeAddress, shim)
		wantError(t, err, "is tfshim itself")
	})

	t.Run("out may be the binary's own folder, twice", func(t *testing.T) {
		dir := t.TempDir()
		binary := write(t, filepath.Join(dir, "terraform-provider-time_v1.2.0"), "provider")
		for range 2 {
			_, err := WrapOut(binary, dir, "example.com/acme/time", shim)
			check(t, err)
		}
		project := NewProject(t.TempDir(), "")
		address, err := project.Address(binary)
		check(t, err)
		upstream, err := project.Upstream(binary, address, "")
		check(t, err)
		if address != "example.com/acme/time" || upstream.Version != "1.2.0" || read(t, upstream.Path) != "provider" {
			t.Errorf("got %+v", upstream)
		}
		write(t, upstream.Path, "tampered")
		_, err = upstream.Verify("")
		wantError(t, err, "checksum")
	})
}

func TestSwapByRenames(t *testing.T) {
	dir := t.TempDir()
	staged, path := write(t, filepath.Join(dir, "staged"), "new"), write(t, filepath.Join(dir, "path"), "old")
	wantError(t, swapByRenames(filepath.Join(dir, "missing"), path), "missing")
	check(t, swapByRenames(staged, path))
	if read(t, path) != "new" || read(t, staged) != "old" {
		t.Error("the two did not change places")
	}
}

func withNoRules(shim string) Wrapper {
	return Wrapper{Shim: shim, Digest: func(string) string { return "" }}
}
