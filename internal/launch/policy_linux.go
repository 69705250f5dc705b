package launch

import (
	"os"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"
)

// inheritedPolicy is how Linux scheduled the process at its start. It is nil under a filter of system calls,
// which may kill a process for touching its policy, as some of systemd's do.
var inheritedPolicy = sync.OnceValue(func() *unix.SchedAttr {
	if filter, _ := unix.PrctlRetInt(unix.PR_GET_SECCOMP, 0, 0, 0, 0); filter != unix.SECCOMP_MODE_DISABLED {
		return nil
	}
	policy, _ := unix.SchedGetAttr(0, 0)
	return policy
})

// WaitForAFreeCore stops the shim from interrupting core or upstream whenever a message arrives. Where a core is idle, nothing changes.
// Where none is, the shim takes several messages in one turn. A policy that the user has chosen stays.
// It must come before upstream is started, whose thread it would otherwise change too.
func WaitForAFreeCore() {
	inherited := inheritedPolicy()
	if inherited == nil || inherited.Policy != unix.SCHED_NORMAL {
		return
	}
	// A policy belongs to a thread, and a new thread inherits it. A failure here costs only time.
	threads, _ := os.ReadDir("/proc/self/task")
	for _, thread := range threads {
		id, _ := strconv.Atoi(thread.Name())
		_ = unix.SchedSetAttr(id, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: inherited.Nice}, 0)
	}
}

// restorePolicy is for the thread that starts upstream, so that upstream runs as it would without the shim.
func restorePolicy() {
	if inherited := inheritedPolicy(); inherited != nil && inherited.Policy == unix.SCHED_NORMAL {
		_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_NORMAL, Nice: inherited.Nice}, 0)
	}
}
