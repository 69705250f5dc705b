package main

import (
	"cmp"
	"errors"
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
	// runs counts the commands, so that each can have a number of its own.
	runs int
	// applied is the state after one bare apply, once a side has needed it.
	applied []byte
}

// cost is of a command and all the processes that it started, in seconds.
type cost struct{ wall, cpu float64 }

func (b *bench) compare(r row, rounds int) error {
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

	var baseline, shimmed, wall, cpu []float64
	for range rounds {
		first, firstErr := b.time(r.baseline, r.args)
		second, secondErr := b.time(r.shimmed, r.args)
		if err := errors.Join(firstErr, secondErr); err != nil {
			return err
		}
		baseline, shimmed = append(baseline, first.wall), append(shimmed, second.wall)
		wall, cpu = append(wall, second.wall/first.wall), append(cpu, second.cpu/first.cpu)
	}
	fmt.Printf("| %s | %.2f s | %.2f s | %.2f | %.2f | %s |\n", r.name, median(baseline), median(shimmed), median(wall), median(cpu), own)
	return nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (b *bench) time(s side, args []string) (cost, error) {
	for _, name := range s.remove {
		if err := os.RemoveAll(filepath.Join(b.sandbox.Dir, name)); err != nil {
			return cost{}, err
		}
	}
	if s.applied {
		if err := b.restoreApplied(); err != nil {
			return cost{}, err
		}
	}
	b.runs++
	dir, variables := b.sandbox.Dir, s.variables
	if s.job != nil {
		variables = slices.Concat(variables, s.job(b.runs))
	}
	if s.checkout {
		dir = filepath.Join(dir, fmt.Sprint("checkout-", b.runs))
		if err := b.checkOut(dir); err != nil {
			return cost{}, err
		}
	}
	var before cost
	if s.before != nil {
		var err error
		before, err = b.run(s, dir, variables, s.before)
		if err != nil {
			return cost{}, err
		}
	}
	took, err := b.run(s, dir, variables, args)
	return cost{before.wall + took.wall, before.cpu + took.cpu}, err
}

func (b *bench) restoreApplied() (err error) {
	state := filepath.Join(b.sandbox.Dir, "terraform.tfstate")
	if b.applied != nil {
		return os.WriteFile(state, b.applied, 0o600)
	}
	if _, err := b.run(side{}, b.sandbox.Dir, nil, []string{"apply", "-auto-approve"}); err != nil {
		return err
	}
	b.applied, err = os.ReadFile(state)
	return err
}

func (b *bench) checkOut(dir string) error {
	err := os.Mkdir(dir, 0o755)
	for _, name := range []string{"main.tf", ".tfshim.hcl"} {
		err = errors.Join(err, os.Link(filepath.Join(b.sandbox.Dir, name), filepath.Join(dir, name)))
	}
	_, initErr := b.run(side{}, dir, nil, []string{"init"})
	return errors.Join(err, initErr)
}

func (b *bench) run(s side, dir string, variables, args []string) (cost, error) {
	cmd := b.sandbox.Command(b.core, args...)
	if s.shim {
		cmd = b.sandbox.Command("tfshim", append([]string{"run", "--", b.core}, args...)...)
	}
	cmd.Dir, cmd.Env = dir, append(cmd.Env, variables...)
	start := time.Now()
	if output, err := cmd.CombinedOutput(); (err != nil) != s.fails || cmd.ProcessState == nil {
		return cost{}, fmt.Errorf("%s: %w\n%s", cmd, cmp.Or(err, errors.New("it should have failed")), output[max(0, len(output)-2000):])
	}
	return cost{time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}, nil
}
