package main

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfshim/tfshim/internal/lab"
)

var everyScenario = flag.Bool("every-scenario", false, "check auto on the healthy steps of all scenarios, not only of those with a breaks step")

// What auto alone makes of a hard error.
const (
	settles     = "settles"
	lags        = "lags"
	leavesADiff = "leaves-a-diff"
	stillFails  = "fails"
)

// autoShortfalls holds the scenarios that do not end in an empty plan with auto alone, and why.
func autoShortfalls() map[string]shortfall {
	var (
		stale     = shortfall{lags, "what uses the accepted value takes a second apply"}
		foreign   = shortfall{leavesADiff, "the server's value is not computed, and only the user can say whose it is"}
		respelled = shortfall{stillFails, "a configured value comes back in another spelling, which looks like a lost write"}
		secret    = shortfall{stillFails, "a configured secret never comes back, which looks like a lost write"}
		ownError  = shortfall{stillFails, "the error is the provider's own"}
		typed     = shortfall{stillFails, "the error is in an expression, and align changes healthy plans"}
		lost      = shortfall{stillFails, "the provider reports the new resource as gone"}
	)
	return map[string]shortfall{
		"computed-change": stale, "computed-inputs": stale, "helm-chart-bump": stale,
		"ignore-no-resend": foreign, "ignore-values": foreign,
		"equivalent-address": respelled, "equivalent-kinds": respelled, "equivalent-whole": respelled,
		"combined-recovery": secret, "combined-replacement": secret, "kubernetes-manifest": secret, "unreturned": secret,
		"alpha-custom-resources": ownError, "on-plan-error": ownError,
		"postpone": ownError, "postpone-cluster": ownError, "postpone-crd": ownError, "postpone-unknown-input": ownError,
		"align": typed, "google-conditional": typed,
		"read-again": lost, "read-again-sdk": lost,
		"alpha-dry-run":      {stillFails, "each plan makes up values with no unknown input, and the write sends them"},
		"computed-block":     {stillFails, "core accepts SDKv2's stale value, and the error is in another resource that uses it"},
		"empty-blocks":       {stillFails, "the server drops an empty block that the user wrote"},
		"google-block-count": {stillFails, "the re-plan keeps a block that the first plan removes, and either may be right"},
		"ignore-items":       {stillFails, "the server adds items to a configured list"},
		"replace":            {stillFails, "the action changes to a replacement that nobody reviewed"},
	}
}

type shortfall struct{ ending, reason string }

// TestAutoScore takes each scenario that shows a hard error up to that step, and makes the step with auto and no rules.
// The scenario's own rules serve only the steps that prepare the bug.
func TestAutoScore(t *testing.T) {
	if testing.Short() {
		t.Skip("the score runs real CLIs and providers")
	}
	suite, unseen, score := newSuite(t), autoShortfalls(), map[string]int{}
	failing := regexp.MustCompile(`(?m)^breaks (?:'[^']*'|\S+) (.*)\n`)
	for _, file := range suite.files(t) {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		archive, err := txtar.ParseFile(file)
		lab.Check(t, err)
		step := failing.FindStringSubmatch(string(archive.Comment))
		if step == nil || strings.Contains(step[1], "-detailed-exitcode") {
			continue
		}
		want := settles
		if short, listed := unseen[name]; listed {
			want = short.ending
			t.Logf("%s %s: %s", name, want, short.reason)
		}
		delete(unseen, name)
		score[want]++

		before, after, _ := strings.Cut(string(archive.Comment), step[0])
		before = strings.ReplaceAll(before, "exec tfshim run -- ", "exec tfshim run --rules setup.hcl -- ")
		// Where the CLI has no dev_overrides, the scenario's way of wrapping the provider comes forward.
		if strings.Contains(before, "# clis: terraform=0.1") {
			before += regexp.MustCompile(`(?m)^exec tfshim wrap(?s:.*?)^exec terraform init.*\n`).FindString(after)
		}
		// A saved plan is made again, under auto.
		saving := regexp.MustCompile(`(?m)^exec terraform (plan .*-out=plan.*)\n`).FindAllStringSubmatch(before, -1)
		arguments := step[1]
		if strings.HasSuffix(arguments, "apply plan") {
			arguments = strings.Replace(saving[len(saving)-1][1], " -out=plan", "", 1)
		}
		arguments = regexp.MustCompile(`^(plan|apply)| -auto-approve`).ReplaceAllString(arguments, "")
		archive.Comment = []byte(before + "with-auto " + want + arguments + "\n")
		suite.runWithoutRules(t, name, archive)
	}
	for name := range unseen {
		t.Errorf("%s is listed as a shortfall, and is no scenario with a hard error", name)
	}
	t.Logf("with auto alone: %v", score)
}

func (s *suite) runWithoutRules(t *testing.T, name string, archive *txtar.Archive) {
	for i := range archive.Files {
		if archive.Files[i].Name == ".tfshim.hcl" {
			archive.Files[i].Name = "setup.hcl"
		}
	}
	s.runUnderFirstCLI(t, name, archive)
}

