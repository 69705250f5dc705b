package lab

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// A daemon is a server process that logs to a file.
type daemon struct {
	cmd    *exec.Cmd
	log    string
	exited chan struct{}
}

func startDaemon(dir, program string, args ...string) (*daemon, error) {
	log, err := os.Create(filepath.Join(dir, filepath.Base(program)+".log"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = log.Close() }()
	d := &daemon{cmd: exec.Command(program, args...), log: log.Name(), exited: make(chan struct{})}
	d.cmd.Dir, d.cmd.Stdout, d.cmd.Stderr = dir, log, log
	d.cmd.Env = []string{"HOME=" + dir}
	d.cmd.SysProcAttr = dieWithParent()
	if err := d.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = d.cmd.Wait()
		close(d.exited)
	}()
	return d, nil
}

func (d *daemon) stop() {
	_ = d.cmd.Process.Kill()
	<-d.exited
}

// failure describes what went wrong with the end of the log.
func (d *daemon) failure(what string) error {
	log, _ := os.ReadFile(d.log)
	lines := strings.Split(string(log), "\n")
	return fmt.Errorf("%s %s:\n%s", filepath.Base(d.cmd.Path), what, strings.Join(lines[max(0, len(lines)-20):], "\n"))
}

// freePorts returns n different loopback ports that were free a moment ago.
func freePorts(n int) ([]string, error) {
	ports := make([]string, n)
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer func() { _ = listener.Close() }()
		_, ports[i], _ = net.SplitHostPort(listener.Addr().String())
	}
	return ports, nil
}
