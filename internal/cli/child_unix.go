//go:build unix

package cli

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// processGroup says where core runs. At a terminal it must share our group, or it could not read the user's "yes".
// Elsewhere it gets its own, so that a signal reaches it once whether it was sent to us or to our whole group.
type processGroup struct {
	terminal *os.File
}

func chooseGroup() processGroup {
	for _, stream := range []*os.File{os.Stdin, os.Stderr, os.Stdout} {
		if term.IsTerminal(int(stream.Fd())) {
			return processGroup{terminal: stream}
		}
	}
	return processGroup{}
}

func (g processGroup) attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: g.terminal == nil}
}

// stopIfWeDie leaves a shell waiting on a pipe from us, which asks core to stop cleanly if we are killed.
// Linux's signal for a parent's death will not do: it comes again as each of our threads ends.
func stopIfWeDie(core *os.Process) (cancel func()) {
	watcher := exec.Command("/bin/sh", "-c", `read -r line; kill -TERM "$1"`, "tfshim-watcher", strconv.Itoa(core.Pid))
	watcher.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := watcher.StdinPipe(); err != nil || watcher.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watcher.Process.Kill()
		_ = watcher.Wait()
	}
}

// alreadyGot says whether the terminal sent the signal to core as well.
func (g processGroup) alreadyGot(sig os.Signal) bool {
	if g.terminal == nil || sig != os.Interrupt && sig != syscall.SIGQUIT {
		return false
	}
	foreground, err := unix.IoctlGetInt(int(g.terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}
