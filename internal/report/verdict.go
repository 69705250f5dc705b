package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/normalize"
)

// Verdict says whether a verb is of use.
type Verdict string

// The verdicts.
const (
	Fired Verdict = "fired"
	// NotExercised says nothing: no call was one in which the bug would show.
	NotExercised Verdict = "not exercised"
	// Idle says that the verb's situation arose and the provider did right.
	Idle           Verdict = "idle"
	MatchesNothing Verdict = "matches nothing"
)

// Audit sums up lines of reports, in any order. The zero Audit has none.
type Audit struct {
	// Damaged are the lines that were cut off, as FILE:LINE.
	Damaged []string

	verbs   map[verbKey]*verbRecord
	changes bool
}

type verbKey struct{ provider, file, digest, verb string }

// rootVersion is a root module on one version of the provider.
type rootVersion struct{ root, version string }

type verbRecord struct {
	latest Line
	places map[rootVersion]*evidence
}

// evidence is what is known of a verb in one root module, on one version of the provider.
type evidence struct {
	repairs            int
	last, lastFired    time.Time
	types, paths, kept map[string]bool
	matched, unmatched bool
	needs              []normalize.Occasion
	// arose has the earliest time of each occasion, but the latest of a refresh.
	arose map[normalize.Occasion]time.Time
}

func (a *Audit) add(line Line) {
	if line.Seen == changed {
		a.changes = true
		return
	}
	// Both cores' registries serve the same provider.
	_, provider, _ := strings.Cut(line.Provider, "/")
	key := verbKey{provider, line.File, cmp.Or(line.Digest, line.Rule), line.Verb}
	if a.verbs == nil {
		a.verbs = map[verbKey]*verbRecord{}
	}
	if a.verbs[key] == nil {
		a.verbs[key] = &verbRecord{places: map[rootVersion]*evidence{}}
	}
	record, where := a.verbs[key], rootVersion{line.Root, line.ProviderVersion}
	if !line.Time.Before(record.latest.Time) {
		record.latest = line
	}
	if record.places[where] == nil {
		record.places[where] = &evidence{
			types: map[string]bool{}, paths: map[string]bool{}, kept: map[string]bool{}, arose: map[normalize.Occasion]time.Time{},
		}
	}
	record.places[where].add(line)
}

