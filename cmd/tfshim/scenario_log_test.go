package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// CmdSaveOutput writes the last command's stdout and then its stderr to a file.
func (s *scenario) CmdSaveOutput(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "save-output FILE")
	s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(s.ReadFile("stdout")+s.ReadFile("stderr")), 0o644))
}

// CmdExplainsLog checks that explain can read every error in a log and has a rule or advice for each,
// and that it finds the same in the log as a CI system would save it.
func (s *scenario) CmdExplainsLog(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "explains-log FILE")
	explain := func(log string) string {
		// The exit code says whether there is a rule.
		_ = s.Exec("tfshim", "explain", "--json", "--rules", os.DevNull, log)
		return s.ReadFile("stdout")
	}
	var explanation struct {
		Findings []struct{ Rules, Advice []string }
		Notes    []string
	}
	output := explain(args[0])
	if json.Unmarshal([]byte(output), &explanation) != nil || len(explanation.Findings)+len(explanation.Notes) == 0 || strings.Contains(output, "cannot be read") {
		s.Fatalf("explain does not understand %s", args[0])
	}
	for _, finding := range explanation.Findings {
		if len(finding.Rules)+len(finding.Advice) == 0 {
			s.Fatalf("a finding has neither a rule nor advice")
		}
	}
	saved := "\ufeff"
	for i, line := range strings.Split(s.ReadFile(args[0]), "\n") {
		saved += fmt.Sprintf("2030-01-01T00:00:00.%dZ %s\r\n", i*37, line)
	}
	s.Check(os.WriteFile(s.MkAbs("saved.log"), []byte(saved), 0o644))
	if explain("saved.log") != output {
		s.Fatalf("with timestamps and CRLF, explain says something else")
	}
}
