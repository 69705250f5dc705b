package explain

import (
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/normalize"
)

// preset is a built-in rule set that may be suggested.
type preset struct {
	name  string
	verbs []normalize.Name
	file  *rules.File
}

// suggestable leaves out the presets that hide drift.
func (o Options) suggestable() (presets []preset) {
	for _, builtIn := range rules.Presets() {
		file, err := builtIn.Parse()
		if err != nil || o.NoPresets {
			continue
		}
		p := preset{name: builtIn.Name, file: file}
		for _, provider := range file.Providers {
			for _, rule := range provider.Rules {
				for _, verb := range rule.Verbs {
					p.verbs = append(p.verbs, verb.Name)
				}
			}
		}
		slices.Sort(p.verbs)
		if !slices.Contains(p.verbs, normalize.Unreturned) {
			p.verbs = slices.Compact(p.verbs)
			presets = append(presets, p)
		}
	}
	return presets
}

// trial is a change replayed with one more preset.
type trial struct {
	name string
	assessment
	// own are the preset's repairs, and idle counts its verbs that made none.
	own  []normalize.Repair
	idle int
}

// try returns the presets that act on a change, those that fit it best first.
func (s *study) try(c *history.Change, added diagnose.Addition, presets []preset) []trial {
	var trials []trial
	for _, p := range presets {
		alone := diagnose.Addition{Presets: []string{p.name}}
		if len(s.presetVerbs(c, alone, p.name)) == 0 || slices.Contains(added.Presets, p.name) || s.uses(c, p.name) {
			continue
		}
		more := added.Plus(alone)
		own := s.presetVerbs(c, more, p.name)
		t := trial{name: p.name, assessment: s.assess(c, more)}
		t.own = slices.DeleteFunc(slices.Clone(t.repairs), func(repair normalize.Repair) bool { return !slices.Contains(own, repair.Verb) })
		t.idle = len(slices.DeleteFunc(own, func(verb *normalize.Verb) bool {
			return slices.ContainsFunc(t.own, func(repair normalize.Repair) bool { return repair.Verb == verb })
		}))
		trials = append(trials, t)
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return a.idle - b.idle })
	return trials
}

func (s *study) presetVerbs(c *history.Change, added diagnose.Addition, name string) []*normalize.Verb {
	bound, _ := s.rulesFor(c, added)
	var verbs []*normalize.Verb
	for _, rule := range bound {
		if normalize.Glob("preset " + name + ":*").Matches(rule.Origin) {
			verbs = append(verbs, rule.Verbs...)
		}
	}
	return verbs
}

func (s *study) uses(c *history.Change, name string) bool {
	return s.file != nil && slices.ContainsFunc(s.file.Providers, func(p *rules.Provider) bool {
		return p.Matches(c.First().Process.Provider) && slices.Contains(p.Presets, name)
	})
}

// covers reports whether the preset repairs a difference. Where the replay cannot tell, the preset must act at the place as a draft would.
func (t trial) covers(f *diagnose.Failure, d diagnose.Difference, found diagnose.Remedy) bool {
	if t.lack != "" || f.Failure == diagnose.EndlessDiff {
		drafts := slices.DeleteFunc(slices.Clone(found.Drafts), func(d diagnose.Draft) bool { return d.Verb.Declares() })
		if len(drafts) == 0 && (found.AddedKeys || found.AddedItems) {
			// There is no draft, since the key or the item is masked. Any ignore of the preset's will do.
			drafts = []diagnose.Draft{{Verb: normalize.Ignore}}
		}
		return len(drafts) > 0 && touches(t.own, d.Path, drafts)
	}
	remains := t.failure != nil && t.failure.Stage <= f.Stage &&
		slices.ContainsFunc(t.failure.Differences, func(other diagnose.Difference) bool { return diagnose.Related(other.Path, d.Path) })
	return touches(t.own, d.Path, nil) && !remains
}

// recovers reports whether the preset gets past an error of the provider's, as only on_plan_error and postpone can.
func (t trial) recovers(f *diagnose.Failure) bool {
	return (t.failure == nil || t.failure.Stage > f.Stage) &&
		slices.ContainsFunc(t.own, func(repair normalize.Repair) bool { return repair.Verb.Message != "" })
}

// knownToPreset turns the unclear differences that a preset repairs into a diff that never ends. The preset vouches that they come back.
func (e *explainer) knownToPreset(c *history.Change) *diagnose.Failure {
	today, trials := e.today[c], e.try(c, diagnose.Addition{}, e.presets)
	f := &diagnose.Failure{Verdict: contract.Verdict{Failure: diagnose.EndlessDiff}, Stage: diagnose.Planning}
	var rest []diagnose.Difference
	for _, d := range today.unclear {
		found := e.drafter(c).Remedy(f, d)
		if d.FromServer && !found.Forbids && slices.ContainsFunc(trials, func(t trial) bool { return t.covers(f, d, found) }) {
			f.Differences = append(f.Differences, d)
		} else {
			rest = append(rest, d)
		}
	}
	if len(f.Differences) == 0 {
		return nil
	}
	today.unclear = rest
	e.today[c] = today
	return f
}
