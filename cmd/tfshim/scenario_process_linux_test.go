package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// patience only bounds a test that is failing.
const patience = 90 * time.Second

// A job is a command that a scenario has started, as a shell or a CI runner would, and can signal.
type job struct {
	cmd      *exec.Cmd
	terminal *os.File
	done     chan struct{}

	mu     sync.Mutex
	output strings.Builder
}

func (j *job) Write(text []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.output.Write(text)
}

func (j *job) text() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.output.String()
}

// CmdStart runs a program of the sandbox in a session of its own, with -tty on a new terminal.
func (s *scenario) CmdStart(neg bool, args []string) {
	tty := len(args) > 0 && args[0] == "-tty"
	if tty {
		args = args[1:]
	}
	s.usage(!neg && len(args) > 0, "start [-tty] PROGRAM ARGS...")
	started := &job{cmd: s.sandbox.Command(args[0], args[1:]...), done: make(chan struct{})}
	started.cmd.Env = append(started.cmd.Env, "TMPDIR="+s.Getenv("TMPDIR"), "TF_INPUT="+s.Getenv("TF_INPUT"), "TFSHIM_TRIM="+s.Getenv("TFSHIM_TRIM"))
	started.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: tty}
	ours, theirs, err := os.Pipe()
	if tty {
		_, _ = ours.Close(), theirs.Close()
		ours, theirs, err = openTerminal()
		started.terminal, started.cmd.Stdin = ours, theirs
	}
	s.Check(err)
	started.cmd.Stdout, started.cmd.Stderr = theirs, theirs
	s.Check(started.cmd.Start())
	s.Check(theirs.Close())
	go func() {
		defer close(started.done)
		_, _ = io.Copy(started, ours)
		_ = started.cmd.Wait()
		_ = ours.Close()
	}()
	s.Defer(func() {
		select {
		case <-started.done:
		default:
			for _, pid := range slices.Concat(generations(started.cmd.Process.Pid)...) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	})
	s.values[jobKey{}] = started
}

type jobKey struct{}

func (s *scenario) job() *job {
	started, ok := s.values[jobKey{}].(*job)
	s.usage(ok, "start a command first")
	return started
}

func openTerminal() (ours, theirs *os.File, err error) {
	ours, err = os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	if err := unix.IoctlSetPointerInt(int(ours.Fd()), unix.TIOCSPTLCK, 0); err != nil {
		return nil, nil, err
	}
	number, err := unix.IoctlGetInt(int(ours.Fd()), unix.TIOCGPTN)
	if err != nil {
		return nil, nil, err
	}
	theirs, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	return ours, theirs, err
}

// CmdAwait waits until the started command has said TEXT, or with -file until that file exists.
func (s *scenario) CmdAwait(neg bool, args []string) {
	s.usage(!neg && (len(args) == 1 || len(args) == 2 && args[0] == "-file"), "await TEXT | await -file FILE")
	arrived := func() bool { return strings.Contains(unwrapped(s.job().text()), args[0]) }
	if len(args) == 2 {
		arrived = func() bool { _, err := os.Stat(s.MkAbs(args[1])); return err == nil }
	}
	if !eventually(arrived) {
		s.Fatalf("still waiting, after this output:\n%s", s.job().text())
	}
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// CmdType types a line, or ^C, at the started command's terminal.
func (s *scenario) CmdType(neg bool, args []string) {
	s.usage(!neg && len(args) == 1 && s.job().terminal != nil, "type LINE|^C, after start -tty")
	keys := args[0] + "\n"
	if args[0] == "^C" {
		keys = "\x03"
	}
	_, err := s.job().terminal.WriteString(keys)
	s.Check(err)
}

// CmdSignal signals one generation of a started `tfshim run`, or its whole process group.
func (s *scenario) CmdSignal(neg bool, args []string) {
	const synopsis = "signal INT|TERM|KILL run|core|shim|upstream|group"
	s.usage(!neg && len(args) == 2 && unix.SignalNum("SIG"+args[0]) != 0, synopsis)
	root := s.job().cmd.Process.Pid
	targets := []int{-root}
	if args[1] != "group" {
		family, generation := generations(root), slices.Index([]string{"run", "core", "shim", "upstream"}, args[1])
		s.usage(generation >= 0 && generation < len(family), synopsis+", while that process runs")
		targets = slices.DeleteFunc(family[generation], func(pid int) bool {
			line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
			return strings.Contains(string(line), "tfshim-watcher")
		})
	}
	for _, pid := range targets {
		s.Check(syscall.Kill(pid, unix.SignalNum("SIG"+args[0])))
	}
}

// generations returns the process, its children, their children and so on.
func generations(root int) [][]int {
	var family [][]int
	for parents := []int{root}; len(parents) > 0; {
		family = append(family, parents)
		var children []int
		for _, parent := range parents {
			lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
			for _, list := range lists {
				text, _ := os.ReadFile(list)
				for field := range strings.FieldsSeq(string(text)) {
					child, _ := strconv.Atoi(field)
					children = append(children, child)
				}
			}
		}
		parents = children
	}
	return family
}

// CmdFinish waits for the started command, prints its output and checks its exit code; -1 means killed.
func (s *scenario) CmdFinish(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "finish CODE")
	started := s.job()
	select {
	case <-started.done:
	case <-time.After(patience):
		s.Fatalf("still running, after this output:\n%s", started.text())
	}
	_, _ = io.WriteString(s.Stdout(), started.text())
	if code := strconv.Itoa(started.cmd.ProcessState.ExitCode()); code != args[0] {
		s.Fatalf("the exit code is %s", code)
	}
}

// CmdNoLeftovers checks that no process runs in the scenario's folder, and that TMPDIR holds no socket and nothing of ours.
func (s *scenario) CmdNoLeftovers(neg bool, args []string) {
	s.usage(!neg && len(args) == 0, "no-leftovers")
	var left []string
	if !eventually(func() bool { left = s.leftovers(); return len(left) == 0 }) {
		s.Fatalf("left behind:\n%s", strings.Join(left, "\n"))
	}
}

func (s *scenario) leftovers() []string {
	var left []string
	links, _ := filepath.Glob("/proc/[0-9]*/cwd")
	for _, link := range links {
		if dir, _ := os.Readlink(link); strings.HasPrefix(dir+"/", s.sandbox.Dir+"/") {
			program, _ := os.Readlink(filepath.Join(filepath.Dir(link), "exe"))
			left = append(left, filepath.Dir(link)+" "+program)
		}
	}
	entries, err := os.ReadDir(s.Getenv("TMPDIR"))
	s.Check(err)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "plugin") || strings.HasPrefix(entry.Name(), "tfshim") || entry.Type() == os.ModeSocket {
			left = append(left, entry.Name())
		}
	}
	return left
}
