package run

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
)

// Signals holds the signals that were sent to this process until it is ready for them.
type Signals chan os.Signal

// CatchSignals keeps signals from ending this process until Release.
func CatchSignals() Signals {
	caught := make(Signals, 8)
	signal.Notify(caught, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	// Under nohup, core must inherit the ignored signal.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(caught, syscall.SIGHUP)
	}
	return caught
}

// Release gives signals their usual effect again.
func (s Signals) Release() {
	signal.Stop(s)
}

// Pending returns the exit code for a signal that has come, or nil.
func (s Signals) Pending() error {
	if len(s) == 0 {
		return nil
	}
	return exitCodeOfSignal((<-s).(syscall.Signal))
}

// run starts core, calls meanwhile, and returns core's exit code as an error.
// Core must get each signal once: it takes a second interrupt as an order to quit without saving state.
func (s Signals) run(call invocation, variables []string, meanwhile func()) error {
	if err := s.Pending(); err != nil {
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
