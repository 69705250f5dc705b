package workdir

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/lab/sample"
)

func TestAddress(t *testing.T) {
	project := NewProject(t.TempDir(), "")
	must.Write(t, project.LockFile(), sample.LockEntry("registry.opentofu.org/hashicorp/time", "h1:a")+
		sample.LockEntry("registry.terraform.io/one/github", "h1:a")+sample.LockEntry("example.com/two/github", "h1:a"))
	for _, test := range []struct{ name, argv0, want string }{
		{"the folder is the address", "/o/example.com/two/github/terraform-provider-github", "example.com/two/github"},
		{"the folder has no host", "/o/one/github/terraform-provider-github", "registry.terraform.io/one/github"},
		{"the folder has the other core's host", "/o/" + sample.TimeAddress + "/terraform-provider-time", "registry.opentofu.org/hashicorp/time"},
		{"any folder will do for a type that is locked once", "bin/terraform-provider-time_v9.exe", "registry.opentofu.org/hashicorp/time"},
		{"another namespace is another provider", "/o/example.com/else/time/terraform-provider-time", "example.com/else/time"},
		{"a provider that is not locked is HashiCorp's", "/o/terraform-provider-kubernetes-alpha", "registry.terraform.io/hashicorp/kubernetes-alpha"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got, err := project.Address(test.argv0); got != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
	_, err := project.Address("/o/terraform-provider-github")
	must.FailWith(t, err, "could stand for registry.terraform.io/one/github or example.com/two/github")
}

func TestInstalledTakesTheLockedVersionAndTheFileThatCoreWould(t *testing.T) {
	project, dir := initialized(t)
	must.Write(t, filepath.Join(dir, "../../9.0.0", filepath.Base(dir), "terraform-provider-time_v9.0.0"), "newer")
	must.Write(t, filepath.Join(dir, "terraform-provider-time-helper"), "sorts first, and is of another type")
	upstream, err := project.Installed(sample.TimeAddress, "")
	must.Succeed(t, err)
	if upstream.Version != "1.2.0" || upstream.Path != filepath.Join(dir, "terraform-provider-time_v1.2.0_x5") {
		t.Errorf("got %s at %s", upstream.Version, upstream.Path)
	}
	_, err = upstream.Verify("")
	must.FailWith(t, err, "checksum")
}

func TestExplicitUpstreamNeedsNoLockFile(t *testing.T) {
	binary := must.Write(t, filepath.Join(t.TempDir(), "terraform-provider-time_v3.1.4_x5"), "provider")
	for _, explicit := range []string{binary, filepath.Dir(binary)} {
		upstream, err := NewProject(t.TempDir(), "").Upstream("terraform-provider-time", sample.TimeAddress, explicit)
		must.Succeed(t, err)
		digest, err := upstream.Verify("")
		if err != nil || digest != sample.HashOf(t, filepath.Dir(binary)) || upstream.Version != "3.1.4" || upstream.Path != binary {
			t.Errorf("got %+v, %q, %v", upstream, digest, err)
		}
	}
}

func TestCachedHashSeesAChangeThatKeepsSizeAndModificationTime(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no status change time")
	}
	digests, later := cache.Dir(t.TempDir()), time.Now().Add(time.Hour)
	path := must.Write(t, filepath.Join(t.TempDir(), "provider"), "aaaa")
	before, err := os.Stat(path)
	must.Succeed(t, err)
	_, created, err := stampOf(path)
	must.Succeed(t, err)
	_, err = cachedHashAt(path, digests, later)
	must.Succeed(t, err)
	for changed := created; changed.Equal(created); {
		must.Write(t, path, "bbbb")
		must.Succeed(t, os.Chtimes(path, time.Time{}, before.ModTime()))
		_, changed, err = stampOf(path)
		must.Succeed(t, err)
	}
	if got, err := cachedHashAt(path, digests, later); got != sample.HashOf(t, filepath.Dir(path)) {
		t.Errorf("got the stale %q, %v", got, err)
	}
}

func TestCachedHashKeepsOnlyFilesThatHaveSettled(t *testing.T) {
	path := must.Write(t, filepath.Join(t.TempDir(), "provider"), "aaaa")
	_, changed, err := stampOf(path)
	must.Succeed(t, err)
	for age, want := range map[time.Duration]int{settleTime / 2: 0, settleTime * 2: 1} {
		dir := t.TempDir()
		_, err := cachedHashAt(path, cache.Dir(dir), changed.Add(age))
		must.Succeed(t, err)
		if entries, _ := os.ReadDir(dir); len(entries) != want {
			t.Errorf("at age %s the cache has %d entries, want %d", age, len(entries), want)
		}
	}
}

func initialized(t *testing.T) (Project, string) {
	t.Helper()
	root, dir := sample.RootModule(t)
	return NewProject(root, ""), dir
}
