package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Some tests put a comparison of two plans before a scenario's own steps.

// planArguments returns the arguments with which to plan what a line plans or applies. It returns false for a line
// that does not start with prefix, or that makes no plan of its own.
func planArguments(line, prefix string) (string, bool) {
	var (
		planning = regexp.MustCompile(`^` + prefix + `(?:plan|apply)\b(.*)`)
		noPlan   = regexp.MustCompile(`apply \S*plan$|-json|-generate-config-out|-help|&`)
		forApply = regexp.MustCompile(` -(auto-approve|detailed-exitcode|out[= ]\S+)`)
	)
	step := planning.FindStringSubmatch(line)
	if step == nil || noPlan.MatchString(line) {
		return "", false
	}
	return forApply.ReplaceAllString(step[1], ""), true
}

// planAside returns a plan as `show -json` has it, and the plan's output. planner and shower are the variables and the
// program that stand before the CLI. It leaves no recording or log behind, and a fixture's server as it was.
func (s *scenario) planAside(planner, shower, args []string) (plan map[string]any, output string) {
	dir, err := os.MkdirTemp(s.Getenv("TMPDIR"), "aside")
	s.Check(err)
	defer func() { _ = os.RemoveAll(dir) }()
	if server, copied := s.MkAbs("server"), filepath.Join(dir, "server"); os.CopyFS(copied, os.DirFS(server)) == nil {
		defer func() {
			s.Check(os.RemoveAll(server))
			s.Check(os.CopyFS(server, os.DirFS(copied)))
		}()
	}

	unseen, saved := []string{"TFSHIM_RECORD=off", "TFSHIM_TRACE=", "TFSHIM_REPORT=", "TF_LOG=", "TF_LOG_PATH="}, filepath.Join(dir, "plan")
	s.Check(s.Exec("env", slices.Concat(unseen, planner, []string{s.cli.Command(), "plan", "-out=" + saved}, args)...))
	output = strings.Join(strings.Fields(s.ReadFile("stdout")+s.ReadFile("stderr")), " ")
	show := []string{s.cli.Command(), "show", "-json"}
	for i, arg := range args {
		// OpenTofu may need a variable to decrypt the plan.
		if arg == "-var" && s.cli.Name == "opentofu" {
			show = append(show, args[i:i+2]...)
		}
	}
	s.Check(s.Exec("env", slices.Concat(unseen, shower, show, []string{saved})...))
	s.Check(json.Unmarshal([]byte(s.ReadFile("stdout")), &plan))
	// Core lists the relevant attributes in no fixed order.
	delete(plan, "timestamp")
	delete(plan, "relevant_attributes")
	return plan, output
}
