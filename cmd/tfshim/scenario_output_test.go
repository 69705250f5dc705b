package main

import "strings"

// CmdSays checks that the last command's output holds every text, or with ! none of them.
func (s *scenario) CmdSays(neg bool, args []string) {
	s.usage(len(args) > 0, "[!] says TEXT...")
	for _, text := range args {
		switch found := s.said(text); {
		case found && neg:
			s.Fatalf("the output has %q", text)
		case !found && !neg:
			s.Fatalf("the output lacks %q", text)
		}
	}
}

// said looks for text in the last command's stdout and stderr.
func (s *scenario) said(text string) bool {
	return strings.Contains(unwrapped(s.ReadFile("stdout")+"\n"+s.ReadFile("stderr")), unwrapped(text))
}

// unwrapped undoes Terraform's line wrapping and alignment, and drops the bar beside its diagnostics.
func unwrapped(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "│", " ")), " ")
}

// CmdCrashes checks that the CLI panics. In Terraform 0.12 the panic races the end of the command, and now and then loses.
func (s *scenario) CmdCrashes(neg bool, args []string) {
	s.usage(!neg && len(args) > 0, "crashes ARGS...")
	for range 5 {
		if s.Exec(s.cli.Command(), args...) != nil && s.said("TERRAFORM CRASH") {
			return
		}
	}
	s.Fatalf("the CLI did not crash")
}
