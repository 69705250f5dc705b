//go:build !windows

package launch

import "os"

// parentLives relies on an orphan being given a new parent.
func parentLives(parent int) bool { return os.Getppid() == parent }
