package cli

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// signals holds those sent to us until we are ready for them.
type signals chan os.Signal

func catchSignals() signals {
	caught := make(signals, 8)
	signal.Notify(caught, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	// Under nohup, core must inherit the ignored signal.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(caught, syscall.SIGHUP)
	}
	return caught
}

func (s signals) release() {
	signal.Stop(s)
}

// pending returns the exit code for a signal that has come, or nil.
func (s signals) pending() error {
	if len(s) == 0 {
		return nil
	}
	return exitCodeOfSignal((<-s).(syscall.Signal))
}

// run starts core, calls meanwhile, and returns core's exit code as an error.
// Core must get each signal once: it takes a second interrupt as an order to quit without saving state.
func (s signals) run(call invocation, variables []string, meanwhile func()) error {
	if err := s.pending(); err != nil {
		return err
	}
	group := chooseGroup()
	core := exec.Command(call.path, call.args...)
	core.Stdin, core.Stdout, core.Stderr = os.Stdin, os.Stdout, os.Stderr
	core.Env, core.SysProcAttr = variables, group.attributes()
	if err := core.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", call.path, err)
	}
	defer stopIfWeDie(core.Process)()
	done := make(chan error, 1)
	go func() {
		meanwhile()
		done <- core.Wait()
	}()
	for {
		select {
		case sig := <-s:
			if !group.alreadyGot(sig) {
				_ = core.Process.Signal(sig)
			}
		case err := <-done:
			return exitCodeOf(err)
		}
	}
}

func exitCodeOf(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return exitCodeOfSignal(status.Signal())
	}
	return exitCode(exit.ExitCode())
}

// exitCodeOfSignal follows the shells' convention.
func exitCodeOfSignal(sig syscall.Signal) exitCode {
	return exitCode(128 + int(sig))
}
