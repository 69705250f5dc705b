package main

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// CmdKeeps runs a program that must succeed, and checks in core's log which types the shim left whole.
// TYPES has commas between the names, or is "all" where nothing may be trimmed.
func (s *scenario) CmdKeeps(neg bool, args []string) {
	s.usage(!neg && len(args) > 1, "keeps TYPES|all PROGRAM ARGS...")
	log := s.MkAbs("keeps.log")
	s.Check(os.WriteFile(log, nil, 0o600))
	s.Check(s.Exec("env", append([]string{"TF_LOG_PROVIDER=info", "TF_LOG_PATH=" + log}, args[1:]...)...))
	var kept []string
	lines := regexp.MustCompile(`tfshim trimmed all schemas of \S+ but \[(.*)\]`).FindAllStringSubmatch(s.ReadFile(log), -1)
	for _, line := range lines {
		kept = append(kept, strings.Fields(line[1])...)
	}
	if len(lines) == 0 {
		kept = []string{"all"}
	}
	slices.Sort(kept)
	if got := strings.Join(slices.Compact(kept), ","); got != args[0] {
		s.Fatalf("the shim kept %s", got)
	}
}

// CmdSamePlan saves a plan without the shim in bare.plan, and one with trimmed schemas in trimmed.plan.
// Without the shim, `show -json` must say the same of both. The trimmed plan's output is left for `says`.
func (s *scenario) CmdSamePlan(neg bool, args []string) {
	s.usage(!neg && len(args) > 1 && slices.Contains(args, "plan"), "same-plan TYPES|all [-chdir=DIR] plan ARGS...")
	core, types, args := s.cli.Command(), args[0], args[1:]
	saving := func(name string) []string { return append(slices.Clone(args), "-out="+s.MkAbs(name)) }
	s.Check(s.Exec(core, saving("bare.plan")...))
	s.CmdKeeps(false, append([]string{types, "tfshim", "run", "--trim", "--", core}, saving("trimmed.plan")...))
	output := s.ReadFile("stdout") + s.ReadFile("stderr")

	shown := func(name string) (plan map[string]any) {
		s.Check(s.Exec(core, slices.Concat(args[:slices.Index(args, "plan")], []string{"show", "-json", s.MkAbs(name)})...))
		s.Check(json.Unmarshal([]byte(s.ReadFile("stdout")), &plan))
		delete(plan, "timestamp")
		return plan
	}
	if diff := cmp.Diff(shown("bare.plan"), shown("trimmed.plan")); diff != "" {
		s.Fatalf("the plans differ (-bare +trimmed):\n%s", diff)
	}
	_, err := s.Stdout().Write([]byte(output))
	s.Check(err)
}

// CmdSameState runs a command without the shim, puts terraform.tfstate back, and runs the command with trimmed schemas.
// Both must leave the same state.
func (s *scenario) CmdSameState(neg bool, args []string) {
	s.usage(!neg && len(args) > 1, "same-state TYPES ARGS...")
	const file = "terraform.tfstate"
	core, before := s.cli.Command(), s.ReadFile(file)
	left := func() (state map[string]any) {
		s.Check(json.Unmarshal([]byte(s.ReadFile(file)), &state))
		// The serial counts the writes, of which there are more when changes end at different moments.
		delete(state, "serial")
		return state
	}
	s.Check(s.Exec(core, args[1:]...))
	bare := left()
	s.Check(os.WriteFile(s.MkAbs(file), []byte(before), 0o600))
	s.CmdKeeps(false, append([]string{args[0], "tfshim", "run", "--trim", "--", core}, args[1:]...))
	if diff := cmp.Diff(bare, left()); diff != "" {
		s.Fatalf("the states differ (-bare +trimmed):\n%s", diff)
	}
}

func trimsAll() bool { return os.Getenv("TFSHIM_TEST_TRIM") != "" }

// withTrimmingCompared puts same-plan-untrimmed before the first and the last step that plans through the shim.
// The last one starts from a state that trimmed runs have written.
func withTrimmingCompared(script string) string {
	const prefix = "exec tfshim run -- terraform "
	lines := strings.Split(script, "\n")
	var steps []int
	for i, line := range lines {
		// A comparison saves its plans, which a wrap refuses once the rules have changed.
		if strings.HasPrefix(line, "exec tfshim wrap") {
			break
		}
		if _, plans := planArguments(line, prefix); plans {
			steps = append(steps, i)
		}
	}
	for n, i := range steps {
		if args, _ := planArguments(lines[i], prefix); n == 0 || n == len(steps)-1 {
			lines[i] = "same-plan-untrimmed" + args + "\n" + lines[i]
		}
	}
	return strings.Join(lines, "\n")
}

// CmdSamePlanUntrimmed plans through the shim with every schema, and with trimmed schemas. `show -json` must say the
// same of both plans, and so of the states that they start from.
func (s *scenario) CmdSamePlanUntrimmed(neg bool, args []string) {
	s.usage(!neg, "same-plan-untrimmed ARGS...")
	shim := []string{"tfshim", "run", "--"}
	planned := func(trim string) map[string]any {
		plan, _ := s.planAside(append([]string{"TFSHIM_TRIM=" + trim}, shim...), shim, args)
		return plan
	}
	whole := planned("")
	// Some providers plan a random value, and then no two plans agree.
	if diff := cmp.Diff(whole, planned("1")); diff != "" && cmp.Equal(whole, planned("")) {
		s.Fatalf("the plans differ (-whole +trimmed):\n%s", diff)
	} else if diff != "" {
		s.Logf("not compared: two plans with every schema differ too")
	}
}
