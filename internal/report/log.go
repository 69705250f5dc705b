package report

import (
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Source is the provider process that a Log is for.
type Source struct {
	Provider, Version string
	// Root is the root module's folder.
	Root  string
	Rules rules.Set
}

// Log writes the user's report and the tally that `tfshim run` sums up. It is safe for concurrent use.
type Log struct {
	report, tally string
	source        Source
	identities    func() func(*normalize.Verb) rules.Identity

	mu sync.Mutex
	// noted keeps a process from writing one sighting twice.
	noted            map[note]bool
	planned, applied bool
}

type note struct {
	origin   string
	verb     normalize.Name
	seen     Sighting
	occasion normalize.Occasion
}

// NewLog returns a Log. Either path may be empty. It touches no file until there is something to write.
func NewLog(report, tally string, source Source) *Log {
	source.Root = rules.InRepository(source.Root)
	return &Log{report: report, tally: tally, source: source, identities: sync.OnceValue(source.Rules.Identities), noted: map[note]bool{}}
}

func (l *Log) off() bool { return l.report == "" && l.tally == "" }

// Saw is told of each of core's calls, also for types that have no rules.
func (l *Log) Saw(rpc wire.RPC) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.planned = l.planned || rpc == wire.Plan || rpc == wire.Read
	l.applied = l.applied || rpc == wire.Apply
}

// Record notes what the rules did in one call.
func (l *Log) Record(fields schema.Object, request wire.Request, outcome repair.Outcome) error {
	if l.off() {
		return nil
	}
	var repairs, sightings []Line
	for _, done := range outcome.Repairs {
		i := slices.IndexFunc(outcome.Matched, func(rule *rules.Rule) bool {
			return slices.ContainsFunc(rule.Verbs, func(verb *normalize.Verb) bool { return isSame(verb, done.Verb) })
		})
		line := l.line(done.Verb, request.Type)
		line.RPC, line.Paths, line.Kept = string(request.RPC), value.PathNames(done.Paths), value.PathNames(done.Kept)
		if i >= 0 {
			line.Reason = outcome.Matched[i].Reason
		}
		repairs = append(repairs, line)
	}
	for _, rule := range outcome.Matched {
		for _, verb := range claims(rule) {
			sightings = append(sightings, l.sightings(rule, verb, fields, request, outcome)...)
		}
	}
	var tallied []Line
	if l.once(note{seen: changed}, func() bool { return repair.Changes(request, outcome.Reply) }) {
		tallied = []Line{{Version: Version, Seen: changed}}
	}
	return errors.Join(appendLines(l.report, repairs), l.appendSeen(sightings), appendLines(l.tally, slices.Concat(repairs, sightings, tallied)))
}

func (l *Log) sightings(rule *rules.Rule, verb *normalize.Verb, fields schema.Object, request wire.Request, outcome repair.Outcome) []Line {
	var lines []Line
	line := l.line(verb, request.Type)
	line.Reason, line.Seen = rule.Reason, matched
	if l.once(note{verb.Origin, verb.Name, matched, ""}, func() bool { return true }) {
		lines = append(lines, line)
	}
	if slices.ContainsFunc(outcome.Repairs, func(done normalize.Repair) bool { return isSame(verb, done.Verb) }) {
		return lines
	}
	line.Seen, line.Needs = arose, verb.Occasions()
	for _, occasion := range line.Needs {
		if l.once(note{verb.Origin, verb.Name, arose, occasion}, func() bool { return repair.Arose(occasion, verb, fields, request, outcome.Reply) }) {
			line.Occasion = occasion
			lines = append(lines, line)
		}
	}
	return lines
}

// Close notes the verbs that had no resource. In an apply, core shows only the resources that change.
func (l *Log) Close() error {
	if l.off() {
		return nil
	}
	l.mu.Lock()
	seen := loaded
	if l.planned && !l.applied {
		seen = unmatched
	}
	l.mu.Unlock()
	var lines []Line
	for _, rule := range slices.Concat(l.source.Rules.Rules, l.source.Rules.Inert) {
		for _, verb := range claims(rule) {
			if l.once(note{verb.Origin, verb.Name, matched, ""}, func() bool { return true }) {
				line := l.line(verb, string(rule.Types))
				line.Reason, line.Seen = rule.Reason, seen
				lines = append(lines, line)
			}
		}
	}
	return errors.Join(l.appendSeen(lines), appendLines(l.tally, lines))
}

// once returns true the first time that the test holds for a note, and after that no longer runs the test.
// The test may decode values, so it runs without the lock.
func (l *Log) once(n note, test func() bool) bool {
	l.mu.Lock()
	done := l.noted[n]
	l.mu.Unlock()
	if done || !test() {
		return false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	done, l.noted[n] = l.noted[n], true
	return !done
}

func (l *Log) line(verb *normalize.Verb, typeName string) Line {
	identity := l.identities()(verb)
	return Line{
		Version: Version, Rule: verb.Origin, Verb: string(verb.Name), Provider: l.source.Provider, Type: typeName,
		Time: time.Now().UTC().Truncate(time.Millisecond), Root: l.source.Root, ProviderVersion: l.source.Version,
		File: identity.File, Digest: identity.Digest,
	}
}

// appendSeen puts nothing beside a report that is a device or a pipe, such as /dev/stderr.
func (l *Log) appendSeen(lines []Line) error {
	if l.report == "" || len(lines) == 0 {
		return nil
	}
	if info, err := os.Stat(l.report); err == nil && !info.Mode().IsRegular() {
		return nil
	}
	return appendLines(l.report+SeenSuffix, lines)
}

func isSame(a, b *normalize.Verb) bool { return a.Origin == b.Origin && a.Name == b.Name }

// claims are the verbs that the user asked for and that can fire. What auto brings is reported only where it fires.
func claims(rule *rules.Rule) []*normalize.Verb {
	return slices.DeleteFunc(slices.Clone(rule.Verbs), func(verb *normalize.Verb) bool { return rule.BuiltIn || rule.Auto || verb.Name.Declares() })
}
