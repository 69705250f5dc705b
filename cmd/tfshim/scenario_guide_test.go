package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/lab/manual"
)

// shownWorkDir is how the manual writes the folder in which its reader works.
const shownWorkDir = "/src/infra"

// CmdGuide does what one section of the manual says: it saves the section's files and types its commands, in order.
func (s *scenario) CmdGuide(neg bool, args []string) {
	s.usage(!neg && len(args) == 2, "guide PAGE HEADING")
	done := 0
	for _, block := range s.section(args[0], args[1]).Blocks {
		if name, appends := block.File(); name != "" {
			text := block.Text
			if appends {
				text = s.ReadFile(name) + text
			}
			s.Check(os.WriteFile(s.MkAbs(name), []byte(text), 0o644))
			done++
		}
		for _, step := range block.Steps() {
			s.follow(step)
			done++
		}
	}
	if done == 0 {
		s.Fatalf("the section has no file and no command")
	}
}

func (s *scenario) section(page, heading string) manual.Section {
	sections, err := manual.Read(filepath.Join(s.suite.lab.Root, page))
	s.Check(err)
	i := slices.IndexFunc(sections, func(section manual.Section) bool { return section.Heading == heading })
	if i < 0 {
		s.Fatalf("%s has no heading %q", page, heading)
	}
	return sections[i]
}

// follow runs a step and looks for its quoted output, in which "..." stands for any text.
func (s *scenario) follow(step manual.Step) {
	s.Logf("$ %s", step.Command)
	// Each command has a shell of its own, so the scenario keeps what a command exports.
	if assignment, exports := strings.CutPrefix(step.Command, "export "); exports {
		name, _, _ := strings.Cut(assignment, "=")
		s.Check(s.Exec("sh", "-ec", step.Command+"\nprintf %s \"$"+name+"\""))
		s.Setenv(name, s.ReadFile("stdout"))
		return
	}
	switch err := s.Exec("sh", "-c", "exec 2>&1\n"+step.Command); {
	case err == nil && step.Fails():
		s.Fatalf("the command passed, and the page says that it fails")
	case err != nil && !step.Fails():
		s.Fatalf("the command failed: %v", err)
	}
	rest := unwrapped(strings.ReplaceAll(s.ReadFile("stdout"), s.Getenv("WORK"), shownWorkDir))
	for quoted := range strings.SplitSeq(step.Output, "...") {
		var found bool
		if _, rest, found = strings.Cut(rest, unwrapped(quoted)); !found {
			s.Fatalf("the output lacks this, or has it in another order:\n%s", quoted)
		}
	}
}
