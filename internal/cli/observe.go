package cli

import (
	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/shim"
)

// observe gives a plugin's service its trace and its advice, and returns what to call at the end.
func observe(_ environment, _ *shim.Service, _ install.Upstream) func() {
	return func() {}
}
