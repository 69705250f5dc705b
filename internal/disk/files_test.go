package disk

import (
	"path/filepath"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
)

func TestSwapByRenames(t *testing.T) {
	dir := t.TempDir()
	staged, path := must.Write(t, filepath.Join(dir, "staged"), "new"), must.Write(t, filepath.Join(dir, "path"), "old")
	must.FailWith(t, swapByRenames(filepath.Join(dir, "missing"), path), "missing")
	must.Succeed(t, swapByRenames(staged, path))
	if must.Read(t, path) != "new" || must.Read(t, staged) != "old" {
		t.Error("the two did not change places")
	}
}
