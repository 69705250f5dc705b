//go:build !linux

package launch

// WaitForAFreeCore does nothing, since only Linux has the scheduling policy that it sets.
func WaitForAFreeCore() {}

func restorePolicy() {}
