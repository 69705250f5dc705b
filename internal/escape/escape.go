// Package escape keeps others' text from being taken for anything but text, on a terminal, in a page, in Markdown or in a command.
package escape

import (
	"strconv"
	"strings"
	"unicode"
)

// Printable writes each character that is invisible, or that moves others, as a Go escape.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}

// Lines is Printable for each line of a text.
func Lines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// Code returns a Markdown code span. Unlike a backslash, it also keeps GitHub from making a link or a mention of the text.
func Code(text string) string {
	text = Printable(text)
	longest, run := 0, 0
	for _, r := range text {
		run++
		if r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	// A reader takes one space off each end.
	if text == "" || strings.Trim(text, "` ") != text {
		text = " " + text + " "
	}
	fence := strings.Repeat("`", longest+1)
	return fence + text + fence
}

// Cell is Code inside a table. Readers disagree on a bar after a backslash, so a bar becomes a Go escape.
func Cell(text string) string { return Code(strings.ReplaceAll(text, "|", `\x7c`)) }

// ShellWord quotes text as one word for a POSIX shell, or for TF_CLI_ARGS, which core splits in the same way.
func ShellWord(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
