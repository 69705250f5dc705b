package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/escape"
	"github.com/tfshim/tfshim/internal/explain"
)

// What a finding lists. The resources have the rest.
const (
	maxLinks       = 8
	maxDifferences = 20
)

type finding struct {
	explain.Finding
	State          state
	Badge, Verdict string
	Listed         []diagnose.Line
	Links          []link
	MoreListed     int
	MoreLinks      int
}

// link leads to a call's resource or, if it has none, to the call.
type link struct{ View, Call string }

func stateOf(f explain.Finding) state {
	if f.Status == explain.Repaired {
		return repaired
	}
	return failed
}

func headline(findings []explain.Finding) string {
	left := len(slices.DeleteFunc(slices.Clone(findings), func(f explain.Finding) bool { return stateOf(f) == repaired }))
	switch {
	case len(findings) == 0:
		return "No failure"
	case left == 1 && findings[len(findings)-1].IsGap():
		return findings[len(findings)-1].Error
	case left == 0:
		return failures(len(findings)) + ", repaired by today's rules"
	case left < len(findings):
		return fmt.Sprintf("%s, and %d that today's rules repair", failures(left), len(findings)-left)
	default:
		return failures(left)
	}
}

func failures(n int) string {
	if n == 1 {
		return "1 failure"
	}
	return fmt.Sprintf("%d failures", n)
}

// addFindings puts first what needs the most of the reader.
func (p *Page) addFindings(findings []explain.Finding) {
	views := map[string]string{}
	for _, r := range p.Lists.Resources {
		for _, id := range r.Calls {
			views[id] = "resources"
		}
	}
	for _, f := range findings {
		shown := finding{Finding: f, Listed: f.Differences[:min(len(f.Differences), maxDifferences)]}
		shown.State, shown.Badge, shown.Verdict = verdictOn(f)
		for _, id := range f.Calls[:min(len(f.Calls), maxLinks)] {
			shown.Links = append(shown.Links, link{cmp.Or(views[id], "timeline"), id})
		}
		shown.MoreListed, shown.MoreLinks = len(f.Differences)-len(shown.Listed), len(f.Calls)-len(shown.Links)
		p.Findings = append(p.Findings, shown)
	}
	order := []explain.Status{explain.Fails, explain.Unproven, explain.Proven, explain.Repaired}
	slices.SortStableFunc(p.Findings, func(a, b finding) int { return slices.Index(order, a.Status) - slices.Index(order, b.Status) })
}

func verdictOn(f explain.Finding) (s state, badge, verdict string) {
	switch {
	case f.Status == explain.Repaired:
		return repaired, "repaired", "Today's rules repair this."
	case f.Status == explain.Proven:
		return doubtful, "rule proven", "With it, a replay of the trace passes."
	case f.Status == explain.Unproven:
		return doubtful, "rule unproven", "To prove it, the trace lacks " + f.Lacks + "."
	case len(f.Rules) > 0:
		return failed, "no whole repair", "That repairs only a part of it."
	default:
		return failed, "no safe rule", ""
	}
}

type span struct {
	Text   string
	IsCode bool
}

// spansOf takes what explain's advice has between backticks for code.
func spansOf(text string) []span {
	text = escape.Lines(text)
	if strings.Count(text, "`")%2 != 0 {
		return []span{{Text: text}}
	}
	var spans []span
	for i, part := range strings.Split(text, "`") {
		spans = append(spans, span{part, i%2 != 0})
	}
	return spans
}
