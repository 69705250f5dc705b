package run

import (
	"os"

	"github.com/tfshim/tfshim/internal/parent"
)

// Core is what the system tells a plugin of the process that has started it.
type Core struct {
	call invocation
	// identity is the core's parent.Identity.
	identity            string
	hasArgs, identified bool
}

// PluginsCore returns the core that has started this plugin.
func PluginsCore() Core {
	args, hasArgs := parent.Args()
	identity, identified := parent.Identity(os.Getppid())
	return Core{parseInvocation(args), identity, hasArgs, identified}
}
