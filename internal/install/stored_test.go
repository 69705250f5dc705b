package install

import (
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/workdir"
)

func TestStoredInstallRecord1(t *testing.T) {
	user := User{Home: must.Unpack(t, "install-record-1.txtar")}
	uninstall(t, user)
	// Without the record, the emptied block would stay.
	if got := must.Read(t, user.mainConfig(workdir.Terraform)); got != "disable_checkpoint = true\n" {
		t.Errorf("got %q", got)
	}
}
