package main

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// filesUnder lists a file, or those in a folder. There must be some.
func (s *scenario) filesUnder(name string) []string {
	var files []string
	s.Check(filepath.WalkDir(s.MkAbs(name), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	if len(files) == 0 {
		s.Fatalf("%s holds no file", name)
	}
	return files
}

// CmdHolds checks that the files under PATH hold every text, or with ! none: as it is, in hex, or in base64 at any offset.
func (s *scenario) CmdHolds(neg bool, args []string) {
	s.usage(len(args) > 1, "[!] holds PATH TEXT...")
	var all strings.Builder
	for _, file := range s.filesUnder(args[0]) {
		all.WriteString(s.ReadFile(file))
	}
	for _, text := range args[1:] {
		spellings := []string{text, hex.EncodeToString([]byte(text))}
		for offset := 0; offset < 3 && len(text) >= 8; offset++ {
			spellings = append(spellings, base64.StdEncoding.EncodeToString([]byte(text[offset:offset+(len(text)-offset)/3*3])))
		}
		if found := slices.ContainsFunc(spellings, func(spelling string) bool { return strings.Contains(all.String(), spelling) }); found == neg {
			s.Fatalf("that %s holds %q is %t", args[0], text, found)
		}
	}
}

// CmdPrivate checks that only their owner can read the files under PATH.
func (s *scenario) CmdPrivate(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "private PATH")
	for _, file := range s.filesUnder(args[0]) {
		info, err := os.Stat(file)
		if s.Check(err); info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			s.Fatalf("%s has the mode %v", file, info.Mode())
		}
	}
}

// CmdIsJSON checks that the last command printed one JSON document.
func (s *scenario) CmdIsJSON(neg bool, args []string) {
	s.usage(!neg && len(args) == 0, "is-json")
	if !json.Valid([]byte(s.ReadFile("stdout"))) {
		s.Fatalf("the output is not one JSON document")
	}
}

// CmdFindCall sets $CALL to the last call in the folder trace with this RPC and type.
func (s *scenario) CmdFindCall(neg bool, args []string) {
	s.usage(!neg && len(args) == 2, "find-call RPC TYPE")
	s.Check(s.Exec("tfshim", "trace", "show", "trace", "--json", "--rpc", args[0], "--type", args[1]))
	var timeline struct {
		Processes []struct{ Calls []struct{ ID string } }
	}
	if s.Check(json.Unmarshal([]byte(s.ReadFile("stdout")), &timeline)); len(timeline.Processes) == 0 {
		s.Fatalf("the trace has no such call")
	}
	calls := timeline.Processes[len(timeline.Processes)-1].Calls
	s.Setenv("CALL", calls[len(calls)-1].ID)
}

// CmdPasteAdvice writes the provider block in the last command's output to a file.
func (s *scenario) CmdPasteAdvice(neg bool, args []string) {
	s.usage(!neg && len(args) == 1, "paste-advice FILE")
	block := regexp.MustCompile(`(?ms)^  provider "\S+" \{$.*?^  \}$`).FindString(s.ReadFile("stdout") + s.ReadFile("stderr"))
	if block == "" {
		s.Fatalf("the output has no rule")
	}
	s.Check(os.WriteFile(s.MkAbs(args[0]), []byte(block+"\n"), 0o644))
}
