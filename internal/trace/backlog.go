package trace

import (
	"sync"
	"time"

	"github.com/tfshim/tfshim/internal/panics"
)

const (
	// maxWait is the longest that a call waits to be recorded.
	maxWait = 100 * time.Millisecond
	// maxWaiting is the size of the calls that wait together, and maxWaiter that of the largest call that may wait.
	maxWaiting = 256 << 10
	maxWaiter  = 16 << 10
)

// backlog records small calls in batches, after core has its replies. Between two calls, core and upstream push the shim out of
// the processor's caches, so a call on its own costs several times as much. It is safe for concurrent use.
type backlog struct {
	write func(...line)
	// wait is how long the first call of a batch waits.
	wait time.Duration

	mu      sync.Mutex
	waiting []func() []line
	size    int
	overdue *time.Timer
}

// later takes a call whose messages have this size, and the work that makes its lines.
func (b *backlog) later(size int, lines func() []line) {
	b.mu.Lock()
	b.waiting, b.size = append(b.waiting, lines), b.size+size
	if len(b.waiting) == 1 {
		b.overdue = time.AfterFunc(b.wait, b.clear)
	}
	isFull := b.size > maxWaiting
	b.mu.Unlock()
	if isFull {
		b.clear()
	}
}

// now writes lines behind those of every call that has ended.
func (b *backlog) now(lines ...line) {
	b.clear()
	b.write(lines...)
}

// clear returns once every call that was waiting is in the file.
func (b *backlog) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.waiting) == 0 {
		return
	}
	b.overdue.Stop()
	var all []line
	for _, lines := range b.waiting {
		// A panic loses that call's lines. The process must go on, since it may hold the reply to another call.
		_ = panics.Catch(func() { all = append(all, lines()...) })
	}
	b.waiting, b.size = nil, 0
	b.write(all...)
}
