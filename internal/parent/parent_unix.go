//go:build !darwin && !windows

package parent

import (
	"fmt"
	"os"
	"strconv"
	"strings"
)

func commandLine(pid int) []string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	if err != nil || len(text) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(text), "\x00"), "\x00")
}

func programOf(pid int) string {
	path, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return path
}

// startOf counts fields from the end of the program's name, which may hold spaces and brackets.
func startOf(pid int) (int64, bool) {
	const startField = 19
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(text[strings.LastIndexByte(string(text), ')')+1:]))
	if err != nil || len(fields) <= startField {
		return 0, false
	}
	start, err := strconv.ParseInt(fields[startField], 10, 64)
	return start, err == nil
}
