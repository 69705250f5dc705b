//go:build tfshim_faults

package repair

// afterApply lets a test see that state survives a bug in a repair.
func afterApply() { panic("fault injected after Apply") }
