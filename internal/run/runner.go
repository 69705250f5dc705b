// Package run runs one command of Terraform or OpenTofu with the shim in front of its providers: the checks before it,
// its signals and exit code, and its recording. It also holds the plugin's half of those checks and of the recording.
package run

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/require"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/workdir"
)

const (
	// varSession is set by `run` for its plugins, not by users. It names a folder that lasts as long as the command.
	varSession = "TFSHIM_SESSION"
	tallyFile  = "tally.jsonl"
)

// Command runs program, which is core or a script that starts core. If the program fails, the error is an ExitCode.
func Command(env settings.Settings, stderr io.Writer, program string, args []string) error {
	return runner{env: env, stderr: stderr}.run(program, args)
}

// Linked is Command for a link to tfshim that has core's name. It says nothing of a project that has no rules.
func Linked(env settings.Settings, stderr io.Writer, program string, args []string) error {
	return runner{env: env, stderr: stderr, linked: true}.run(program, args)
}

// runner runs one command of core.
type runner struct {
	env    settings.Settings
	stderr io.Writer
	// linked says that we stand in for core on PATH, where projects with no rules are normal.
	linked bool
}

func (r runner) run(program string, args []string) error {
	call, err := newInvocation(program, args, r.env.SearchPath)
	if err != nil {
		return err
	}
	// Signals wait from here on, so that none can end us while the session's folder exists.
	signals := CatchSignals()
	defer signals.Release()

	session, err := r.session(call)
	if err != nil {
		return err
	}
	if session != nil {
		defer r.close(session)
	}
	started, err := r.preflight(call, session)
	if err != nil {
		return err
	}
	bind := started.bindSaved(call, r.env.User.Getenv)
	path, links, err := r.childPath(call, session != nil || !call.isCore())
	if err != nil {
		return err
	}
	if links != nil {
		defer r.close(links)
	}
	variables := append(r.variables(), started.variable())
	if path != r.env.User.Getenv("PATH") {
		variables = append(variables, "PATH="+path)
	}
	if session == nil {
		err = signals.run(call, variables, func() {})
		return cmp.Or(bind(), err)
	}
	r.warn(session.Skipped)
	variables = append(variables, settings.VarConfigFile+"="+session.ConfigFile(), settings.VarTally+"="+session.File(tallyFile))
	variables = append(variables, varSession+"="+session.File(""))
	recording := r.startRecording(call, session.File("key"))
	variables = append(variables, recording.variables()...)
	start := time.Now()
	restorePins := r.keepPins(call, session)
	err = signals.run(call, variables, session.SweepOthers)
	restorePins()
	unbound := bind()
	doubtSchemasAfter(r.env, err)
	if len(call.words) > 0 {
		r.traceRun(call, start, err)
	}
	r.tellOfTrimming(session)
	r.summarize(session.File(tallyFile), call, err)
	r.endRecording(recording, call, start, err)
	return cmp.Or(unbound, err)
}

func (r runner) close(folder io.Closer) {
	if err := folder.Close(); err != nil {
		r.say("%v", err)
	}
}

// childPath returns PATH for the program that we start, and the links that are in front of it, if any.
func (r runner) childPath(call invocation, wantsLinks bool) (string, *install.CoreLinks, error) {
	path := r.env.User.Getenv("PATH")
	// If an outer run's link started us, the links come off PATH. A version manager that looks for core there would start us again for ever.
	if own := install.WithoutCoreLinks(path); r.linked && own != path {
		return own, nil, nil
	}
	if !wantsLinks {
		return path, nil, nil
	}
	shim, err := os.Executable()
	if err != nil {
		return "", nil, err
	}
	links, err := install.LinkCores(shim, r.env.TempDir, call.isCore())
	if links == nil {
		return path, nil, err
	}
	return links.Before(path), links, nil
}

// session returns nil where core can run with the user's own config.
func (r runner) session(call invocation) (*install.Session, error) {
	if !call.startsProviders() {
		return nil, nil
	}
	project, err := r.env.ProjectAt(call.dir)
	if err != nil {
		return nil, err
	}
	// `init` is left to say what is wrong with a lock file.
	locked, err := project.Locked()
	core := call.core(locked)
	if call.installsProviders() {
		return r.env.User.Unoverride(core, project, r.env.TempDir)
	}
	if err != nil {
		return nil, err
	}
	addresses, unruled, err := r.addresses(call, project, locked, core)
	if err != nil || len(addresses)+len(unruled) == 0 {
		return nil, err
	}
	r.warn(r.env.ReattachProblems(core, addresses))
	shim, err := os.Executable()
	if err != nil {
		return nil, err
	}
	session, err := r.env.User.Override(core, project, slices.Concat(addresses, unruled), shim, r.env.TempDir)
	if err != nil || len(unruled) == 0 {
		return session, err
	}
	if err := session.KeepFromChildren(unruled); err != nil {
		return nil, errors.Join(err, session.Close())
	}
	return session, nil
}

func (r runner) warn(problems []workdir.Problem) {
	for _, problem := range problems {
		r.say("%s", problem)
	}
}

