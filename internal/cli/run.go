package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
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
	if session == nil {
		return signals.run(call, r.variables(), func() {})
	}
	defer func() {
		if err := session.Close(); err != nil {
			say(r.stderr, "%v", err)
		}
	}()
	r.warn(session.Skipped)
	variables := append(r.variables(), varConfigFile+"="+session.ConfigFile(), varTally+"="+session.File(tallyFile))
	recording := r.startRecording(call, session.File("key"))
	variables = append(variables, recording.variables()...)
	start := time.Now()
	err = signals.run(call, variables, session.SweepOthers)
	r.traceRun(call, start, err)
	r.summarize(session.File(tallyFile), call, err)
	r.endRecording(recording, call, start, err)
	return err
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
	addresses, err := r.addresses(project, locked, core, r.env.records(call))
	if err != nil || len(addresses) == 0 {
		return nil, err
	}
	r.warn(r.env.reattachProblems(core, addresses))
	shim, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return r.env.user.Override(core, project, addresses, shim, r.env.tempDir)
}

func (r runner) warn(problems []install.Problem) {
	for _, problem := range problems {
		say(r.stderr, "%s", problem)
	}
}

// addresses lists the providers that the shim must stand in front of.
func (r runner) addresses(project install.Project, locked []install.Locked, core install.Core, recorded bool) ([]string, error) {
	file, err := r.env.loadRules(project)
	if err != nil {
		if !r.env.disable {
			return nil, err
		}
		file = nil
	}
	r.warn(r.env.unreadRules(project, file))
	covered, err := cover(file, locked, core)
	if err != nil {
		return nil, err
	}
	for _, address := range covered.absent {
		if actual, ok := covered.wrongHost[address]; ok {
			say(r.stderr, "%s", wrongHostMessage(address, actual))
		}
	}
	covered.present = sortedSet(slices.Concat(covered.present, project.Guarded(addressesOf(locked))))
	switch {
	// With the kill switch, a saved plan may hold envelopes from rules that no longer load.
	case r.env.disable || r.env.trace != "":
		covered.present = sortedSet(slices.Concat(covered.present, addressesOf(locked)))
	case file == nil && recorded && !r.linked && len(locked) > 0:
		covered.present = addressesOf(locked)
		say(r.stderr, "there is no .tfshim.hcl in %s or above it, so nothing is repaired; the run is recorded for `tfshim explain`", project.OwnDir())
	}
	switch {
	case len(covered.present) > 0 || r.linked:
	case file == nil && r.env.trace == "":
		say(r.stderr, "there is no .tfshim.hcl in %s or above it, so %s runs without the shim", project.OwnDir(), core)
	case len(locked) == 0:
		say(r.stderr, "%s names no provider, so %s runs without the shim. Run `init` first; before Terraform 0.14, use `tfshim wrap --out`",
			project.LockFile(), core)
	default:
		say(r.stderr, "no provider that %s names is in %s, so %s runs without the shim", file.Path, project.LockFile(), core)
	}
	return covered.present, nil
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
	// With -detailed-exitcode, a plan with changes ends in 2.
	code, _ := errors.AsType[exitCode](outcome)
	switch {
	case code != 0 && code != 2 || call.isTargeted(r.env.variables):
		coverage = report.Part
	case call.is("plan"):
		coverage = report.Whole
	}
	for _, line := range audit.Summary(coverage) {
		say(r.stderr, "%s", printable(line))
	}
}
