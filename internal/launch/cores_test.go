package launch

import (
	"runtime"
	"testing"
	"time"
)

func TestAProcessHasOneCoreUntilItIsBusy(t *testing.T) {
	const all = 8
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(all))
	c := useOneCore()
	for _, second := range []struct {
		name  string
		busy  time.Duration
		cores int
	}{
		{"idle", 0, 1},
		{"light work", 400 * time.Millisecond, 1},
		{"light work does not add up", 400 * time.Millisecond, 1},
		{"heavy work, although the average is light", 600 * time.Millisecond, all},
		{"idle after heavy work", 0, all},
	} {
		c.review(c.used+second.busy, c.reviewed.Add(time.Second))
		if got := runtime.GOMAXPROCS(0); got != second.cores {
			t.Errorf("%s: %d cores, want %d", second.name, got, second.cores)
		}
	}
}

func TestCPUTimeGrowsWithWork(t *testing.T) {
	before := cpuTime()
	for deadline := time.Now().Add(time.Minute); cpuTime() <= before; {
		if time.Now().After(deadline) {
			t.Fatal("the CPU time stays at", before)
		}
	}
}
