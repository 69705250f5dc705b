package lab

import "syscall"

// dieWithParent keeps a test that panics or times out from leaving its servers behind.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
