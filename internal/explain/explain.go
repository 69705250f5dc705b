package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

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

func ruledOf(c *change) ruled { return ruled{c.first().Process.Provider, c.first().Type} }

// explainer holds the work of one Explain.
type explainer struct {
	*study
	presets []preset
	today   map[*change]assessment
	// failures are those that today's rules leave, or may.
	failures  map[*change]*failure
	proposals map[*change]proposal
	added     map[ruled]addition
	// final is the replay with all that is added, and doubts holds one thing that it lacks for each type.
	final  map[*change]assessment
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
	e := &explainer{study: s, failures: map[*change]*failure{}, proposals: map[*change]proposal{}, added: map[ruled]addition{}}
	if usePresets {
		e.presets = suggestable()
	}
	e.today = s.assessAll(func(*change) addition { return addition{} })
	for _, c := range s.changes {
		f := e.today[c].failure
		if f == nil && e.today[c].lack != "" {
			f = s.recordedFailure(c)
		}
		if f != nil {
			e.failures[c], e.proposals[c] = f, s.propose(c, f, e.today[c], e.presets)
			e.added[ruledOf(c)] = e.added[ruledOf(c)].plus(e.proposals[c].addition)
		}
	}
	e.prove()

	var findings []Finding
	for _, c := range s.changes {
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
	replay := func() { e.final = e.assessAll(func(c *change) addition { return e.addedFor(c) }) }
	replay()
	broken := map[ruled]bool{}
	for _, c := range e.changes {
		if e.final[c].failure != nil && e.failures[c] == nil && e.today[c].lack == "" {
			broken[ruledOf(c)] = true
		}
	}
	for c, p := range e.proposals {
		if broken[ruledOf(c)] && !p.empty() {
			e.proposals[c] = proposal{advice: []string{breaksOthers}}
			delete(e.added, ruledOf(c))
		}
	}
	if len(broken) > 0 {
		replay()
	}
	e.doubts = map[ruled]string{}
	for _, c := range e.changes {
		e.doubts[ruledOf(c)] = cmp.Or(e.doubts[ruledOf(c)], e.final[c].lack)
	}
}

// addedFor includes the presets that are added for the provider's other types.
func (e *explainer) addedFor(c *change) addition {
	own := ruledOf(c)
	added := e.added[own]
	for other, more := range e.added {
		if other.provider == own.provider && len(more.presets) > 0 {
			added = added.plus(addition{presets: more.presets})
		}
	}
	return added
}

func (e *explainer) conclude(c *change, f *failure) Finding {
	p, final := e.proposals[c], e.final[c]
	found := e.finding(c, f, Proven)
	found.Rules = e.names(p.addition)
	var advice []string
	switch {
	case final.failure != nil:
		found.Status, advice = Fails, p.advice
	case len(e.producers[c]) > 0:
		advice = e.blameProducers(e.producers[c])
	case f.Failure == providerError && p.empty() && final.lack != "" && (f.stage == reading || final.lack != unanswered(wire.Read)):
		advice = []string{"This is the provider's own error. The rules bear on the call that failed, and may cure it."}
	case len(p.advice) > 0 && final.lack != "":
		found.Status, advice = Fails, p.advice
	case f.Failure == staleValue:
		advice = []string{"Core forgives this provider that, and blames whatever used the planned value, such as a terraform_data " +
			"or an output. If Terraform reported no inconsistent plan, you need no rule."}
	case f.Failure == endlessDiff && slices.ContainsFunc(p.drafts, func(d draft) bool { return d.verb == rules.Ignore }):
		advice = []string{"The rule leaves these values to whoever wrote them. If they should not be there, apply the plan instead."}
	}
	if lack := cmp.Or(final.lack, e.doubts[ruledOf(c)]); found.Status == Proven && lack != "" {
		found.Status, found.Lacks = Unproven, lack
	}
	found.Advice = append(found.Advice, advice...)
	return found
}

func (e *explainer) blameProducers(producers []*change) []string {
	var types []string
	for _, c := range producers {
		types = append(types, c.first().Type)
	}
	slices.Sort(types)
	return []string{fmt.Sprintf("This resource is not at fault: its input changed after the plan. The cause is in %s, and the rule goes there.",
		strings.Join(slices.Compact(types), " or "))}
}

func (e *explainer) names(added addition) []string {
	var names []string
	for _, p := range e.presets {
		if slices.Contains(added.presets, p.name) {
			names = append(names, fmt.Sprintf("preset %s (%s)", p.name, strings.Trim(strings.ReplaceAll(fmt.Sprint(p.verbs), " ", ", "), "[]")))
		}
	}
	for _, b := range blocksOf(added.drafts) {
		names = append(names, b.header())
	}
	return slices.Compact(names)
}

func (e *explainer) rulesText() string {
	reasons, sections := map[ruled]string{}, map[string][]section{}
	for _, c := range e.changes {
		if f := e.failures[c]; f != nil && len(e.proposals[c].drafts) > 0 && reasons[ruledOf(c)] == "" {
			version := c.first().Process.Version
			reasons[ruledOf(c)] = strings.TrimSuffix(fmt.Sprintf("%s, in version %s", f.Failure, version), ", in version ") + "."
		}
	}
	for key, added := range e.added {
		source := sourceOf(key.provider)
		sections[source] = append(sections[source], section{added, key.name, reasons[key], e.doubts[key] != ""})
	}
	var blocks []string
	for _, source := range slices.Sorted(maps.Keys(sections)) {
		slices.SortFunc(sections[source], func(a, b section) int { return cmp.Compare(a.name, b.name) })
		if text := rulesText(source, sections[source]...); text != "" {
			blocks = append(blocks, text)
		}
	}
	return strings.Join(blocks, "\n")
}
