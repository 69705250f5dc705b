package install

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// unpack writes a sample of what a released tfshim stored into a new folder, which takes the place of /home/me.
func unpack(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	check(t, err)
	for _, file := range archive.Files {
		write(t, filepath.Join(dir, file.Name), strings.ReplaceAll(string(file.Data), "/home/me", dir))
	}
	return dir
}

func TestStoredInstallRecord1(t *testing.T) {
	user := User{Home: unpack(t, "install-record-1.txtar")}
	uninstall(t, user)
	// Without the record, the emptied block would stay.
	if got := read(t, user.mainConfig(Terraform)); got != "disable_checkpoint = true\n" {
		t.Errorf("got %q", got)
	}
}

func TestStoredWrapRecord1(t *testing.T) {
	dir := unpack(t, "wrap-record-1.txtar")
	shim := filepath.Join(dir, "terraform-provider-time_v1.2.0")
	inner := write(t, filepath.Join(innerDir(shim), filepath.Base(shim)), "provider")
	project := NewProject(t.TempDir(), "")
	address, err := project.Address(shim)
	check(t, err)
	upstream, err := project.Upstream(shim, address, "")
	check(t, err)
	_, err = upstream.Verify("")
	check(t, err)
	if address != timeAddress || upstream.Version != "1.2.0" || upstream.Path != inner {
		t.Errorf("got %s, %+v", address, upstream)
	}
	check(t, os.WriteFile(inner, []byte("another"), 0o755))
	_, err = upstream.Verify("")
	wantError(t, err, "does not match")
}
