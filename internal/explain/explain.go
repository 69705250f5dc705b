// Package explain replays a trace under other rules, finds who is to blame for each failure, and proves the rules
// that are drafted for it.
package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// Explanation is the failures in a trace, and the rules for them.
type Explanation struct {
	// OK is false if a failure has no safe rule.
	OK       bool      `json:"ok"`
	Findings []Finding `json:"findings"`
	// Notes are about what is no failure as far as the trace shows, but may be one.
	Notes []string `json:"notes"`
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
	e := &explainer{study: s, failures: map[*history.Change]*diagnose.Failure{}, proposals: map[*history.Change]diagnose.Proposal{}, added: map[ruled]diagnose.Addition{}}
	if usePresets {
		e.presets = suggestable()
	}
	e.today = s.assessAll(func(*history.Change) diagnose.Addition { return diagnose.Addition{} })
	for _, c := range s.Changes {
		f := e.today[c].failure
		if f == nil && e.today[c].lack != "" {
			f = s.recordedFailure(c)
		}
		if f != nil {
			e.failures[c], e.proposals[c] = f, s.propose(c, f, e.today[c], e.presets)
			e.added[ruledOf(c)] = e.added[ruledOf(c)].Plus(e.proposals[c].Addition)
		}
	}
	e.prove()

	var findings []Finding
	for _, c := range s.Changes {
		if f := e.failures[c]; f != nil {
			findings = append(findings, e.conclude(c, f))
		} else if was := s.recordedFailure(c); was != nil {
			findings = append(findings, s.finding(c, was, Repaired))
		}
	}
	findings = merged(append(findings, s.otherFindings()...))
	notes := e.notes(len(findings) == 0)
	if len(findings) == 0 {
		findings = s.unseen(Fails)
	}
	return Explanation{!anyHas(findings, Fails), findings, notes, e.rulesText()}
}

const breaksOthers = "The rule for this would make another resource of the type fail, so it is not drafted. Write it with a when that tells the two apart."

// prove replays everything with all the drafts, and withdraws those that break what passed.
func (e *explainer) prove() {
	replay := func() { e.final = e.assessAll(func(c *history.Change) diagnose.Addition { return e.addedFor(c) }) }
	replay()
	broken := map[ruled]bool{}
	for _, c := range e.Changes {
		if e.final[c].failure != nil && e.failures[c] == nil && e.today[c].lack == "" {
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

func (e *explainer) conclude(c *history.Change, f *diagnose.Failure) Finding {
	p, final := e.proposals[c], e.final[c]
	found := e.finding(c, f, Proven)
	found.Rules = e.names(p.Addition)
	var advice []string
	switch {
	case final.failure != nil:
		found.Status, advice = Fails, p.Advice
	case len(e.producers[c]) > 0:
		advice = e.blameProducers(e.producers[c])
	case f.Failure == diagnose.ProviderError && p.Empty() && final.lack != "" && (f.Stage == diagnose.Reading || final.lack != unanswered(wire.Read)):
		advice = []string{"This is the provider's own error. The rules bear on the call that failed, and may cure it."}
	case len(p.Advice) > 0 && final.lack != "":
		found.Status, advice = Fails, p.Advice
	case f.Failure == diagnose.StaleValue:
		advice = []string{"Core forgives this provider that, and blames whatever used the planned value, such as a terraform_data " +
			"or an output. If Terraform reported no inconsistent plan, you need no rule."}
	case f.Failure == diagnose.EndlessDiff && slices.ContainsFunc(p.Drafts, func(d diagnose.Draft) bool { return d.Verb == rules.Ignore }):
		advice = []string{"The rule leaves these values to whoever wrote them. If they should not be there, apply the plan instead."}
	}
	if lack := cmp.Or(final.lack, e.doubts[ruledOf(c)]); found.Status == Proven && lack != "" {
		found.Status, found.Lacks = Unproven, lack
	}
	found.Advice = append(found.Advice, advice...)
	return found
}

func (e *explainer) blameProducers(producers []*history.Change) []string {
	var types []string
	for _, c := range producers {
		types = append(types, c.First().Type)
	}
	slices.Sort(types)
	return []string{fmt.Sprintf("This resource is not at fault: its input changed after the plan. The cause is in %s, and the rule goes there.",
		strings.Join(slices.Compact(types), " or "))}
}

func (e *explainer) names(added diagnose.Addition) []string {
	var names []string
	for _, p := range e.presets {
		if slices.Contains(added.Presets, p.name) {
			names = append(names, fmt.Sprintf("preset %s (%s)", p.name, strings.Trim(strings.ReplaceAll(fmt.Sprint(p.verbs), " ", ", "), "[]")))
		}
	}
	for _, b := range diagnose.BlocksOf(added.Drafts) {
		names = append(names, b.Header())
	}
	return slices.Compact(names)
}

func (e *explainer) rulesText() string {
	reasons, sections := map[ruled]string{}, map[string][]diagnose.Section{}
	for _, c := range e.Changes {
		if f := e.failures[c]; f != nil && len(e.proposals[c].Drafts) > 0 && reasons[ruledOf(c)] == "" {
			version := c.First().Process.Version
			reasons[ruledOf(c)] = strings.TrimSuffix(fmt.Sprintf("%s, in version %s", f.Failure, version), ", in version ") + "."
		}
	}
	for key, added := range e.added {
		source := diagnose.SourceOf(key.provider)
		sections[source] = append(sections[source], diagnose.Section{Addition: added, Name: key.name, Reason: reasons[key], Unproven: e.doubts[key] != ""})
	}
	var blocks []string
	for _, source := range slices.Sorted(maps.Keys(sections)) {
		slices.SortFunc(sections[source], func(a, b diagnose.Section) int { return cmp.Compare(a.Name, b.Name) })
		if text := diagnose.RulesText(source, sections[source]...); text != "" {
			blocks = append(blocks, text)
		}
	}
	return strings.Join(blocks, "\n")
}
