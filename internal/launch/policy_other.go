//go:build !linux

package launch

// Only Linux has the scheduling policy that these two set and undo.
func waitForAFreeCore() {}
func restorePolicy()    {}
