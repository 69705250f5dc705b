package launch

import (
	"runtime"
	"time"
)

// cores keeps the process on one core for as long as it has little to do. A call passes through five goroutines, and with
// more cores each of them wakes a thread, which costs more than the work on a small call.
type cores struct {
	all int
	// used is the process's CPU time at the last review.
	used     time.Duration
	reviewed time.Time
}

func useOneCore() *cores {
	return &cores{all: runtime.GOMAXPROCS(1), used: cpuTime(), reviewed: time.Now()}
}

// review gives all cores back, for good, once the process has been busy for half of the time since the last review.
func (c *cores) review(used time.Duration, now time.Time) {
	if used-c.used > now.Sub(c.reviewed)/2 {
		runtime.GOMAXPROCS(c.all)
	}
	c.used, c.reviewed = used, now
}
