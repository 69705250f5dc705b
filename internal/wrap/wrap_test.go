package wrap

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab"
	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/lab/sample"
	"github.com/tfshim/tfshim/internal/workdir"
)

// builtShim is the real binary, since a wrap is told by its executable's build information.
func builtShim(t *testing.T) string {
	t.Helper()
	l, err := lab.New()
	must.Succeed(t, err)
	shim, err := l.Build(lab.Tfshim())
	must.Succeed(t, err)
	return shim
}

func wrapTime(t *testing.T, project workdir.Project, shim string) {
	t.Helper()
	_, err := InPlace(project, sample.TimeAddress, withNoRules(shim))
	must.Succeed(t, err)
}

func wantWorking(t *testing.T, project workdir.Project, wrapped bool) {
	t.Helper()
	upstream, err := project.Installed(sample.TimeAddress, "")
	must.Succeed(t, err)
	_, err = upstream.Verify("")
	must.Succeed(t, err)
	if upstream.Wrapped != wrapped || must.Read(t, upstream.Path) != "provider" {
		t.Fatalf("got %+v, want the provider with Wrapped = %t", upstream, wrapped)
	}
}

func TestWrap(t *testing.T) {
	shim := builtShim(t)

	t.Run("a newer shim replaces the wrap and its checksum", func(t *testing.T) {
		project, dir := initialized(t)
		lock, bare := must.Read(t, project.LockFile()), sample.HashOf(t, dir)
		wrapTime(t, project, shim)
		old := sample.HashOf(t, dir)
		wrapTime(t, project, must.Write(t, filepath.Join(t.TempDir(), "tfshim"), must.Read(t, shim)+"newer"))
		wantWorking(t, project, true)
		if got := must.Read(t, project.LockFile()); strings.Contains(got, old) || strings.Count(got, "h1:") != 2 {
			t.Errorf("the lock file is\n%s", got)
		}
		_, err := Undo(project, sample.TimeAddress, withNoRules(shim))
		must.Succeed(t, err)
		if must.Read(t, project.LockFile()) != lock || sample.HashOf(t, dir) != bare {
			t.Error("unwrap did not give back the lock file and the package")
		}
	})

	t.Run("an init that unpacks over the wrap does not count as one", func(t *testing.T) {
		project, dir := initialized(t)
		wrapTime(t, project, shim)
		wrapped := sample.HashOf(t, dir)
		must.Write(t, filepath.Join(dir, "terraform-provider-time_v1.2.0_x5"), "provider")
		must.Write(t, filepath.Join(dir, "docs", "LICENSE"), "terms")
		must.Succeed(t, project.AddHash(sample.TimeAddress, sample.HashOf(t, dir)))
		wantWorking(t, project, false)
		wrapTime(t, project, shim)
		if sample.HashOf(t, dir) != wrapped {
			t.Error("the second wrap differs from the first")
		}
	})

	t.Run("a failure before the swap leaves the old state", func(t *testing.T) {
		project, dir := initialized(t)
		err := replacePackage(project, dir, func(staged string) error {
			must.Write(t, filepath.Join(staged, "half"), "")
			return errors.New("disk full")
		})
		must.FailWith(t, err, "disk full")
		wantWorking(t, project, false)
		if entries, _ := os.ReadDir(project.DataDir); len(entries) != 1 {
			t.Errorf("the data directory holds %v", entries)
		}
	})

	t.Run("a linked parent folder is refused", func(t *testing.T) {
		project, _ := initialized(t)
		providers, shared := filepath.Join(project.DataDir, "providers"), filepath.Join(t.TempDir(), "shared")
		must.Succeed(t, os.Rename(providers, shared))
		must.Succeed(t, os.Symlink(shared, providers))
		_, err := InPlace(project, sample.TimeAddress, withNoRules(shim))
		must.FailWith(t, err, "other projects may share")
		wantWorking(t, project, false)
	})

	t.Run("a record of another format is refused", func(t *testing.T) {
		project, dir := initialized(t)
		wrapTime(t, project, shim)
		must.Write(t, filepath.Join(dir, workdir.WrapDir, "terraform-provider-time_v1.2.0_x5.json"), `{"format": 2}`)
		_, err := project.Installed(sample.TimeAddress, "")
		must.FailWith(t, err, "it has format 2")
	})

	t.Run("the shim is never its own upstream", func(t *testing.T) {
		_, err := workdir.NewProject(t.TempDir(), "").Installed(sample.TimeAddress, shim)
		must.FailWith(t, err, "is tfshim itself")
	})

	t.Run("out may be the binary's own folder, twice", func(t *testing.T) {
		dir := t.TempDir()
		binary := must.Write(t, filepath.Join(dir, "terraform-provider-time_v1.2.0"), "provider")
		for range 2 {
			_, err := Out(binary, dir, "example.com/acme/time", shim)
			must.Succeed(t, err)
		}
		project := workdir.NewProject(t.TempDir(), "")
		address, err := project.Address(binary)
		must.Succeed(t, err)
		upstream, err := project.Upstream(binary, address, "")
		must.Succeed(t, err)
		if address != "example.com/acme/time" || upstream.Version != "1.2.0" || must.Read(t, upstream.Path) != "provider" {
			t.Errorf("got %+v", upstream)
		}
		must.Write(t, upstream.Path, "tampered")
		_, err = upstream.Verify("")
		must.FailWith(t, err, "checksum")
	})
}

func withNoRules(shim string) Wrapper {
	return Wrapper{Shim: shim, Digest: func(string) string { return "" }}
}

func initialized(t *testing.T) (workdir.Project, string) {
	t.Helper()
	root, dir := sample.RootModule(t)
	return workdir.NewProject(root, ""), dir
}
