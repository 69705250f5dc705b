package parent

import (
	"fmt"
	"strconv"
	"strings"
)

// Identity names a process by its id and its start, since ids are used again: in a container, by every command.
// It is fit for a file's name. It is not known where the process has ended, or the system does not tell.
func Identity(pid int) (identity string, known bool) {
	start, known := startOf(pid)
	return fmt.Sprintf("%d.%d", pid, start), known
}

// IsRunning reports whether the process with an Identity is still there.
func IsRunning(identity string) bool {
	number, _, _ := strings.Cut(identity, ".")
	pid, err := strconv.Atoi(number)
	if err != nil {
		return false
	}
	now, known := Identity(pid)
	return known && now == identity
}
