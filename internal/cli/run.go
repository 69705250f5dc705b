package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/report"
)

const tallyFile = "tally.jsonl"

func runCommand(env environment) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] -- terraform|tofu ARGS",
		Short: "Run Terraform or OpenTofu with the shim in front of the providers that the rules name",
		Long: `Runs one command of Terraform or OpenTofu with the shim in front of the providers that the
rules name. Your CLI config stays as it is, and its mirrors and credentials still apply.
Input, output, signals and the exit code are Terraform's; tfshim's own lines go to stderr.`,
		Example: `  tfshim run -- terraform apply
  tfshim run --report repairs.jsonl -- tofu -chdir=prod plan -out=plan
  tfshim run --trace trace -- terraform apply`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError("name the command to run, as in: tfshim run -- terraform plan")
			}
			if env.traceValues && env.trace == "" && cmd.Flags().Changed("trace-values") {
				return usageError("--trace-values needs --trace DIR")
			}
			return runner{env: env, stderr: cmd.ErrOrStderr()}.run(args[0], args[1:])
		},
	}
	cmd.Flags().SetInterspersed(false)
	rulesFlag(cmd, &env)
	cmd.Flags().Var(pathValue{&env.trace}, "trace", "record every provider's calls in `DIR`; needs no rules (also "+varTrace+")")
	cmd.Flags().BoolVar(&env.traceValues, "trace-values", env.traceValues, "keep values in the trace (also "+varTraceValues+")")
	cmd.Flags().Var(pathValue{&env.report}, "report", "add a JSON line to `FILE` for each repair (also "+varReport+")")
	cmd.Flags().Var(rehearsalValue{&env.rehearse}, "rehearse", "predict an inconsistent final plan while planning: warn, or with --rehearse=fail stop (also "+varRehearse+")")
	cmd.Flags().Lookup("rehearse").NoOptDefVal = "warn"
	_ = cmd.MarkFlagDirname("trace")
	return cmd
}

// rehearsalValue is the flag --rehearse.
type rehearsalValue struct{ mode *string }

func (v rehearsalValue) String() string { return "" }
func (v rehearsalValue) Type() string   { return "mode" }

func (v rehearsalValue) Set(mode string) error {
	if mode != "warn" && mode != "fail" {
		return errors.New("write --rehearse, or --rehearse=fail")
	}
	*v.mode = mode
	return nil
}

// runner runs one command of core.
type runner struct {
	env    environment
	stderr io.Writer
	// linked says that we stand in for core on PATH, where projects with no rules are normal.
	linked bool
}

func (r runner) run(program string, args []string) error {
	call, err := newInvocation(program, args, r.env.searchPath)
	if err != nil {
		return err
	}
	// Signals wait from here on, so that none can end us while the session's folder exists.
	signals := catchSignals()
	defer signals.release()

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
	bind := started.bindSaved(call, r.env.user.Getenv)
	path, links, err := r.childPath(call, session != nil || !call.isCore())
	if err != nil {
		return err
	}
	if links != nil {
		defer r.close(links)
	}
	variables := append(r.variables(), started.variable())
	if path != r.env.user.Getenv("PATH") {
		variables = append(variables, "PATH="+path)
	}
	if session == nil {
		err = signals.run(call, variables, func() {})
		return cmp.Or(bind(), err)
	}
	r.warn(session.Skipped)
	variables = append(variables, varConfigFile+"="+session.ConfigFile(), varTally+"="+session.File(tallyFile))
	recording := r.startRecording(call, session.File("key"))
	variables = append(variables, recording.variables()...)
	start := time.Now()
	restorePins := r.keepPins(call, session)
	err = signals.run(call, variables, session.SweepOthers)
	restorePins()
	unbound := bind()
	r.env.doubtSchemasAfter(err)
	if len(call.words) > 0 {
		r.traceRun(call, start, err)
	}
	r.summarize(session.File(tallyFile), call, err)
	r.endRecording(recording, call, start, err)
	return cmp.Or(unbound, err)
}

func (r runner) close(folder io.Closer) {
	if err := folder.Close(); err != nil {
		say(r.stderr, "%v", err)
	}
}

// childPath returns PATH for the program that we start, and the links that are in front of it, if any.
func (r runner) childPath(call invocation, wantsLinks bool) (string, *install.CoreLinks, error) {
	path := r.env.user.Getenv("PATH")
	// An outer run's links serve once. A version manager that looks for core on PATH would come back for ever.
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
	links, err := install.LinkCores(shim, r.env.tempDir, call.isCore())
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
	project, err := r.env.projectAt(call.dir)
	if err != nil {
		return nil, err
	}
	// `init` is left to say what is wrong with a lock file.
	locked, err := project.Locked()
	core := call.core(locked)
	if call.installsProviders() {
		return r.env.user.Unoverride(core, project, r.env.tempDir)
	}
	if err != nil {
		return nil, err
	}
	addresses, onlyToRecord, err := r.addresses(call, project, locked, core)
	if err != nil || len(addresses)+len(onlyToRecord) == 0 {
		return nil, err
	}
	r.warn(r.env.reattachProblems(core, addresses))
	shim, err := os.Executable()
	if err != nil {
		return nil, err
	}
	session, err := r.env.user.Override(core, project, slices.Concat(addresses, onlyToRecord), shim, r.env.tempDir)
	if err != nil || len(onlyToRecord) == 0 {
		return session, err
	}
	if err := session.KeepFromChildren(onlyToRecord); err != nil {
		return nil, errors.Join(err, session.Close())
	}
	return session, nil
}

