// Package sample writes what `init` leaves in a root module, for tests that run no core.
package sample

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/tfshim/tfshim/internal/lab/must"
)

// TimeAddress is the provider in the sample.
const TimeAddress = "registry.terraform.io/hashicorp/time"

// HashOf returns the lock file's checksum of a package's folder.
func HashOf(t *testing.T, dir string) string {
	t.Helper()
	hash, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	must.Succeed(t, err)
	return hash
}

// LockEntry returns a provider's block in the lock file.
func LockEntry(address, hash string) string {
	return fmt.Sprintf("provider %q {\n  version = \"1.2.0\"\n  hashes = [\n    %q,\n    \"zh:00\",\n  ]\n}\n", address, hash)
}

// RootModule returns a root module as `init` leaves it, and the folder of its one package.
func RootModule(t *testing.T) (root, dir string) {
	t.Helper()
	root = t.TempDir()
	dir = filepath.Join(root, ".terraform", "providers", TimeAddress, "1.2.0", runtime.GOOS+"_"+runtime.GOARCH)
	must.Write(t, filepath.Join(dir, "terraform-provider-time_v1.2.0_x5"), "provider")
	must.Write(t, filepath.Join(dir, "docs", "LICENSE"), "terms")
	must.Write(t, filepath.Join(root, ".terraform.lock.hcl"), LockEntry(TimeAddress, HashOf(t, dir)))
	return root, dir
}
