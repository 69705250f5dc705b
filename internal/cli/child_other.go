//go:build unix && !linux

package cli

import "syscall"

// stopWithParent has no means here: if we are killed, core finishes its command.
func stopWithParent(*syscall.SysProcAttr) {}
