package install

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const timeAddress = "registry.terraform.io/hashicorp/time"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got error %v, want one that says %q", err, text)
	}
}

// write makes an executable file, so that it can stand for a provider.
func write(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func hashOf(t *testing.T, path string) string {
	t.Helper()
	hash, err := cachedHash(path, "")
	check(t, err)
	return hash
}

func lockEntry(address, hash string) string {
	return fmt.Sprintf("provider %q {\n  version = \"1.2.0\"\n  hashes = [\n    %q,\n    \"zh:00\",\n  ]\n}\n", address, hash)
}

// initialized returns a project as `init` leaves it, and the folder of its one package.
func initialized(t *testing.T) (Project, string) {
	t.Helper()
	project := NewProject(t.TempDir(), "")
	dir := filepath.Join(project.DataDir, "providers", timeAddress, "1.2.0", runtime.GOOS+"_"+runtime.GOARCH)
	write(t, filepath.Join(dir, "terraform-provider-time_v1.2.0_x5"), "provider")
	write(t, filepath.Join(dir, "docs", "LICENSE"), "terms")
	write(t, project.LockFile(), lockEntry(timeAddress, hashOf(t, dir)))
	return project, dir
}
