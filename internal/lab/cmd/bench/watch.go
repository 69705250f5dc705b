package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	watchEvery = 2 * time.Millisecond
	// tick is the unit of the times in /proc.
	tick = 10 * time.Millisecond
)

// usage is what the processes that ran one program took by themselves: the time of all, and the memory of the largest.
type usage struct {
	ticks  map[string]int
	peakKB int
}

// cpu and memory give a cell of the table each. Only Linux has the figures.
func (u usage) cpu() string {
	if len(u.ticks) == 0 {
		return "-"
	}
	var total time.Duration
	for _, ticks := range u.ticks {
		total += time.Duration(ticks) * tick
	}
	return fmt.Sprintf("%.2f s", total.Seconds())
}

func (u usage) memory() string {
	if u.peakKB == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f MB", float64(u.peakKB)*1024/1e6)
}

// watch samples the processes that run each of the programs in or below dir, until the function that it returns is called.
func watch(dir string, programs ...string) func() []usage {
	dir, _ = filepath.EvalSymlinks(dir)
	binaries, usages := make([]string, len(programs)), make([]usage, len(programs))
	for i, program := range programs {
		binaries[i], _ = filepath.EvalSymlinks(program)
		usages[i].ticks = map[string]int{}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for {
			processes, _ := filepath.Glob("/proc/[0-9]*")
			for _, process := range processes {
				binary, _ := os.Readlink(process + "/exe")
				if i := slices.Index(binaries, binary); i >= 0 && worksIn(process, dir) {
					usages[i].sample(process)
				}
			}
			select {
			case <-stop:
				return
			case <-time.After(watchEvery):
			}
		}
	}()
	return func() []usage {
		close(stop)
		<-stopped
		return usages
	}
}

// worksIn tells the benchmark's processes from others on the machine that run the same pinned binary.
func worksIn(process, dir string) bool {
	working, _ := os.Readlink(process + "/cwd")
	return strings.HasPrefix(working+"/", dir+"/")
}

func (u *usage) sample(process string) {
	const userTime, systemTime = 11, 12 // among the fields after the program's name
	u.peakKB = max(u.peakKB, numberAfter(process+"/status", "VmHWM:", 0))
	u.ticks[process] = max(u.ticks[process], numberAfter(process+"/stat", ") ", userTime)+numberAfter(process+"/stat", ") ", systemTime))
}

// numberAfter gives 0 for a process that has ended.
func numberAfter(path, mark string, field int) int {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), mark)
	fields := strings.Fields(rest)
	if field >= len(fields) {
		return 0
	}
	number, _ := strconv.Atoi(fields[field])
	return number
}
