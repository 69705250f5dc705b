package run

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/explain"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/parent"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/workdir"
)

// VarRecord turns the recording off. The other two are set by `run` for its plugins, not by users.
const (
	VarRecord       = "TFSHIM_RECORD"
	varRecording    = "TFSHIM_RECORDING"
	varRecordingKey = "TFSHIM_RECORDING_KEY"
)

// maxToldFindings is how many failures `run` names.
const maxToldFindings = 5

// RecordingOf has no KeyDir if the user has no cache folder. TFSHIM_CACHE is not used, since CI systems share that folder between jobs.
func RecordingOf(project workdir.Project) trace.Recording {
	recording := trace.Recording{Dir: filepath.Join(project.DataDir, "tfshim-recording")}
	if dir, err := os.UserCacheDir(); err == nil {
		recording.KeyDir = filepath.Join(dir, "tfshim", "recording")
	}
	return recording
}

// records reports whether a command of core's is recorded.
func records(env settings.Settings, call invocation) bool {
	setting := env.User.Getenv(VarRecord)
	wanted := setting == "" || settings.IsOn(setting)
	return wanted && (call.is("plan") || call.applies())
}

func (i invocation) applies() bool { return i.isOneOf("apply", "destroy", "test") }

// runRecording is the recording of one command. The zero runRecording is none.
type runRecording struct {
	trace.Recording
	project workdir.Project
	folder  string
}

// startRecording starts none for a script, whose arguments are not core's. The links and the plugins record the script's commands.
// spare is a folder that lasts as long as the command, for the key of a user who has no cache folder.
func (r runner) startRecording(call invocation, spare string) runRecording {
	project, err := r.env.ProjectAt(call.dir)
	if err != nil || !call.isCore() || !records(r.env, call) {
		return runRecording{}
	}
	recording := RecordingOf(project)
	if recording.MakeKey() != nil {
		recording.KeyDir = spare
	}
	owner, known := parent.Identity(os.Getpid())
	if !known {
		owner = rand.Text()
	}
	return runRecording{recording, project, recording.Folder(call.applies(), owner)}
}

// Recording returns the folder for a plugin's calls, which is empty if they are not recorded.
// Under `wrap` and `install` no `run` names the folder. Each plugin then names it after its parent, which is the same core for all.
func (c Core) Recording(env settings.Settings) (trace.Recording, string) {
	project, err := env.Project("")
	if err != nil {
		return trace.Recording{}, ""
	}
	recording := RecordingOf(project)
	// A provisioner may start core in another root module, which inherits the variable.
	if folder := env.User.Getenv(varRecording); filepath.Dir(folder) == recording.Dir {
		recording.KeyDir = env.User.Getenv(varRecordingKey)
		return recording, folder
	}
	if !c.identified || !records(env, c.call) {
		return trace.Recording{}, ""
	}
	return recording, recording.Folder(c.call.applies(), c.identity)
}

// variables are set even for no recording, so that a run inside a provisioner does not add to the outer run's recording.
func (r runRecording) variables() []string {
	return []string{varRecording + "=" + r.folder, varRecordingKey + "=" + r.KeyDir}
}

// endRecording adds core's exit code and, if core failed, says what the recording shows.
func (r runner) endRecording(recording runRecording, call invocation, start time.Time, outcome error) {
	code, exited := errors.AsType[ExitCode](outcome)
	if recording.folder == "" || outcome != nil && !exited {
		return
	}
	recording.End(recording.folder, call.words[0], start, int(code), code == 0 || code == exitHasChanges && call.is("plan"))
	if code == history.ExitFailed {
		// Whatever goes wrong here, the run ends as core did.
		_ = panics.Catch(func() { r.tellFindings(recording, call, start) })
	}
}

// tellFindings leaves out the errors that core has shown and that explain has nothing to add to.
func (r runner) tellFindings(recording runRecording, call invocation, start time.Time) {
	t, found := recording.Open()
	file, err := r.env.LoadRules(recording.project)
	if !found || err != nil || r.env.Disabled {
		return
	}
	explanation, err := explain.Explain(t, file, explain.Options{})
	if err != nil {
		return
	}
	findings := slices.DeleteFunc(explanation.Findings, func(f explain.Finding) bool { return f.Last.Before(start) || !f.IsNews() })
	// The rule for what auto mended may be the cure for a resource that used the value.
	drafted := slices.ContainsFunc(findings, func(f explain.Finding) bool { return len(f.Rules) > 0 })
	findings = slices.DeleteFunc(findings, func(f explain.Finding) bool { return f.MendedByAuto })
	if len(findings) == 0 {
		return
	}
	for _, f := range findings[:min(len(findings), maxToldFindings)] {
		r.say("%s", escape.Printable(f.Summary()))
	}
	r.offerAuto(findings, file)
	command := "tfshim explain"
	if drafted {
		command += " --write"
	}
	if r.env.TraceDir != "" && r.env.TraceValues {
		// Given the masked recording, explain could only tell the user to trace with values, which this run has done.
		command += " DIR   (the folder of this run's --trace)"
	}
	if call.dir != "" || r.env.RulesFile != "" {
		command += "   (with this run's --chdir and --rules)"
	}
	switch {
	case drafted:
		r.say("to add the rule that repairs this, run: %s", command)
	default:
		r.say("for the cause and what to do, run: %s", command)
	}
}

// traceRun adds core's exit code to the trace. With it, explain knows an apply that failed outside any provider.
func (r runner) traceRun(call invocation, start time.Time, outcome error) {
	code, exited := errors.AsType[ExitCode](outcome)
	neverStarted := outcome != nil && !exited
	if r.env.TraceDir == "" || call.installsProviders() || neverStarted {
		return
	}
	if err := trace.RecordRun(r.env.TraceDir, call.words[0], start, int(code)); err != nil {
		r.say("the trace is not complete: %v", err)
	}
}