func (e *evidence) add(line Line) {
	e.last = later(e.last, line.Time)
	switch line.Seen {
	case "":
		e.repairs, e.lastFired = e.repairs+1, later(e.lastFired, line.Time)
		// A repair of the provider's own configuration has no type.
		e.types[cmp.Or(line.Type, "the provider block")] = true
		for _, path := range line.Paths {
			e.paths[path] = true
		}
		for _, path := range line.Kept {
			e.kept[path] = true
		}
	case arose:
		e.matched, e.needs = true, line.Needs
		if known, ok := e.arose[line.Occasion]; !ok || line.Time.After(known) == (line.Occasion == normalize.Refresh) {
			e.arose[line.Occasion] = line.Time
		}
	case matched:
		e.matched = true
	case unmatched:
		e.unmatched = true
	case loaded, changed:
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

func (e *evidence) verdict() Verdict {
	switch {
	case e.repairs > 0:
		return Fired
	case e.hadEveryOccasion():
		return Idle
	case e.unmatched && !e.matched:
		return MatchesNothing
	}
	return NotExercised
}

func (e *evidence) hadEveryOccasion() bool {
	refreshed, needsRefresh := e.arose[normalize.Refresh]
	return len(e.needs) > 0 && !slices.ContainsFunc(e.needs, func(occasion normalize.Occasion) bool {
		at, ok := e.arose[occasion]
		return !ok || needsRefresh && at.After(refreshed)
	})
}

// verdict judges by the provider version that each root module used last: what an older one did is history.
// Root modules on one version share what they found. If versions disagree, the verdict most in favour of keeping the verb wins.
func (r *verbRecord) verdict() Verdict {
	current := map[string]rootVersion{}
	for _, where := range r.sortedPlaces() {
		if known, ok := current[where.root]; !ok || !r.places[where].last.Before(r.places[known].last) {
			current[where.root] = where
		}
	}
	versions := map[string]bool{}
	for _, where := range current {
		versions[where.version] = true
	}
	var verdicts []Verdict
	for version := range versions {
		verdicts = append(verdicts, r.verdictOn(version))
	}
	return first(verdicts, Fired, NotExercised, Idle, MatchesNothing)
}

func (r *verbRecord) verdictOn(version string) Verdict {
	var verdicts []Verdict
	for where, found := range r.places {
		// A root module that only loaded the rule is no evidence, and must not weaken what other root modules found.
		isEvidence := found.repairs > 0 || found.matched || found.unmatched
		if where.version == version && isEvidence {
			verdicts = append(verdicts, found.verdict())
		}
	}
	return first(verdicts, Fired, Idle, NotExercised, MatchesNothing)
}

func first(verdicts []Verdict, order ...Verdict) Verdict {
	if i := slices.IndexFunc(order, func(v Verdict) bool { return slices.Contains(verdicts, v) }); i >= 0 {
		return order[i]
	}
	return NotExercised
}

func (r *verbRecord) sortedPlaces() []rootVersion {
	return slices.SortedFunc(maps.Keys(r.places), func(a, b rootVersion) int {
		return cmp.Or(strings.Compare(a.root, b.root), r.places[a].last.Compare(r.places[b].last), strings.Compare(a.version, b.version))
	})
}

// Finding is what the reports say of one verb.
type Finding struct {
	// Rule is FILE:LINE as last seen, from the repository's root where there is one.
	Rule     string  `json:"rule"`
	Verb     string  `json:"verb"`
	Provider string  `json:"provider"`
	Reason   string  `json:"reason,omitempty"`
	Verdict  Verdict `json:"verdict"`
	Uses     []Use   `json:"uses"`

	// origin is FILE:LINE as the last root module knew it.
	origin string
}

// Use is a Finding for one root module and one version of the provider.
type Use struct {
	Root      string    `json:"root"`
	Version   string    `json:"provider_version"`
	Verdict   Verdict   `json:"verdict"`
	Repairs   int       `json:"repairs"`
	LastFired time.Time `json:"last_fired,omitzero"`
	LastSeen  time.Time `json:"last_seen,omitzero"`
	Types     []string  `json:"types,omitempty"`
	Paths     []string  `json:"paths,omitempty"`
	Kept      []string  `json:"kept,omitempty"`

	matched bool
}

// Findings returns a Finding for each verb, in the order of the rules files.
func (a *Audit) Findings() []Finding {
	findings := []Finding{}
	for _, record := range a.verbs {
		line := record.latest
		finding := Finding{Rule: line.Rule, Verb: line.Verb, Provider: line.Provider, Reason: line.Reason, Verdict: record.verdict(), origin: line.Rule}
		if at := strings.LastIndex(line.Rule, ":"); line.File != "" && at >= 0 {
			finding.Rule = line.File + line.Rule[at:]
		}
		for _, where := range record.sortedPlaces() {
			e := record.places[where]
			finding.Uses = append(finding.Uses, Use{
				Root: where.root, Version: where.version, Verdict: e.verdict(), Repairs: e.repairs, LastFired: e.lastFired, LastSeen: e.last,
				Types: sorted(e.types), Paths: sorted(e.paths), Kept: sorted(e.kept), matched: e.matched,
			})
		}
		findings = append(findings, finding)
	}
	slices.SortFunc(findings, func(a, b Finding) int {
		return cmp.Or(inFileOrder(a.Rule, b.Rule), strings.Compare(a.Verb, b.Verb), strings.Compare(a.Provider, b.Provider),
			a.Uses[0].LastSeen.Compare(b.Uses[0].LastSeen))
	})
	return findings
}

// inFileOrder compares two FILE:LINE. In one file, the shorter has the lower line.
func inFileOrder(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(strings.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), len(a)-len(b), strings.Compare(a, b))
}

func sorted(set map[string]bool) []string { return slices.Sorted(maps.Keys(set)) }
