package launch

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers the one end that we cannot act on, a SIGKILL.
func dieWithParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
