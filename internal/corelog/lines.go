package corelog

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/plaintext"
)

var (
	// decoration is a terminal's escape, as it is or as a log viewer writes it, or a mark of GitHub Actions.
	decoration = lazy(`(?:[\x1b\x{241b}]|\^\[)\[[0-9;?]*[A-Za-z]|##\[(?:error|warning)\]|\x{feff}`)
	// bareColour is a colour code whose escape character was dropped. The group keeps a value such as rate(x[1m]) whole.
	bareColour = lazy(`(\[\d+m[\]:])|\[[0-9;]+m`)
	// movedSign is a diff's sign that Atlantis or its like has moved to the first column.
	movedSign = lazy(`^([-+~!] )( +)`)
	// unitName is Terragrunt's [NAME] before a line, and not a timestamp in brackets.
	unitName = lazy(`\[([^\]]*[^\]\d:.+TZ -][^\]]*)\] [^\[]*$`)
	// logEntry starts a line of TF_LOG.
	logEntry = lazy(`\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d\S* \[(?:TRACE|DEBUG|INFO|WARN|ERROR)\]`)
)

// lazy keeps the plugin, which reads no logs, from compiling these at its start.
func lazy(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// eachLine takes UTF-8, or UTF-16 with a byte-order mark as PowerShell writes it. It cuts a line at maxLine.
func eachLine(from io.Reader, visit func(string)) error {
	lines := bufio.NewReaderSize(plaintext.NewReader(from), maxLine)
	for tail := false; ; {
		data, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if !tail {
			visitCleaned(string(data), visit)
		}
		tail = more
	}
}

func visitCleaned(text string, visit func(string)) {
	if strings.ContainsAny(text, "\x1b\u241b\ufeff^") || strings.Contains(text, "##[") {
		text = decoration().ReplaceAllString(text, "")
	}
	// Every line that core colours has this code, which ends a colour.
	if strings.Contains(text, "[0m") {
		text = bareColour().ReplaceAllString(text, "$1")
	}
	for line := range strings.SplitSeq(strings.TrimRight(text, "\r\n"), "\r") {
		visit(strings.TrimRight(line, " \t"))
	}
}

// unitOf returns the Terragrunt unit that the text before a line names, or "".
func unitOf(prefix string) string {
	if found := unitName().FindStringSubmatch(prefix); found != nil {
		return strings.Clone(found[1])
	}
	return ""
}

// isDebugging is true for the bulk of a TF_LOG file, and for the copy of the output that GitHub's wrapper prints.
func isDebugging(text string) bool {
	head := text[:min(len(text), 120)]
	return strings.Contains(head, " [TRACE] ") || strings.Contains(head, " [DEBUG] ") || strings.Contains(head, "::debug::")
}

// afterPrefix returns what follows a prefix in a line. A number in the prefix matches any number, as a timestamp needs, unless
// it ends a name such as app1. An empty line may lack the prefix's last spaces.
func afterPrefix(prefix, line string) (rest string, matched int, ok bool) {
	const digits = "0123456789"
	for length, last := len(prefix), byte(' '); prefix != ""; {
		inName := last >= 'a' && last <= 'z' || last == '_'
		switch {
		case line == "":
			return "", length, strings.TrimSpace(prefix) == ""
		case !inName && strings.IndexByte(digits, prefix[0]) >= 0 && strings.IndexByte(digits, line[0]) >= 0:
			prefix, line, last = strings.TrimLeft(prefix, digits), strings.TrimLeft(line, digits), '0'
		case prefix[0] == line[0]:
			prefix, line, last = prefix[1:], line[1:], prefix[0]
		default:
			return "", length - len(prefix), false
		}
	}
	return line, 0, true
}

// message is a line of core's -json, or of Terragrunt's JSON log.
type message struct {
	Diagnostic struct {
		Severity, Summary, Detail, Address string
		Snippet                            struct{ Code string }
	}
	Change struct {
		Resource struct{ Addr string }
		Action   string
	}
	Type string
	Msg  string
	Dir  string `json:"working-dir"`
}

// jsonLine reports whether the line is JSON output.
func (r *reader) jsonLine(text string) bool {
	start := max(strings.Index(text, `{"@`), strings.Index(text, `{"time":`))
	if start < 0 || start > 200 || strings.Contains(text[:start], "cty.") {
		return false
	}
	if !slices.ContainsFunc([]string{"Error", `"planned_change"`, `"msg"`}, func(word string) bool { return strings.Contains(text, word) }) {
		return true
	}
	var m message
	if json.Unmarshal([]byte(text[start:]), &m) != nil {
		if failure, found := failureIn(text); found {
			r.keep(Error{Summary: string(failure)})
		}
		return true
	}
	actions := map[string]contract.Action{"create": contract.Create, "update": contract.Update, "replace": contract.Replace, "delete": contract.Delete}
	switch d := m.Diagnostic; {
	case d.Severity == "error":
		// As in the plain output, the line of the configuration comes first.
		detail := strings.NewReplacer("\n\n", " ", "\n", " ").Replace(d.Snippet.Code + " " + d.Detail)
		r.keep(Error{Summary: d.Summary, Detail: strings.TrimSpace(detail), Subject: Subject{unitOf(text[:start]), d.Address}})
	case m.Type == "planned_change" && actions[m.Change.Action] != "":
		r.plan(Subject{unitOf(text[:start]), m.Change.Resource.Addr}, actions[m.Change.Action], false)
	case m.Msg != "":
		for line := range strings.Lines(m.Msg) {
			visitCleaned("["+m.Dir+"] "+line, r.line)
		}
	}
	return true
}