func (r runner) warn(problems []install.Problem) {
	for _, problem := range problems {
		say(r.stderr, "%s", problem)
	}
}

// addresses lists the providers that the shim must stand in front of, and the others that it is to record.
func (r runner) addresses(call invocation, project install.Project, locked []install.Locked, core install.Core) (addresses, onlyToRecord []string, err error) {
	file, err := r.env.loadRules(project)
	if err != nil {
		if !r.env.disable {
			return nil, nil, err
		}
		file = nil
	}
	r.warn(r.env.unreadRules(project, file))
	covered, err := cover(file, locked, core)
	if err != nil {
		return nil, nil, err
	}
	for _, address := range covered.absent {
		if actual, ok := covered.wrongHost[address]; ok {
			say(r.stderr, "%s", wrongHostMessage(address, actual))
		}
	}
	covered.present = sortedSet(slices.Concat(covered.present, project.Guarded(addressesOf(locked))))
	// With the kill switch, a saved plan may hold envelopes from rules that no longer load.
	if r.env.disable || r.env.trace != "" {
		covered.present = sortedSet(slices.Concat(covered.present, addressesOf(locked)))
	}
	// The link serves every project on the machine, and keeps out of those that have no rules.
	if r.env.records(call) && call.isCore() && (!r.linked || len(covered.present) > 0) {
		onlyToRecord = installedBesides(covered.present, project, locked)
	}
	switch {
	case len(covered.present) > 0 || r.linked:
	case len(onlyToRecord) > 0 && file == nil:
		say(r.stderr, "there is no .tfshim.hcl in %s or above it, so nothing is repaired; the run is recorded for `tfshim explain`", project.OwnDir())
	case len(onlyToRecord) > 0:
		say(r.stderr, "no provider that %s names is in %s, so nothing is repaired; the run is recorded for `tfshim explain`", file.Path, project.LockFile())
	case !call.isCore():
		say(r.stderr, "%s has no provider with rules, so %s goes through the shim only where it finds terraform or tofu on PATH",
			project.OwnDir(), filepath.Base(call.path))
	case file == nil && r.env.trace == "":
		say(r.stderr, "there is no .tfshim.hcl in %s or above it, so %s runs without the shim", project.OwnDir(), core)
	case len(locked) == 0:
		say(r.stderr, "%s names no provider, so %s runs without the shim. %s; before Terraform 0.14, use `tfshim wrap --out`",
			project.LockFile(), core, r.env.firstStep(project))
	default:
		say(r.stderr, "no provider that %s names is in %s, so %s runs without the shim", file.Path, project.LockFile(), core)
	}
	return covered.present, onlyToRecord, nil
}

// installedBesides leaves a provider that is not installed for core to report, or to find by an override of the user's.
func installedBesides(addresses []string, project install.Project, locked []install.Locked) []string {
	return slices.DeleteFunc(addressesOf(locked), func(address string) bool {
		if slices.Contains(addresses, address) {
			return true
		}
		_, err := project.Installed(address, "")
		return err != nil
	})
}

func wrongHostMessage(named, actual string) string {
	return fmt.Sprintf("the rules name %s, but the project uses %s. Write %q to fit any host", named, actual, withoutHost(actual))
}

// variables passes our settings on with absolute paths, since plugins start in the root module.
// Of two entries with one name, os/exec keeps the later.
func (r runner) variables() []string {
	variables := slices.Clone(r.env.variables)
	for _, setting := range [][2]string{
		{varRules, r.env.rules}, {varTrace, r.env.trace}, {varReport, r.env.report}, {varCache, string(r.env.cache)},
		{varRehearse, r.env.rehearse},
	} {
		if setting[1] != "" {
			variables = append(variables, setting[0]+"="+setting[1])
		}
	}
	if r.env.trace != "" {
		variables = append(variables, fmt.Sprintf("%s=%t", varTraceValues, r.env.traceValues))
	}
	return variables
}

func (r runner) summarize(tally string, call invocation, outcome error) {
	var audit report.Audit
	// A tally that is missing or cut off gives what it has.
	_ = audit.Read(tally)
	coverage := report.Unknown
	code, _ := errors.AsType[exitCode](outcome)
	switch {
	case code != 0 && code != exitHasChanges || call.isTargeted(r.env.variables):
		coverage = report.Part
	case call.is("plan"):
		coverage = report.Whole
	}
	for _, line := range audit.Summary(coverage) {
		say(r.stderr, "%s", printable(line))
	}
}
