//go:build unix

package run

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// processGroup says where core runs. At a terminal core must share our group, or it could not read the user's "yes".
// Elsewhere core gets a group of its own. A signal then reaches core once, through us, even if it was sent to our whole group.
type processGroup struct {
	shared bool
}

func chooseGroup() processGroup {
	onTerminal := slices.ContainsFunc([]*os.File{os.Stdin, os.Stderr, os.Stdout}, func(stream *os.File) bool {
		return term.IsTerminal(int(stream.Fd()))
	})
	// With every stream redirected, ssh or an MFA helper still prompts on /dev/tty.
	return processGroup{shared: onTerminal || inForeground()}
}

// inForeground says whether our group may read from the controlling terminal, and gets its Ctrl-C.
func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}

func (g processGroup) attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: !g.shared}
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
	fromKeyboard := sig == os.Interrupt || sig == syscall.SIGQUIT
	return g.shared && fromKeyboard && inForeground()
}
