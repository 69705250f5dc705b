package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	// readingName is what -only must match for the second table.
	readingName = "reading traces and logs"
	// readResources is the size of the applies that are traced. Core's time grows with its square, so a larger trace is made of copies.
	readResources = 500
	readCopies    = 10
)

// reading prints what it costs to read the traces of a sound and of a failed apply, and the log of the failed one.
func (b *bench) reading() error {
	const sound, manySound, failed, manyFailed, log = "sound", "many-sound", "failed", "many-failed", "failed.log"
	apply := []string{"apply", "-auto-approve"}
	if err := b.initialize(side{}); err != nil {
		return err
	}
	if _, err := b.time(side{shim: true, variables: []string{"TFSHIM_TRACE=" + sound}}, apply); err != nil {
		return err
	}
	// With the SDK's lines, the log would have a gigabyte.
	failing := side{shim: true, fails: true, log: log, variables: []string{"TFSHIM_TRACE=" + failed, "TF_LOG=trace", "TF_LOG_SDK=off"}}
	if _, err := b.time(failing, append(apply, "-var=days=2")); err != nil {
		return err
	}
	if err := errors.Join(b.multiply(sound, manySound), b.multiply(failed, manyFailed)); err != nil {
		return err
	}

	fmt.Println("\n| Command | Input | Its size | CPU | Peak memory |\n|---|---|--:|--:|--:|")
	traces := []input{
		{name: fmt.Sprint(readResources, " resources"), path: sound},
		{name: fmt.Sprint(readCopies*readResources, " resources"), path: manySound},
		{name: fmt.Sprint(readCopies*readResources, " resources that all fail"), path: manyFailed, failed: true},
	}
	var err error
	for _, reader := range []reader{{args: "trace show"}, {args: "explain"}, {args: "replay", passesOnFailure: true}} {
		for _, trace := range traces {
			err = errors.Join(err, b.read(reader, trace))
		}
	}
	return errors.Join(err,
		b.read(reader{args: "trace page -o page.html"}, traces[0]),
		b.read(reader{args: "explain"}, input{name: "the output of the failed apply, with `TF_LOG=trace`", path: log, failed: true}))
}

// A reader is a command of tfshim's. With passesOnFailure, it ends in an error if its input holds a failure.
type reader struct {
	args            string
	passesOnFailure bool
}

// An input is a trace or a log in the sandbox.
type input struct {
	name, path string
	failed     bool
}

func (b *bench) read(r reader, in input) error {
	stop := watch(b.sandbox.Dir, filepath.Join(b.sandbox.Bin, "tfshim"))
	took, _, err := timed(b.sandbox.Command("tfshim", append(strings.Fields(r.args), in.path)...), r.passesOnFailure && in.failed)
	own := stop()[0]
	size, sizeErr := sizeOf(filepath.Join(b.sandbox.Dir, in.path))
	if err := errors.Join(err, sizeErr); err != nil {
		return err
	}
	fmt.Printf("| `%s` | %s | %.1f MB | %.2f s | %s |\n", r.args, in.name, float64(size)/1e6, took.cpu, own.memory())
	return nil
}

// multiply copies a trace's processes, each time as those of another root module, so that no resource is taken for another.
func (b *bench) multiply(from, to string) error {
	from, to = filepath.Join(b.sandbox.Dir, from), filepath.Join(b.sandbox.Dir, to)
	processes, err := filepath.Glob(filepath.Join(from, "*.jsonl"))
	err = errors.Join(err, os.CopyFS(to, os.DirFS(from)))
	for _, process := range processes {
		text, readErr := os.ReadFile(process)
		err = errors.Join(err, readErr)
		for i := 1; i < readCopies; i++ {
			name := fmt.Sprintf("%s%d.jsonl", strings.TrimSuffix(filepath.Base(process), ".jsonl"), i)
			moved := bytes.Replace(text, []byte(`"root":"`), fmt.Append(nil, `"root":"`, i), 1)
			err = errors.Join(err, os.WriteFile(filepath.Join(to, name), moved, 0o600))
		}
	}
	return err
}

// sizeOf returns the size of a file, or of the files in a folder.
func sizeOf(path string) (size int64, err error) {
	err = filepath.Walk(path, func(_ string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	})
	return size, err
}
