package main

// CmdBreaks marks the step where a provider's bug shows: the CLI, run with ARGS and no shim, must fail and say TEXT.
// State and servers stay as the failure leaves them.
func (s *scenario) CmdBreaks(neg bool, args []string) {
	s.usage(!neg && len(args) > 1, "breaks TEXT ARGS...")
	if s.Exec(s.cli.Command(), args[1:]...) == nil {
		s.Fatalf("%s passed without the shim", s.cli.Command())
	}
	s.CmdSays(false, args[:1])
}
