package cli

import (
	"crypto/rand"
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
	"github.com/tfshim/tfshim/internal/parent"
	"github.com/tfshim/tfshim/internal/trace"
)

// varRecord turns the recording off. The other two are set by `run` for its plugins, not by users.
const (
	varRecord       = "TFSHIM_RECORD"
	varRecording    = "TFSHIM_RECORDING"
	varRecordingKey = "TFSHIM_RECORDING_KEY"
)

// exitHasChanges is how a plan with changes ends under -detailed-exitcode.
const exitHasChanges = 2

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

func (i invocation) applies() bool { return i.is("apply") || i.is("destroy") || i.is("test") }

// runRecording is the recording of one command. The zero runRecording is none.
type runRecording struct {
	trace.Recording
	project install.Project
	folder  string
}

// startRecording leaves the commands of a script to the links and the plugins, since its arguments are not core's.
// spare is a folder that lasts as long as the command, for the key of a user who has no cache folder.
func (r runner) startRecording(call invocation, spare string) runRecording {
	project, err := r.env.projectAt(call.dir)
	if err != nil || !call.isCore() || !r.env.records(call) {
		return runRecording{}
	}
	recording := recordingOf(project)
	if recording.MakeKey() != nil {
		recording.KeyDir = spare
	}
	owner, known := parent.Identity(os.Getpid())
	if !known {
		owner = rand.Text()
	}
	return runRecording{recording, project, recording.Folder(call.applies(), owner)}
}

// pluginRecording returns the folder for a plugin's calls, which is empty if they are not recorded.
// Under `wrap` and `install` there is no `run` to name it, and the plugins of one command find it by their core.
func (e environment) pluginRecording() (trace.Recording, string) {
	project, err := e.project("")
	if err != nil {
		return trace.Recording{}, ""
	}
	recording := recordingOf(project)
	// A provisioner may start core in another root module, which inherits the variable.
	if folder := e.user.Getenv(varRecording); filepath.Dir(folder) == recording.Dir {
		recording.KeyDir = e.user.Getenv(varRecordingKey)
		return recording, folder
	}
	args, _ := parent.Args()
	call := parseInvocation(args)
	core, known := parent.Identity(os.Getppid())
	if !known || !e.records(call) {
		return trace.Recording{}, ""
	}
	return recording, recording.Folder(call.applies(), core)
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
	recording.End(recording.folder, call.words[0], start, int(code), code == 0 || code == exitHasChanges && call.is("plan"))
	if code == history.ExitFailed {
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
	// A recording opens without a lock file too.
	locked, _ := project.Locked()
	recording.Providers = addressesOf(locked)
	t, found := recording.Open()
	if !found {
		return nil, fmt.Errorf("%s holds no recording. Each plan and apply that goes through the shim makes one, if it can write there; "+
			"or give Terraform's output, as in: tfshim explain apply.log", recording.Dir)
	}
	return t, nil
}
