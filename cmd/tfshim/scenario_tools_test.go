package main

import (
	"strings"

	"github.com/tfshim/tfshim/internal/lab"
)

// CmdCli changes the CLI in the middle of a scenario.
func (s *scenario) CmdCli(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "cli NAME[=VERSION]")
	cli, err := lab.Pinned(args[0])
	s.Check(err)
	s.useCLI(cli, s.Setenv)
}

func (s *scenario) useCLI(cli lab.Tool, setenv func(name, value string)) {
	s.need(s.sandbox.AddTool(cli.String()))
	s.cli = cli
	registry := "registry.terraform.io"
	if cli.Name == "opentofu" {
		registry = "registry.opentofu.org"
	}
	setenv("TF", cli.Command())
	setenv("REGISTRY", registry)
}

// CmdTool puts a pinned tool on PATH.
func (s *scenario) CmdTool(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "tool NAME[=VERSION]")
	s.need(s.sandbox.AddTool(args[0]))
}

// CmdProvider offers a released provider to init.
func (s *scenario) CmdProvider(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "provider NAME[=VERSION]")
	path, err := s.sandbox.AddReleasedProvider(args[0])
	s.need(err)
	s.Setenv("UPSTREAM", path)
}

// CmdFixture builds a fixture provider and offers it to init.
func (s *scenario) CmdFixture(neg bool, args []string) {
	s.usage(!neg && len(args) == 3, "fixture NAME ADDRESS VERSION")
	binary, err := s.suite.lab.Build(lab.Fixture(args[0]))
	s.Check(err)
	path, err := s.sandbox.AddProvider(binary, args[1], args[2])
	s.Check(err)
	s.Setenv("UPSTREAM", path)
}

// CmdRebuildTfshim replaces the tfshim on PATH with one that has build tags or the race detector.
func (s *scenario) CmdRebuildTfshim(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "rebuild-tfshim -race|TAG[,TAG...]")
	tfshim := lab.Tfshim()
	tfshim.Race = args[0] == "-race"
	if !tfshim.Race {
		tfshim.Tags = strings.Split(args[0], ",")
	}
	s.Check(s.sandbox.AddProgram(tfshim))
}
