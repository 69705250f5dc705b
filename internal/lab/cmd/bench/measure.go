package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfshim/tfshim/internal/lab"
)

type bench struct {
	sandbox *lab.Sandbox
	core    string
	// variables are set for every command.
	variables []string
	// runs counts the commands, so that each can have a number of its own.
	runs int
	// applied is the state after one bare apply, once a side has needed it.
	applied []byte
}

// cost is of a command and all the processes that it started, in seconds.
type cost struct{ wall, cpu float64 }

func (b *bench) compare(r row, rounds int) error {
	if err := b.initialize(r.shimmed); err != nil {
		return err
	}
	// Watching costs time, so it has runs of its own. The run before them fills the caches.
	if _, err := b.time(r.shimmed, r.args); err != nil {
		return err
	}
	own, core, err := b.watched(r.shimmed, r.args)
	if err != nil {
		return err
	}
	coreMemory := ""
	if r.shimmed.trim && !r.shimmed.terragrunt {
		_, bare, err := b.watched(r.baseline, r.args)
		if err != nil {
			return err
		}
		coreMemory = core.memory() + " against " + bare.memory()
	}
	if r.shimmed.terragrunt {
		rounds = min(rounds, maxSlowRounds)
	}

	var baseline, shimmed, wall, cpu []float64
	for range max(rounds, r.shimmed.minRounds) {
		first, firstErr := b.time(r.baseline, r.args)
		second, secondErr := b.time(r.shimmed, r.args)
		if err := errors.Join(firstErr, secondErr); err != nil {
			return err
		}
		baseline, shimmed = append(baseline, first.wall), append(shimmed, second.wall)
		wall, cpu = append(wall, second.wall/first.wall), append(cpu, second.cpu/first.cpu)
	}
	fmt.Printf("| %s | %.2f s | %.2f s | %.2f | %.2f | %s | %s | %s |\n",
		r.name, median(baseline), median(shimmed), median(wall), median(cpu), own.cpu(), own.memory(), coreMemory)
	return nil
}

// initialize runs `init` once in a root module. Terragrunt does that by itself.
func (b *bench) initialize(s side) error {
	dir := filepath.Join(b.sandbox.Dir, s.dir)
	if _, err := os.Stat(filepath.Join(dir, ".terraform")); err == nil || s.terragrunt {
		return nil
	}
	_, err := b.run(side{}, dir, nil, []string{"init"})
	return err
}

func (b *bench) watched(s side, args []string) (shim, core usage, err error) {
	stop := watch(b.sandbox.Dir, filepath.Join(b.sandbox.Bin, "tfshim"), filepath.Join(b.sandbox.Bin, b.core))
	_, err = b.time(s, args)
	usages := stop()
	return usages[0], usages[1], err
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
	dir, variables := filepath.Join(b.sandbox.Dir, s.dir), s.variables
	if s.trim {
		variables = slices.Concat(variables, []string{"TFSHIM_TRIM=1"})
	}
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
	switch {
	case s.terragrunt:
		cmd = b.terragrunt(s.shim, args)
	case s.shim:
		cmd = b.sandbox.Command("tfshim", append([]string{"run", "--", b.core}, args...)...)
	}
	cmd.Dir, cmd.Env = dir, slices.Concat(cmd.Env, b.variables, variables)
	took, output, err := timed(cmd, s.fails)
	if err == nil && s.log != "" {
		err = os.WriteFile(filepath.Join(dir, s.log), output, 0o600)
	}
	return took, err
}

// timed runs a command, which must end in an error if fails is set, and must succeed otherwise.
func timed(cmd *exec.Cmd, fails bool) (cost, []byte, error) {
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if (err != nil) != fails || cmd.ProcessState == nil {
		return cost{}, nil, fmt.Errorf("%s: %w\n%s", cmd, cmp.Or(err, errors.New("it should have failed")), output[max(0, len(output)-2000):])
	}
	return cost{time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}, output, nil
}
