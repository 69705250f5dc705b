// Package parent reads the command line of the process that started this one. For a plugin that is core,
// and the plugin protocol does not say whether core is saving a plan or applying one, nor which plugins serve one command.
package parent

import (
	"os"
	"path/filepath"
)

// Program returns the absolute path of the parent's executable, or "" where the system does not tell it.
// macOS tells the path as it was typed, and the parent may have changed its directory since.
func Program() string {
	if path := programOf(os.Getppid()); filepath.IsAbs(path) {
		return path
	}
	return ""
}

// Args returns the parent's arguments without the program's name, or false where the system does not tell them.
func Args() ([]string, bool) {
	words := commandLine(os.Getppid())
	if len(words) == 0 {
		return nil, false
	}
	return words[1:], true
}
