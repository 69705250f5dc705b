package workdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/lab/sample"
)

func TestStoredWrapRecord1(t *testing.T) {
	dir := must.Unpack(t, "wrap-record-1.txtar")
	shim := filepath.Join(dir, "terraform-provider-time_v1.2.0")
	inner := must.Write(t, filepath.Join(WrapInnerDir(shim), filepath.Base(shim)), "provider")
	project := NewProject(t.TempDir(), "")
	address, err := project.Address(shim)
	must.Succeed(t, err)
	upstream, err := project.Upstream(shim, address, "")
	must.Succeed(t, err)
	_, err = upstream.Verify("")
	must.Succeed(t, err)
	if address != sample.TimeAddress || upstream.Version != "1.2.0" || upstream.Path != inner {
		t.Errorf("got %s, %+v", address, upstream)
	}
	must.Succeed(t, os.WriteFile(inner, []byte("another"), 0o755))
	_, err = upstream.Verify("")
	must.FailWith(t, err, "does not match")
}
