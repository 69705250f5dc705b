package main

import (
	"fmt"
	"os"
	"path/filepath"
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

// String gives two cells of the table. Only Linux has the figures.
func (u usage) String() string {
	if len(u.ticks) == 0 {
		return "- | -"
	}
	var total time.Duration
	for _, ticks := range u.ticks {
		total += time.Duration(ticks) * tick
	}
	return fmt.Sprintf("%.2f s | %.0f MB", total.Seconds(), float64(u.peakKB)*1024/1e6)
}

// watch samples the processes that run program, until the function that it returns is called.
func watch(program string) func() usage {
	binary, _ := filepath.EvalSymlinks(program)
	result := make(chan usage)
	stop := make(chan struct{})
	go func() {
		u := usage{ticks: map[string]int{}}
		for {
			links, _ := filepath.Glob("/proc/[0-9]*/exe")
			for _, link := range links {
				if target, err := os.Readlink(link); err == nil && target == binary {
					u.sample(filepath.Dir(link))
				}
			}
			select {
			case <-stop:
				result <- u
				return
			case <-time.After(watchEvery):
			}
		}
	}()
	return func() usage {
		close(stop)
		return <-result
	}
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