func (s *suite) runUnderFirstCLI(t *testing.T, name string, archive *txtar.Archive) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		cli, err := lab.Pinned(declaredCLIs(string(archive.Comment), os.Getenv("TFSHIM_TEST_CLI"))[0])
		lab.Check(t, err)
		s.run(t, archive, cli)
	})
}

// CmdWithAuto applies with auto, and checks how that ends. What uses an accepted value may take a second apply.
func (s *scenario) CmdWithAuto(neg bool, args []string) {
	s.usage(!neg && len(args) > 0, "with-auto settles|lags|leaves-a-diff|fails ARGS...")
	again := slices.DeleteFunc(slices.Clone(args[1:]), func(argument string) bool { return strings.HasPrefix(argument, "-replace=") })
	passes := func(command []string, args []string) bool {
		return s.Exec("tfshim", slices.Concat([]string{"run", "--auto", "--", s.cli.Command()}, command, args)...) == nil
	}
	apply, plan := []string{"apply", "-auto-approve"}, []string{"plan", "-detailed-exitcode"}
	got := stillFails
	switch {
	case !passes(apply, args[1:]):
	case passes(plan, again):
		got = settles
	case passes(apply, again) && passes(plan, again):
		got = lags
	default:
		got = leavesADiff
	}
	if got != args[0] {
		s.Fatalf("with auto alone it %s", got)
	}
}

// unhealthySteps pass with the bare provider, but its Read brings the server's spelling of nothing into state,
// or it crashes on a sample, of which auto warns.
func unhealthySteps() map[string]string {
	return map[string]string{
		"auto-sample-crash":    "exec terraform plan",
		"combined-replacement": "exec terraform apply -auto-approve -refresh-only",
		"kubernetes-manifest":  "exec terraform plan",
	}
}

// TestAutoLeavesHealthyPlans puts same-plan-with-auto before each plan or apply that passes with the bare provider.
func TestAutoLeavesHealthyPlans(t *testing.T) {
	if testing.Short() {
		t.Skip("the comparison runs real CLIs and providers")
	}
	suite, steps := newSuite(t), 0
	for _, file := range suite.files(t) {
		archive, err := txtar.ParseFile(file)
		lab.Check(t, err)
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		script, count := withHealthyStepsCompared(string(archive.Comment), unhealthySteps()[name])
		if count > 0 && (*everyScenario || strings.Contains(string(archive.Comment), "\nbreaks ")) {
			archive.Comment, steps = []byte(script), steps+count
			suite.runUnderFirstCLI(t, name, archive)
		}
	}
	if t.Logf("%d healthy steps", steps); steps == 0 {
		t.Error("no scenario has a healthy step")
	}
}

// withHealthyStepsCompared ends a script with its last comparison. Once the shim is in the path of a plain command, none is bare.
func withHealthyStepsCompared(script, unhealthy string) (string, int) {
	inPath := regexp.MustCompile(`tfshim (wrap|install|require)|^symlink .*tfshim|^cli |clis: terraform=0\.1[23]`)
	lines := strings.Split(script, "\n")
	var out []string
	end, count := 0, 0
	for i, line := range lines {
		if inPath.MatchString(line) {
			break
		}
		// A plan that passes is not healthy if its apply is the step that breaks.
		breaksNext := strings.Contains(line, "-out=") && slices.ContainsFunc(lines[i+1:min(i+4, len(lines))], func(next string) bool {
			return strings.HasPrefix(next, "breaks ") || strings.HasPrefix(next, "! exec terraform apply")
		})
		isHealthy := !breaksNext && line != unhealthy
		if args, plans := planArguments(line, "exec terraform "); plans && isHealthy {
			out = append(out, "same-plan-with-auto"+args)
			end, count = len(out), count+1
		}
		out = append(out, line)
	}
	return strings.Join(out[:end], "\n") + "\n", count
}

// CmdSamePlanWithAuto plans with no shim, and with auto and no rules. `show -json` must say the same of both plans, and
// tfshim must give no warning.
func (s *scenario) CmdSamePlanWithAuto(neg bool, args []string) {
	s.usage(!neg, "same-plan-with-auto ARGS...")
	noRules := filepath.Join(s.Getenv("TMPDIR"), "none.hcl")
	s.Check(os.WriteFile(noRules, nil, 0o600))

	bare, _ := s.planAside(nil, nil, args)
	withAuto, output := s.planAside([]string{"tfshim", "run", "--auto", "--rules", noRules, "--"}, nil, args)
	if strings.Contains(output, "Warning: tfshim") || strings.Contains(output, "(auto") {
		s.Fatalf("auto spoke of a healthy plan")
	}
	if diff := cmp.Diff(bare, withAuto); diff != "" {
		s.Fatalf("the plans differ (-bare +auto):\n%s", diff)
	}
}
