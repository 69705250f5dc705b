package run

import (
	"os"
	"syscall"
)

// processGroup has nothing to decide on Windows, where the console tells every process of Ctrl-C.
type processGroup struct{}

func chooseGroup() processGroup { return processGroup{} }

func (processGroup) attributes() *syscall.SysProcAttr { return nil }

// stopIfWeDie has no means here: if we are killed, core finishes its command.
func stopIfWeDie(*os.Process) (cancel func()) { return func() {} }

func (processGroup) alreadyGot(os.Signal) bool { return true }
