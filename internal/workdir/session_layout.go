package workdir

import (
	"path/filepath"
	"strings"
)

// A plugin that core starts under `tfshim run` is in that run's temporary folder, and finds upstream by these names.
const (
	// SessionPrefix starts the name of a run's temporary folders.
	SessionPrefix = "tfshim-run-"
	// ChainFile, beside the plugin, names the folder of the user's own override of the same provider.
	ChainFile = "upstream"
)

// InSession reports whether a path is inside a temporary folder of `tfshim run`.
func InSession(path string) bool {
	return strings.Contains(path, string(filepath.Separator)+SessionPrefix)
}
