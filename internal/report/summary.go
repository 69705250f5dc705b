package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/rules"
)

const namesShown = 6

// Coverage is how much of the root module a command is known to have shown to the providers.
type Coverage int

const (
	// Unknown leaves it to the providers' processes, which tell a plan from an apply.
	Unknown Coverage = iota
	// Whole is a plan that went to its end.
	Whole
	// Part is a command that failed, or was limited to some resources.
	Part
)

// Summary returns the lines that end a run. With no change to a resource that has rules, that is one line at most.
func (a *Audit) Summary(coverage Coverage) []string {
	groups := a.byVerdict(coverage)
	if len(groups[Fired])+len(groups[Idle])+len(groups[NotExercised])+len(groups[MatchesNothing]) == 0 {
		return nil
	}
	var lines []string
	if a.changes {
		for _, finding := range groups[Fired] {
			lines = append(lines, firedLine(finding))
			if kept := keptBy(finding); kept != "" {
				lines = append(lines, "  "+kept)
			}
		}
	} else if len(groups[Fired]) > 0 {
		lines = append(lines, "fired: "+Some(names(groups[Fired])))
		if kept := keptBy(groups[Fired]...); kept != "" {
			lines = append(lines, kept)
		}
	}
	if len(groups[Idle]) > 0 {
		lines = append(lines, "idle, since the provider did right: "+strings.Join(names(groups[Idle]), ", "))
	}
	if len(groups[NotExercised]) > 0 {
		lines = append(lines, "not exercised: "+Some(names(groups[NotExercised])))
	}
	if len(groups[MatchesNothing]) > 0 {
		lines = append(lines, "matches nothing: "+strings.Join(names(groups[MatchesNothing]), ", "))
	}
	if !a.changes {
		return []string{strings.Join(lines, "; ")}
	}
	return lines
}

// byVerdict leaves out the verbs of which the run shows nothing, and a preset's unused verbs if another of its verbs is of use.
func (a *Audit) byVerdict(coverage Coverage) map[Verdict][]Finding {
	findings := a.Findings()
	hadResources := func(f Finding) bool {
		return slices.ContainsFunc(f.Uses, func(use Use) bool { return use.matched || use.Repairs > 0 })
	}
	fileOf := func(f Finding) string { return strings.TrimRight(f.origin, "0123456789") }
	groups, used := map[Verdict][]Finding{}, map[string]bool{}
	for _, finding := range findings {
		used[fileOf(finding)] = used[fileOf(finding)] || hadResources(finding)
	}
	for _, finding := range findings {
		switch {
		case hadResources(finding):
			groups[finding.Verdict] = append(groups[finding.Verdict], finding)
		case rules.IsPreset(finding.origin) && used[fileOf(finding)]:
		case coverage == Whole || coverage == Unknown && finding.Verdict == MatchesNothing:
			groups[MatchesNothing] = append(groups[MatchesNothing], finding)
		}
	}
	return groups
}

func firedLine(finding Finding) string {
	repairs, types := 0, []string{}
	for _, use := range finding.Uses {
		repairs, types = repairs+use.Repairs, append(types, use.Types...)
	}
	return fmt.Sprintf("%s (%s) fired %s on %s", finding.Verb, finding.origin, Times(repairs), Some(types))
}

func keptBy(findings ...Finding) string {
	var kept []string
	for _, finding := range findings {
		for _, use := range finding.Uses {
			kept = append(kept, use.Kept...)
		}
	}
	if len(kept) == 0 {
		return ""
	}
	return "not in the configuration, and left on the server: " + Some(slices.Compact(slices.Sorted(slices.Values(kept))))
}

func names(findings []Finding) []string {
	var all []string
	for _, finding := range findings {
		all = append(all, fmt.Sprintf("%s (%s)", finding.Verb, finding.origin))
	}
	return all
}

// Times writes a count of repairs.
func Times(n int) string {
	if n == 1 {
		return "once"
	}
	return fmt.Sprintf("%d times", n)
}

// Some writes the first few names, and counts the rest.
func Some(names []string) string { return brief.List(names, namesShown) }
