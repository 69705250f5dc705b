package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfshim/tfshim/internal/lab"
)

type bench struct {
	sandbox *lab.Sandbox
	core    string
}

// cost is of a command and all the processes that it started.
type cost struct{ wall, cpu time.Duration }

func (b bench) compare(r row, rounds int) error {
	// Watching costs time, so it has a run of its own. The one before it fills the caches.
	if _, err := b.time(r.shimmed, r.args); err != nil {
		return err
	}
	stop := watch(filepath.Join(b.sandbox.Bin, "tfshim"))
	_, err := b.time(r.shimmed, r.args)
	own := stop()
	if err != nil {
		return err
	}

	var walls, cpus [2][]time.Duration
	for range rounds {
		for i, s := range []side{r.baseline, r.shimmed} {
			c, err := b.time(s, r.args)
			if err != nil {
				return err
			}
			walls[i], cpus[i] = append(walls[i], c.wall), append(cpus[i], c.cpu)
		}
	}
	fmt.Printf("| %s | %.2f s | %.2f s | %.2f | %.2f | %s |\n", r.name, median(walls[0]), median(walls[1]),
		median(walls[1])/median(walls[0]), median(cpus[1])/median(cpus[0]), own)
	return nil
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

func (b bench) time(s side, args []string) (cost, error) {
	for _, name := range s.remove {
		if err := os.RemoveAll(filepath.Join(b.sandbox.Dir, name)); err != nil {
			return cost{}, err
		}
	}
	cmd := b.sandbox.Command(b.core, args...)
	if s.shim {
		cmd = b.sandbox.Command("tfshim", append([]string{"run", "--", b.core}, args...)...)
	}
	cmd.Env = append(cmd.Env, s.variables...)
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, output[max(0, len(output)-2000):])
	}
	return cost{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}
