package rewrite

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// lock waits for one lock that serves all of the user's folders, since Windows has no lock on a folder.
func lock(string) (unlock func(), err error) {
	return lockedfile.MutexAt(filepath.Join(os.TempDir(), "tfshim-rewrite.lock")).Lock()
}
