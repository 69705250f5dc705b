package corelog

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
)

const (
	errorMark = "Error: "
	// maxOtherError is how much is kept of an error whose end cannot be recognised.
	maxOtherError = 16 << 10
)

var (
	planHeader   = lazy(`^(.*?)  # (` + addressSyntax + `) (will be created|will be updated in-place|will be destroyed|(?:is tainted, so )?(?:must|will) be replaced)`)
	progressLine = lazy(`(` + addressSyntax + `)(?: \(deposed object \w+\))?: (Creating|Modifying|Destroying|Refreshing state|Reading|Still \w+|\w+ complete after )`)
	// attributeLine is a top-level attribute or block in a diff.
	attributeLine = lazy(`^      [-+~! ] ([\w-]+)`)
	subjectLine   = lazy(`^\s*with (` + addressSyntax + `),$`)
	// sourceLine is how Terraform 0.14 and earlier name the resource.
	sourceLine = lazy(`^\s*on .* in resource "([\w-]+)" "([^"]+)":$`)
)

// passage is an error or a resource's diff that is being read. All its lines start with the prefix of its first,
// so the box around an error needs no handling of its own.
type passage struct {
	prefix string
	// planned is nil for an error.
	planned   *Planned
	attribute string
	removes   bool

	Error
	text strings.Builder
	// end is the last few characters of the text, without spaces.
	end string
}

// isDelimited reports whether the passage's end can be recognised.
func (p *passage) isDelimited() bool {
	_, ours := failureIn(p.Summary)
	return p.planned != nil || ours
}

func startsPassage(rest string) bool {
	return strings.HasPrefix(rest, errorMark) || strings.HasPrefix(rest, "Warning: ") || strings.HasPrefix(rest, "  # ") && planHeader().MatchString(rest)
}

// passageOf returns the passage with the longest prefix that the line has. While just one error is open, a line with
// nothing of its prefix also belongs to that error: a log viewer has wrapped a longer line.
func (r *reader) passageOf(line string) (found *passage, text string) {
	for _, p := range r.open {
		rest, matched, ok := afterPrefix(p.prefix, line)
		if !ok && matched == 0 && len(r.open) == 1 && p.planned == nil && p.isDelimited() {
			rest, ok = line, true
		}
		if ok && (found == nil || len(p.prefix) > len(found.prefix)) {
			found, text = p, rest
		}
	}
	return found, text
}

// begin reports whether the line starts an error, a warning or a diff. That ends the open passage with the same prefix.
func (r *reader) begin(line string) bool {
	var p *passage
	before, summary, isError := strings.Cut(line, errorMark)
	switch {
	case isError && !logEntry().MatchString(before):
		p = &passage{prefix: before, Error: Error{Summary: strings.TrimPrefix(summary, errorMark), Subject: Subject{Unit: unitOf(before)}}}
	case strings.Contains(line, "Warning: "):
		before, _, _ = strings.Cut(line, "Warning: ")
	case strings.Contains(line, "  # ") && planHeader().MatchString(line):
		header := planHeader().FindStringSubmatch(line)
		actions := map[string]contract.Action{"will be created": contract.Create, "will be updated in-place": contract.Update, "will be destroyed": contract.Delete}
		before = header[1]
		p = &passage{prefix: before, Error: Error{Subject: Subject{unitOf(before), header[2]}}}
		p.planned = r.plan(p.Subject, cmp.Or(actions[header[3]], contract.Replace), true)
	default:
		return false
	}
	for _, other := range slices.Clone(r.open) {
		if _, _, same := afterPrefix(other.prefix, before); same || len(r.open) == maxOpen {
			r.close(other)
		}
	}
	if p != nil {
		r.open = append(r.open, p)
	}
	return true
}

// progress learns the action of a change whose plan is not in the log.
func (r *reader) progress(line string) {
	if !strings.Contains(line, "ing...") {
		return
	}
	at := progressLine().FindStringSubmatchIndex(line)
	if at == nil {
		return
	}
	subject := Subject{unitOf(line[:at[0]]), line[at[2]:at[3]]}
	action := map[string]contract.Action{"Creating": contract.Create, "Modifying": contract.Update, "Destroying": contract.Delete}[line[at[4]:at[5]]]
	switch known := r.Planned[subject]; {
	case action == "":
	case known == nil, action == contract.Update && (known.Action != action || !known.announced):
		r.plan(subject, action, false).announced = false
	case known.Action != action:
		known.Action = contract.Replace
	default:
		known.announced = false
	}
}

// add takes a line, and its text after the passage's prefix.
func (r *reader) add(p *passage, line, text string) {
	switch at := progressLine().FindStringIndex(text[:min(len(text), 300)]); {
	case at != nil && at[0] == 0 || logEntry().MatchString(text[:min(len(text), 50)]):
		// Another stream has written in between.
		r.progress(line)
	case p.planned != nil:
		p.planned.Shown = p.addDiff(text)
		if p.planned.Shown {
			r.close(p)
		}
	case p.addDetail(text):
		r.close(p)
	}
}

// addDiff reports whether the line is the diff's last.
func (p *passage) addDiff(text string) bool {
	text = movedSign().ReplaceAllString(text, "$2$1")
	if found := attributeLine().FindStringSubmatch(text); found != nil {
		p.attribute = strings.Clone(found[1])
	}
	// Core indents every line of an update, so a line with no indent has been changed in a way that we do not know.
	unreadable := text != "" && !strings.HasPrefix(text, "  ")
	p.removes = p.removes || unreadable || strings.HasPrefix(strings.TrimSpace(text), "- ") || strings.HasSuffix(text, "-> null")
	if strings.Contains(text, "(known after apply)") && !slices.Contains(p.planned.UnknownIn, p.attribute) {
		p.planned.UnknownIn = append(p.planned.UnknownIn, p.attribute)
	}
	return text == "    }"
}

// addDetail reports whether the line is the error's last.
func (p *passage) addDetail(text string) bool {
	if found := subjectLine().FindStringSubmatch(text); found != nil && p.Address == "" {
		p.Address = found[1]
	}
	if found := sourceLine().FindStringSubmatch(text); found != nil && p.Address == "" {
		p.Address = found[1] + "." + found[2]
	}
	if text != "" {
		p.text.WriteString(strings.TrimSpace(text) + " ")
	}
	p.end += squeezed(text)
	p.end = p.end[max(0, len(p.end)-100):]
	_, ours := failureIn(p.Summary + " " + p.text.String()[:min(p.text.Len(), 60)])
	return ours && isWhole(p.end) || p.text.Len() > maxError || !ours && p.text.Len() > maxOtherError
}

func (r *reader) close(p *passage) {
	r.open = slices.DeleteFunc(r.open, func(other *passage) bool { return other == p })
	if p.planned == nil {
		p.Detail = strings.TrimSpace(p.text.String())
		r.keep(p.Error)
	} else if known := r.Planned[p.Subject]; known != nil && p.planned.Action == contract.Update && (p.removes || !p.planned.Shown) {
		known.MayRemove = true
	}
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), "") }
