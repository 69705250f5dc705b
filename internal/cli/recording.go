package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/guard"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/trace"
)

// varRecord turns the recording off. The other two are set by `run` for its plugins, not by users.
const (
	varRecord       = "TFSHIM_RECORD"
	varRecording    = "TFSHIM_RECORDING"
	varRecordingKey = "TFSHIM_RECORDING_KEY"
)

// maxToldFindings is how many failures `run` names.
const maxToldFindings = 5

// recordingOf has no KeyDir if the user has no cache folder. TFSHIM_CACHE is not used, since CI systems share that one.
func recordingOf(project install.Project) trace.Recording {
	recording := trace.Recording{Dir: filepath.Join(project.DataDir, "tfshim-recording")}
	if dir, err := os.UserCacheDir(); err == nil {
		recording.KeyDir = filepath.Join(dir, "tfshim", "recording")
	}
	return recording
}

// records reports whether a command of core's is recorded.
func (e environment) records(call invocation) bool {
	setting := e.user.Getenv(varRecord)
	return (setting == "" || isOn(setting)) && (call.is("plan") || call.applies())
}

func (i invocation) applies() bool { return i.is("apply") || i.is("destroy") }

// runRecording is the recording of one command. The zero runRecording is none.
type runRecording struct {
	trace.Recording
	project install.Project
	folder  string
}

// startRecording gives up without a word where it cannot write, as in a read-only checkout.
// spare is a folder that lasts as long as the command, for the key of a user who has no cache folder.
func (r runner) startRecording(call invocation, spare string) runRecording {
	project, err := r.env.projectAt(call.dir)
	if err != nil || !r.env.records(call) {
		return runRecording{}
	}
	recording := recordingOf(project)
	if recording.MakeKey() != nil {
		recording.KeyDir = spare
	}
	folder, err := recording.Start(call.applies())
	if err != nil || recording.MakeKey() != nil {
		return runRecording{}
	}
	return runRecording{recording, project, folder}
}

// variables are set even for no recording, so that a run inside a provisioner does not add to the outer one.
func (r runRecording) variables() []string {
	return []string{varRecording + "=" + r.folder, varRecordingKey + "=" + r.KeyDir}
}

// endRecording adds core's exit code and, if core failed, says what the recording shows.
func (r runner) endRecording(recording runRecording, call invocation, start time.Time, outcome error) {
	code, exited := errors.AsType[exitCode](outcome)
	if recording.folder == "" || outcome != nil && !exited {
		return
	}
	if trace.RecordRun(recording.folder, call.words[0], start, int(code)) == nil && code == history.ExitFailed {
		// Whatever goes wrong here, the run ends as core did.
		_ = guard.Run(func() { r.tellFindings(recording, call, start) })
	}
}

// tellFindings leaves out the errors that core has shown and that explain has nothing to add to.
func (r runner) tellFindings(recording runRecording, call invocation, start time.Time) {
	t, found := recording.Open()
	file, err := r.env.loadRules(recording.project)
	if !found || err != nil || r.env.disable {
		return
	}
	explanation, err := explain.Explain(t, file, true)
	if err != nil {
		return
	}
	findings := slices.DeleteFunc(explanation.Findings, func(f explain.Finding) bool { return f.Last.Before(start) || !f.IsNews() })
	for _, f := range findings[:min(len(findings), maxToldFindings)] {
		say(r.stderr, "%s", printable(f.Summary()))
	}
	command := "tfshim explain"
	drafted := slices.ContainsFunc(findings, func(f explain.Finding) bool { return len(f.Rules) > 0 })
	if drafted {
		command += " --write"
	}
	if r.env.trace != "" && r.env.traceValues {
		// The recording is masked, and could only ask for the values again.
		command += " DIR   (the folder of this run's --trace)"
	}
	if call.dir != "" || r.env.rules != "" {
		command += "   (with this run's --chdir and --rules)"
	}
	switch {
	case drafted:
		say(r.stderr, "to add the rule that repairs this, run: %s", command)
	case len(findings) > 0:
		say(r.stderr, "for the cause and what to do, run: %s", command)
	}
}

// traceOrRecording opens the trace that a command was given, or with no argument the recording.
func traceOrRecording(args []string, project install.Project) (*trace.Trace, error) {
	// Nearly all that is read stays live, and by default the heap would grow to twice that.
	debug.SetGCPercent(50)
	if len(args) > 0 {
		return trace.Open(args[0])
	}
	recording := recordingOf(project)
	t, found := recording.Open()
	if !found {
		return nil, fmt.Errorf("%s holds no recording. `tfshim run` makes one of each plan and apply; "+
			"or give Terraform's output, as in: tfshim explain apply.log", recording.Dir)
	}
	return t, nil
}
