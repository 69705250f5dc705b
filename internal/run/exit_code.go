package run

import (
	"errors"
	"fmt"
	"os/exec"
	"syscall"

	"github.com/tfshim/tfshim/internal/history"
)

// ExitCode is the error of a command that has already said all there is to say.
type ExitCode int

func (c ExitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitHasChanges is how a plan with changes ends under -detailed-exitcode.
const exitHasChanges = 2

func exitCodeOf(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitCodeOfSignal(status.Signal())
	}
	return ExitCode(exit.ExitCode())
}

func exitCodeOfSignal(sig syscall.Signal) ExitCode {
	return ExitCode(history.ExitSignalled + int(sig))
}
