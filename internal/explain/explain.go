// Package explain replays a trace under other rules, finds who is to blame for each failure, and proves the rules
// that are drafted for it.
package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/trace"
)

// Explanation is the failures in a trace, and the rules for them.
type Explanation struct {
	// OK is false if a failure has no safe rule, or if the trace shows none and is incomplete.
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
	// Notes are about what is no failure as far as the trace shows, but may be one.
	Notes []string `json:"notes"`
	// Changes are the others in the last plan.
	Changes []Account `json:"changes"`
	// Rules is the text to add to the rules file. It is empty when there is nothing to add.
	Rules string `json:"rules"`
}

// ruled is a type as a rule names it.
type ruled struct{ provider, name string }

func ruledOf(c *history.Change) ruled { return ruled{c.First().Process.Provider, c.First().Type} }

// explainer holds the work of one Explain.
type explainer struct {
	*study
	presets []preset
	today   map[*history.Change]assessment
	// failures are those that today's rules leave, or may.
	failures  map[*history.Change]*diagnose.Failure
	proposals map[*history.Change]diagnose.Proposal
	added     map[ruled]diagnose.Addition
	// forProviders holds the presets that are taken for calls outside any change, by address.
	forProviders map[string]diagnose.Addition
	// repaired are the changes whose failure today's rules repair.
	repaired map[*history.Change]bool
	// sharing are the changes whose drafts say owner = "shared".
	sharing map[*history.Change]bool
	// final is the replay with all that is added, and doubts holds one thing that it lacks for each type.
	final  map[*history.Change]assessment
	doubts map[ruled]string
}

// Explain drafts what the rules, which may be nil, lack for a trace. Where a preset covers a failure it takes that,
// if usePresets: a preset also names the paths that happened not to differ this time.
func Explain(t *trace.Trace, file *rules.File, usePresets bool) (Explanation, error) {
	s, err := newStudy(t, file)
	if err != nil {
		return Explanation{}, err
	}
	return s.explain(usePresets), nil
}

func (s *study) explain(usePresets bool) Explanation {
	e := &explainer{
		study: s, failures: map[*history.Change]*diagnose.Failure{}, proposals: map[*history.Change]diagnose.Proposal{},
		added: map[ruled]diagnose.Addition{}, repaired: map[*history.Change]bool{}, forProviders: map[string]diagnose.Addition{},
		sharing: map[*history.Change]bool{},
	}
	if usePresets {
		e.presets = suggestable()
	}
	e.today = s.assessAll(s.assessToday)
	for _, c := range s.Changes {
		f := e.today[c].failure
		if f == nil && e.today[c].lack != "" {
			f = s.recordedFailure(c)
		}
		if f == nil && len(e.today[c].unclear) > 0 && c.Steps[diagnose.Applying] == nil {
			f = e.knownToPreset(c)
		}
		if f != nil {
			e.failures[c], e.proposals[c] = f, s.propose(c, f, e.today[c], e.presets)
			e.added[ruledOf(c)] = e.added[ruledOf(c)].Plus(e.proposals[c].Addition)
		}
	}
	e.prove()

	var found findingList
	for _, c := range s.Changes {
		if f := e.failures[c]; f != nil {
			found.add(e.conclude(c, f))
		} else if was := s.recordedFailure(c); was != nil {
			e.repaired[c] = true
			found.add(s.finding(c, was, Repaired))
		}
	}
	found.add(e.otherFindings()...)
	findings := found.list()
	explanation := Explanation{Changes: e.accounts(), Rules: e.rulesText()}
	gaps, earlierGaps := s.gaps()
	gaps = append(gaps, s.unjudged()...)
	// A failure that the trace does show is answer enough, and the gaps are then notes.
	unsure := len(gaps) > 0 && !anyHas(findings, Fails, Proven, Unproven)
	if !unsure {
		earlierGaps = append(earlierGaps, gaps...)
	}
	explanation.Notes = e.notes(earlierGaps, len(findings) == 0)
	switch {
	case unsure:
		findings = append(findings, incompleteFinding(gaps))
	case len(findings) == 0:
		findings = s.unseen(Fails)
	}
	explanation.OK, explanation.Findings = !unsure && !anyHas(findings, Fails), findings
	return explanation
}

const breaksOthers = "The rule for this would make another resource of the type fail, so it is not drafted. Write it with a when that tells the two apart."

// prove replays everything with all the drafts, and withdraws those that break what passed.
func (e *explainer) prove() {
	replay := func() {
		e.final = e.assessAll(func(c *history.Change) assessment {
			if added := e.addedFor(c); !added.Empty() || len(e.producers[c]) > 0 {
				return e.assess(c, added)
			}
			return e.today[c]
		})
	}
	replay()
	if e.shareWhatTheUserSets() {
		replay()
	}
	broken := map[ruled]bool{}
	for _, c := range e.Changes {
		// A question about an owner breaks nothing, and a note announces it.
		if e.final[c].failure != nil && !e.final[c].failsWith(diagnose.OwnerUnknown) && e.failures[c] == nil && e.today[c].lack == "" {
			broken[ruledOf(c)] = true
		}
	}
	for c, p := range e.proposals {
		if broken[ruledOf(c)] && !p.Empty() {
			e.proposals[c] = diagnose.Proposal{Advice: []string{breaksOthers}}
			delete(e.added, ruledOf(c))
		}
	}
	if len(broken) > 0 {
		replay()
	}
	e.doubts = map[ruled]string{}
	for _, c := range e.Changes {
		e.doubts[ruledOf(c)] = cmp.Or(e.doubts[ruledOf(c)], e.final[c].lack)
	}
}

// addedFor includes the presets that are added for the provider's other types.
func (e *explainer) addedFor(c *history.Change) diagnose.Addition {
	own := ruledOf(c)
	added := e.added[own]
	for other, more := range e.added {
		if other.provider == own.provider && len(more.Presets) > 0 {
			added = added.Plus(diagnose.Addition{Presets: more.Presets})
		}
	}
	return added
}

func (e *explainer) rulesText() string {
	sections := map[ruled]diagnose.Section{}
	for _, c := range e.Changes {
		key := ruledOf(c)
		if f := e.failures[c]; f != nil && !e.proposals[c].Empty() && len(sections[key].Reason) == 0 {
			sections[key] = diagnose.Section{Addition: e.added[key], Name: key.name, Reason: reasonFor(f.Failure, c.First().Process.Version), Unproven: e.doubts[key] != ""}
		}
	}
	for provider, added := range e.forProviders {
		sections[ruled{provider: provider}] = diagnose.Section{Addition: added, Unproven: true}
	}
	return rulesText(sections)
}

func reasonFor(failure contract.Failure, version string) string {
	return strings.TrimSuffix(fmt.Sprintf("%s, in version %s", failure, version), ", in version ") + "."
}

func rulesText(sections map[ruled]diagnose.Section) string {
	bySource := map[string][]diagnose.Section{}
	for key, section := range sections {
		source := diagnose.SourceOf(key.provider)
		bySource[source] = append(bySource[source], section)
	}
	var blocks []string
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		slices.SortFunc(bySource[source], func(a, b diagnose.Section) int { return cmp.Compare(a.Name, b.Name) })
		if text := diagnose.RulesText(source, bySource[source]...); text != "" {
			blocks = append(blocks, text)
		}
	}
	return strings.Join(blocks, "\n")
}
