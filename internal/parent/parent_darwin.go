package parent

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// startedAs reads a reply that holds the number of arguments, the program's path, padding, and then the arguments.
func startedAs(pid int) (program string, words []string) {
	const countSize = 4
	reply, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(reply) < countSize {
		return "", nil
	}
	program, rest, _ := strings.Cut(string(reply[countSize:]), "\x00")
	words = strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return program, words[:min(len(words), int(binary.NativeEndian.Uint32(reply)))]
}

func commandLine(pid int) []string {
	_, words := startedAs(pid)
	return words
}

func programOf(pid int) string {
	program, _ := startedAs(pid)
	return program
}

func startOf(pid int) (int64, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0, false
	}
	return info.Proc.P_starttime.Nano(), true
}
