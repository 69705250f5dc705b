package main

import (
	"os"
	"strings"
)

// CmdSaveAsWindows copies a file, adding a byte-order mark and CRLF line endings.
func (s *scenario) CmdSaveAsWindows(neg bool, args []string) {
	s.usage(!neg && len(args) == 2, "save-as-windows FROM TO")
	text := "\uFEFF" + strings.ReplaceAll(s.ReadFile(args[0]), "\n", "\r\n")
	s.Check(os.WriteFile(s.MkAbs(args[1]), []byte(text), 0o644))
}
