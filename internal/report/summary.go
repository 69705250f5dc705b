package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

const namesShown = 6

type outcome struct {
	rule, verb  string
	repairs     int
	types, kept map[string]bool
}

// Summarize reads a tally and returns a line for each rule that fired, then one for each that had matching
// resources and never fired. A tally that was cut off gives what came before the cut.
func Summarize(tally io.Reader) []string {
	var outcomes []*outcome
	byRule := map[[2]string]*outcome{}
	for lines := json.NewDecoder(tally); ; {
		var line Repair
		if lines.Decode(&line) != nil {
			break
		}
		key := [2]string{line.Rule, line.Verb}
		if byRule[key] == nil {
			byRule[key] = &outcome{rule: line.Rule, verb: line.Verb, types: map[string]bool{}, kept: map[string]bool{}}
			outcomes = append(outcomes, byRule[key])
		}
		byRule[key].add(line)
	}
	slices.SortFunc(outcomes, func(a, b *outcome) int { return inFileOrder(a.rule, b.rule) })

	var fired, idle []string
	for _, o := range outcomes {
		if o.repairs == 0 {
			idle = append(idle, fmt.Sprintf("%s (%s) had matching resources and never fired", o.verb, o.rule))
			continue
		}
		times := "once"
		if o.repairs > 1 {
			times = fmt.Sprintf("%d times", o.repairs)
		}
		fired = append(fired, fmt.Sprintf("%s (%s) fired %s on %s", o.verb, o.rule, times, some(o.types)))
		if len(o.kept) > 0 {
			fired = append(fired, "  not in the configuration, and left on the server: "+some(o.kept))
		}
	}
	return append(fired, idle...)
}

// inFileOrder compares two FILE:LINE. In one file, the shorter has the lower line.
func inFileOrder(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(strings.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), len(a)-len(b), strings.Compare(a, b))
}

func (o *outcome) add(line Repair) {
	if line.RPC == "" {
		return
	}
	o.repairs++
	o.types[line.Type] = true
	for _, path := range line.Kept {
		o.kept[path] = true
	}
}

func some(set map[string]bool) string {
	names := slices.Sorted(maps.Keys(set))
	if len(names) <= namesShown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:namesShown], ", "), len(names)-namesShown)
}
