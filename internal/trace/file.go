package trace

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tfshim/tfshim/internal/rawio"
)

const (
	extension  = ".jsonl"
	fileTime   = "20060102T150405.000000000"
	checkEvery = 1 << 20
)

var errFull = errors.New("the recording is full")

// file writes whole lines with one system call and buffers nothing, so that a crash can cut only the last line.
// It stops at its first failure, since a line after half a line could not be read.
type file struct {
	mu sync.Mutex
	to *os.File
	// limit, if not 0, is the size of the folder at which to stop. It is checked each time that unchecked passes checkEvery.
	limit, unchecked int64
	err              error
}

// makeFolder keeps a trace and its key out of git. It names the files, since the folder may be the user's own.
func makeFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	ignore, err := os.OpenFile(filepath.Join(dir, ".gitignore"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(ignore, "# Made by tfshim. With the key, anyone can test a guess against a digest.\n/.gitignore\n/%s\n/*T*-*%s\n", keyFile, extension)
	return errors.Join(err, ignore.Close())
}

// create starts the file of a process. Its name sorts by time, and its mode is 0600.
func create(dir string, process Process) *file {
	f := &file{}
	f.err = makeFolder(dir)
	if f.err == nil {
		f.to, f.err = os.CreateTemp(dir, fmt.Sprintf("%s-*%s", process.Start.UTC().Format(fileTime), extension))
	}
	f.write(line{Format: Format, Process: &process})
	return f
}

func (f *file) write(lines ...line) {
	var data bytes.Buffer
	var err error
	encoder := json.NewEncoder(&data)
	for _, l := range lines {
		err = cmp.Or(err, encoder.Encode(l))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err == nil && f.overflows(data.Len()) {
		data.Reset()
		_ = encoder.Encode(line{Full: true}) // It is a constant.
		f.err = cmp.Or(rawio.Write(f.to, data.Bytes()), errFull)
	}
	if f.err == nil {
		f.err = cmp.Or(rawio.Write(f.to, data.Bytes()), err)
	}
}

func (f *file) overflows(more int) bool {
	f.unchecked += int64(more)
	if f.limit == 0 || f.unchecked < checkEvery {
		return false
	}
	size := int64(more)
	f.unchecked = 0
	files, _ := filesIn(filepath.Dir(f.to.Name())) // What cannot be listed is not counted.
	for _, name := range files {
		if info, err := os.Stat(name); err == nil {
			size += info.Size()
		}
	}
	return size > f.limit
}

func (f *file) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *file) end(start time.Time) { f.write(line{End: &end{time.Since(start)}}) }

func (f *file) close() error {
	if f.to == nil {
		return f.failure()
	}
	return errors.Join(f.failure(), f.to.Close())
}

// RecordRun adds how one of core's commands ended, which no plugin can see.
func RecordRun(dir, command string, start time.Time, exit int) error {
	f := create(dir, Process{Start: start, Command: command, Exit: exit})
	f.end(start)
	return f.close()
}
