package trace

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfshim/tfshim/internal/mask"
)

const (
	// maxRecording is the size of what one command records, give or take checkEvery for each process.
	maxRecording = 64 << 20
	// maxUnasked is the size of the largest call whose values a recording holds.
	maxUnasked = 4 << 20
)

// Recording is the trace that every plan and apply leaves. Each command has a folder of its own, so none can spoil another's.
type Recording struct {
	Dir string
	// KeyDir is elsewhere, since CI systems upload the folder that holds Dir.
	KeyDir string
	// Providers are the project's addresses. Open reports a Gap for each provider that the last command did not record.
	Providers []string
}

// Folder returns the folder of a plan or an apply. owner is the parent.Identity of a process that lasts as long as the command.
func (r Recording) Folder(applies bool, owner string) string {
	if applies {
		return filepath.Join(r.Dir, applyPrefix+owner)
	}
	return filepath.Join(r.Dir, planPrefix+owner)
}

// makeDir keeps all of the recording out of git, since TF_DATA_DIR may name a folder that git does not ignore.
func (r Recording) makeDir() error {
	const everything = "# Made by tfshim.\n*\n"
	ignore := filepath.Join(r.Dir, ".gitignore")
	if text, _ := os.ReadFile(ignore); string(text) == everything {
		return nil
	}
	return errors.Join(os.MkdirAll(r.Dir, 0o700), os.WriteFile(ignore, []byte(everything), 0o600))
}

// MakeKey makes the user's key unless a sound one is there.
func (r Recording) MakeKey() error {
	if err := os.MkdirAll(r.KeyDir, 0o700); err != nil {
		return err
	}
	_, err := soundKey(r.KeyDir, func(text []byte) bool { return !isKey(text) })
	return err
}

// key differs from project to project, so that two exports do not show which values they share.
func (r Recording) key() (mask.Key, error) {
	users, err := readKey(r.KeyDir)
	mac := hmac.New(sha256.New, users)
	mac.Write([]byte(r.Dir))
	return mac.Sum(nil), err
}

// Recorder starts the file of a plugin in one of the recording's folders.
func (r Recording) Recorder(folder string, source Source) *Recorder {
	recorder := &Recorder{source: source, unasked: true, maxCall: maxUnasked}
	recorder.begin(folder, func() (mask.Key, error) {
		if err := errors.Join(r.MakeKey(), r.makeDir()); err != nil {
			return nil, err
		}
		return r.key()
	})
	// A process that starts in a full folder finds that out at its first line.
	recorder.file.limit, recorder.file.unchecked = maxRecording, checkEvery
	recorder.progress = newProgress(r, folder, source.Address)
	return recorder
}

// End adds how a command ended, which no plugin can see.
func (r Recording) End(folder, command string, start time.Time, exit int, passed bool) {
	if r.makeDir() != nil || RecordRun(folder, command, start, exit) != nil {
		r.noteLoss()
	}
	r.mark(folder, endedMark)
	// A command such as `apply -help` succeeds without starting a provider. It has only the file above, and gets no mark.
	if files, _ := filesIn(folder); passed && len(files) > 1 {
		r.mark(folder, passedMark)
	}
	r.prune()
}

// lossNotes returns where to note that a command was not fully recorded. A note is an empty file, which a full disk still takes.
// The second place is for a Dir that cannot be written at all.
func (r Recording) lossNotes() []string {
	notes := []string{filepath.Join(r.Dir, "incomplete")}
	if r.KeyDir != "" {
		notes = append(notes, filepath.Join(r.KeyDir, fmt.Sprintf("incomplete-%x", sha256.Sum256([]byte(r.Dir)))))
	}
	return notes
}

// noteLoss notes that this command was not fully recorded, so that a reader does not take an earlier command for the last.
func (r Recording) noteLoss() {
	for _, note := range r.lossNotes() {
		// The file system's own clock can lag behind the start of the command.
		if now := time.Now(); os.WriteFile(note, nil, 0o600) == nil && os.Chtimes(note, now, now) == nil {
			return
		}
	}
}

// Open returns false if nothing has been recorded.
func (r Recording) Open() (*Trace, bool) {
	t := &Trace{key: r.key, tolerant: true, superseded: map[string]bool{}}
	commands := kept(r.commands())
	// What went wrong with the recording before the last plan does not keep that plan and its apply from being judged.
	lastPlan, since := 0, time.Time{}
	for i, c := range commands {
		if c.plans() {
			lastPlan, since = i, c.start
		}
	}
	for i, c := range commands {
		t.files = append(t.files, c.files...)
		for _, name := range c.files {
			t.superseded[name] = i < lastPlan
		}
		if c.lacksFiles() {
			t.gaps = append(t.gaps, Gap{Text: "the file of a process is missing", Superseded: i < lastPlan})
		}
		// A folder with no owner has no marks either, and may well hold its own plan.
		planIsElsewhere := since.IsZero() && c.owner != ""
		if planIsElsewhere && c.stage() == applying && !c.marks[passedMark] {
			t.gaps = append(t.gaps, Gap{Text: `the plan that was applied is not in it, so it cannot show an "inconsistent final plan"`})
		}
	}
	for _, address := range r.Providers {
		if len(commands) > 0 && commands[len(commands)-1].missed(address) {
			t.gaps = append(t.gaps, Gap{Text: address + " ran without the shim. `install` and `wrap` reach only the providers that the rules name, and `wrap --all` the others too"})
		}
	}
	if slices.ContainsFunc(r.lossNotes(), func(note string) bool { return modified(note).After(since) }) {
		t.gaps = append(t.gaps, Gap{Text: "not all of the last command could be written, as on a full disk"})
	}
	return t, len(t.files) > 0
}

// modified is the zero time for a file that is not there.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
