package cli

import "syscall"

// stopWithParent makes core stop cleanly, saving its state, if we are killed.
func stopWithParent(attributes *syscall.SysProcAttr) {
	attributes.Pdeathsig = syscall.SIGTERM
}