// addresses lists the providers that the shim must stand in front of, and those with no rules that it is to record or trim.
func (r runner) addresses(call invocation, project workdir.Project, locked []workdir.Locked, core workdir.Core) (addresses, unruled []string, err error) {
	file, err := r.env.LoadRules(project)
	if err != nil {
		if !r.env.Disabled {
			return nil, nil, err
		}
		file = nil
	}
	r.warn(r.env.UnreadRules(project, file))
	covered, err := r.env.Cover(project, file, locked, core)
	if err != nil {
		return nil, nil, err
	}
	for _, address := range covered.Absent {
		if actual, ok := covered.WrongHost[address]; ok {
			r.say("%s", settings.WrongHostMessage(address, actual))
		}
	}
	covered.Present = settings.SortedSet(slices.Concat(covered.Present, require.Guarded(project, settings.AddressesOf(locked))))
	// With the kill switch, a saved plan may hold envelopes from rules that no longer load.
	if r.env.Disabled || r.env.TraceDir != "" {
		covered.Present = settings.SortedSet(slices.Concat(covered.Present, settings.AddressesOf(locked)))
	}
	// The link serves every project on the machine, so it keeps out of those that have no rules, unless it is to trim.
	mayRecord := !r.linked || len(covered.Present) > 0
	recorded := records(r.env, call) && mayRecord
	if wanted := recorded || trims(r.env, call); wanted && call.isCore() {
		unruled = installedBesides(covered.Present, project, locked)
	}
	switch {
	case len(covered.Present) > 0 || r.linked:
	case len(unruled) > 0 && !recorded:
	case len(unruled) > 0 && file == nil:
		r.say("there is no .tfshim.hcl in %s or above it, so nothing is repaired; the run is recorded for `tfshim explain`", project.OwnDir())
	case len(unruled) > 0:
		r.say("no provider that %s names is in %s, so nothing is repaired; the run is recorded for `tfshim explain`", file.Path, project.LockFile())
	case !call.isCore():
		r.say("%s has no provider with rules, so %s goes through the shim only where it finds terraform or tofu on PATH",
			project.OwnDir(), filepath.Base(call.path))
	case file == nil && r.env.TraceDir == "" && !r.env.Auto.On:
		r.say("there is no .tfshim.hcl in %s or above it, so %s runs without the shim", project.OwnDir(), core)
	case len(locked) == 0:
		r.say("%s names no provider, so %s runs without the shim. %s; before Terraform 0.14, use `tfshim wrap --out`",
			project.LockFile(), core, r.env.FirstStep(project))
	case file == nil:
		r.say("no provider in %s is installed, so %s runs without the shim. Run `init` first", project.LockFile(), core)
	default:
		r.say("no provider that %s names is in %s, so %s runs without the shim", file.Path, project.LockFile(), core)
	}
	return covered.Present, unruled, nil
}

// installedBesides lists the locked providers that are installed and not among the addresses.
// A provider that is not installed is left to core, which reports it or finds it through the user's own override.
func installedBesides(addresses []string, project workdir.Project, locked []workdir.Locked) []string {
	return slices.DeleteFunc(settings.AddressesOf(locked), func(address string) bool {
		if slices.Contains(addresses, address) {
			return true
		}
		_, err := project.Installed(address, "")
		return err != nil
	})
}

// variables passes our settings on with absolute paths, since plugins start in the root module.
// Of two entries with one name, os/exec keeps the later.
func (r runner) variables() []string {
	variables := slices.Clone(r.env.Variables)
	for _, setting := range [][2]string{
		{settings.VarRules, r.env.RulesFile}, {settings.VarTrace, r.env.TraceDir}, {settings.VarReport, r.env.ReportFile}, {settings.VarCache, string(r.env.Cache)},
		{settings.VarRehearse, r.env.Rehearse},
	} {
		if setting[1] != "" {
			variables = append(variables, setting[0]+"="+setting[1])
		}
	}
	variables = append(variables, fmt.Sprintf("%s=%t", settings.VarTrim, r.env.Trim), fmt.Sprintf("%s=%t", settings.VarAuto, r.env.Auto.On))
	if r.env.TraceDir != "" {
		variables = append(variables, fmt.Sprintf("%s=%t", settings.VarTraceValues, r.env.TraceValues))
	}
	return variables
}

func (r runner) summarize(tally string, call invocation, outcome error) {
	var audit report.Audit
	// If the tally is missing or cut off, the summary covers the lines that could be read.
	_ = audit.Read(tally)
	coverage := report.Unknown
	code, _ := errors.AsType[ExitCode](outcome)
	switch {
	case code != 0 && code != exitHasChanges || call.isTargeted(r.env.Variables):
		coverage = report.Part
	case call.is("plan"):
		coverage = report.Whole
	}
	for _, line := range audit.Summary(coverage) {
		r.say("%s", escape.Printable(line))
	}
}

// say writes a line that is marked as ours, since core writes to the same stream.
func (r runner) say(format string, args ...any) {
	_, _ = fmt.Fprintf(r.stderr, "tfshim: "+format+"\n", args...)
}
