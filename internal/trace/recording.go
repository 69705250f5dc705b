package trace

import (
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	// maxRecording is the size of what one command records, give or take checkEvery for each process.
	maxRecording = 64 << 20
	// maxUnasked is the size of the largest call whose values a recording holds.
	maxUnasked = 4 << 20
)

// The folders of a recording, in the order of their commands.
const (
	planBeforeApply = "1-plan"
	lastApply       = "2-apply"
	lastPlan        = "3-plan"
)

// Recording is the trace that every plan and apply leaves. It holds the last apply, the plan before it, and the last plan after it.
type Recording struct {
	Dir string
	// KeyDir is elsewhere, since CI systems upload the folder that holds Dir.
	KeyDir string
}

// Start makes room for a plan or an apply, and returns the folder for its processes.
func (r Recording) Start(applies bool) (string, error) {
	in := func(name string) string { return filepath.Join(r.Dir, name) }
	if err := makeFolder(r.Dir); err != nil {
		return "", err
	}
	if !applies {
		return in(lastPlan), os.RemoveAll(in(lastPlan))
	}
	if err := errors.Join(os.RemoveAll(in(planBeforeApply)), os.RemoveAll(in(lastApply))); err != nil {
		return "", err
	}
	if err := os.Rename(in(lastPlan), in(planBeforeApply)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return in(lastApply), nil
}

// MakeKey makes the user's key unless it is there.
func (r Recording) MakeKey() error {
	if err := os.MkdirAll(r.KeyDir, 0o700); err != nil {
		return err
	}
	_, err := sharedKey(r.KeyDir)
	return err
}

// key differs from project to project, so that two exports do not show which values they share.
func (r Recording) key() (key, error) {
	users, err := readKey(r.KeyDir)
	mac := hmac.New(sha256.New, users)
	mac.Write([]byte(r.Dir))
	return mac.Sum(nil), err
}

// NewUnaskedRecorder starts a file in a folder from Recording.Start.
func NewUnaskedRecorder(folder, keyDir string, source Source) *Recorder {
	r := &Recorder{source: source, unasked: true, maxCall: maxUnasked}
	r.begin(folder, Recording{filepath.Dir(folder), keyDir}.key)
	// A process that starts in a full folder finds that out at its first line.
	r.file.limit, r.file.unchecked = maxRecording, checkEvery
	return r
}

func (r Recording) files() []string {
	var all []string
	for _, name := range []string{planBeforeApply, lastApply, lastPlan} {
		files, _ := filesIn(filepath.Join(r.Dir, name)) // Any of them may be missing.
		all = append(all, files...)
	}
	return all
}

// Open returns false if nothing has been recorded.
func (r Recording) Open() (*Trace, bool) {
	files := r.files()
	return &Trace{key: r.key, files: files}, len(files) > 0
}
