package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

const extension = ".jsonl"

// file writes each line with one system call and buffers nothing, so that a crash loses at most the end of a line.
// It stops at its first failure, since a line after half a line could not be read.
type file struct {
	mu  sync.Mutex
	to  *os.File
	err error
}

// create starts the file of a process. Its name sorts by time, and its mode is 0600.
func create(dir string, process Process) *file {
	f := &file{}
	if f.err = os.MkdirAll(dir, 0o700); f.err == nil {
		f.to, f.err = os.CreateTemp(dir, fmt.Sprintf("%s-*%s", process.Start.UTC().Format("20060102T150405.000000000"), extension))
	}
	f.write(line{Format: Format, Process: &process})
	return f
}

func (f *file) write(l line) {
	data, err := json.Marshal(l)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil && err == nil {
		_, err = f.to.Write(append(data, '\n'))
	}
	if f.err == nil {
		f.err = err
	}
}

func (f *file) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *file) close(start time.Time) error {
	f.write(line{End: &end{time.Since(start)}})
	if f.to == nil {
		return f.failure()
	}
	return errors.Join(f.failure(), f.to.Close())
}

// RecordRun adds how one of core's commands ended, which no plugin can see.
func RecordRun(dir, command string, start time.Time, exit int) error {
	return create(dir, Process{Start: start, Command: command, Exit: exit}).close(start)
}
