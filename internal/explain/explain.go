// Package explain replays a trace under other rules, finds who is to blame for each failure, and proves the rules
// that are drafted for it.
package explain

import (
	"cmp"
	"slices"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/state"
	"github.com/tfshim/tfshim/internal/trace"
)

// Options are the user's choices. The zero Options are the defaults.
type Options struct {
	// NoPresets drafts a rule even where a preset covers a failure. A preset also names the paths that happened not to differ this time.
	NoPresets bool
	// Theirs is the user's word that what the last plan would undo belongs to someone else.
	Theirs bool
	// State, if not nil, pulls the state, which gives findings their addresses.
	State func() (state.State, error)
}

// Explanation is the failures in a trace, and the rules for them.
type Explanation struct {
	// OK is false if a failure has no safe rule, or if the trace shows none and is incomplete.
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
	// Notes are about what may be a failure, although the trace does not show that it is.
	Notes []string `json:"notes"`
	// Changes are the changes in the last plan that are no failure.
	Changes []Account `json:"changes"`
	// Rules is the text to add to the rules file. It is empty when there is nothing to add.
	Rules string `json:"rules"`
}

// explainer holds the work of one Explain.
type explainer struct {
	*study
	presets []preset
	// today and final are the replays with today's rules, and with all that is added.
	today, final map[*history.Change]assessment
	// failures are the failures that today's rules leave, or may leave.
	failures  map[*history.Change]*diagnose.Failure
	proposals map[*history.Change]diagnose.Proposal
	added     additions
	// repaired are the changes whose failure today's rules repair.
	repaired map[*history.Change]bool
	// doubts holds, for each type, one thing that the final replay lacks.
	doubts map[ruled]string
}

// Explain drafts what the rules, which may be nil, lack for a trace.
func Explain(t *trace.Trace, file *rules.File, options Options) (Explanation, error) {
	s, err := newStudy(t, file, options)
	if err != nil {
		return Explanation{}, err
	}
	return s.explain(), nil
}

func (s *study) explain() Explanation {
	e := &explainer{
		study: s, presets: s.suggestable(), failures: map[*history.Change]*diagnose.Failure{}, proposals: map[*history.Change]diagnose.Proposal{},
		added: additions{}, repaired: map[*history.Change]bool{}, doubts: map[ruled]string{},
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
			e.added.add(ruledOf(c), e.proposals[c].Addition, reasonFor(f.Failure, c.First().Process.Version), false)
		}
	}
	e.added.pool()
	e.prove()

	var found []Finding
	for _, c := range s.Changes {
		if f := e.failures[c]; f != nil {
			found = append(found, e.conclude(c, f))
		} else if was := s.recordedFailure(c); was != nil {
			e.repaired[c] = true
			found = append(found, s.finding(c, was, Repaired))
		}
	}
	findings := merged(append(found, e.otherFindings()...))
	explanation := Explanation{Changes: e.accounts(), Rules: e.added.text()}
	gaps, earlierGaps := s.gaps()
	gaps = append(gaps, s.unjudged()...)
	// Where the trace shows a failure, its gaps are only notes.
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

// prove replays every change with all the drafts, and withdraws the drafts that make a sound change fail.
func (e *explainer) prove() {
	replay := func() {
		e.final = e.assessAll(func(c *history.Change) assessment {
			if added := e.added.of(c); !added.Empty() || len(e.producers[c]) > 0 {
				return e.assess(c, added)
			}
			return e.today[c]
		})
	}
	replay()
	if e.shareWhatTheUserSets() {
		replay()
	}
	var broken []*diagnose.Section
	for _, c := range e.Changes {
		wasSound := e.failures[c] == nil && e.today[c].lack == ""
		// A question about an owner breaks nothing, and a note announces it.
		if wasSound && e.final[c].failure != nil && !e.final[c].failsWith(diagnose.OwnerUnknown) {
			broken = append(broken, e.added.matching(c)...)
		}
	}
	for c, p := range e.proposals {
		if !p.Empty() && slices.ContainsFunc(e.added.matching(c), func(s *diagnose.Section) bool { return slices.Contains(broken, s) }) {
			e.proposals[c] = diagnose.Proposal{Advice: []string{breaksOthers}}
		}
	}
	for _, section := range broken {
		section.Addition = diagnose.Addition{}
	}
	if len(broken) > 0 {
		replay()
	}
	for _, c := range e.Changes {
		e.doubts[ruledOf(c)] = cmp.Or(e.doubts[ruledOf(c)], e.final[c].lack)
		for _, section := range e.added.matching(c) {
			section.Unproven = section.Unproven || e.final[c].lack != ""
		}
	}
}
