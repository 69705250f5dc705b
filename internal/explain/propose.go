package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
)

// maxRounds bounds how often a draft is replayed and added to: a repair at one stage can bring a failure at the next to light.
const maxRounds = 6

// proposal is what to add for one change, and what to do about the rest.
type proposal struct {
	addition
	advice []string
}

func (p *proposal) advise(advice string) {
	if !slices.Contains(p.advice, advice) {
		p.advice = append(p.advice, advice)
	}
}

// propose drafts for a failure that today's rules leave, or where they cannot be judged, may leave.
func (s *study) propose(c *change, f *failure, today assessment, presets []preset) proposal {
	var p proposal
	now := today
	for range maxRounds {
		if refusal := f.refusal(); refusal != "" {
			return proposal{advice: []string{refusal}}
		}
		next, forbidden := s.extend(c, f, now, p.addition, presets)
		if forbidden {
			return proposal{advice: next.advice}
		}
		stuck := rulesText("", section{addition: next.addition}) == rulesText("", section{addition: p.addition})
		if p = next; !stuck {
			now = s.assess(c, p.addition)
		}
		switch {
		case now.failure == nil && now.lack == "":
			return p
		case (stuck || now.failure == nil) && slices.Contains(p.advice, noVerb), stuck && now.failure != nil && len(p.advice) == 0:
			// Part of a repair is worth having only if the user can supply the rest.
			return proposal{advice: []string{noVerb}}
		case stuck || now.failure == nil:
			return p
		}
		f = now.failure
	}
	return proposal{advice: []string{noVerb}}
}

// extend adds a preset or a draft for each difference.
func (s *study) extend(c *change, f *failure, now assessment, added addition, presets []preset) (p proposal, forbidden bool) {
	p.addition = added
	trials := s.try(c, added, presets)
	if f.Failure == providerError {
		if i := slices.IndexFunc(trials, func(t trial) bool { return t.recovers(f) }); i >= 0 && now.lack == "" {
			p.addition = p.plus(addition{presets: []string{trials[i].name}})
		} else {
			p.advise(ownError)
		}
		return p, false
	}
	r := s.drafter(c)
	for _, d := range f.differences {
		found := r.remedy(f, d)
		i := slices.IndexFunc(trials, func(t trial) bool { return t.covers(f, d, found) })
		switch {
		case now.lack != "" && touches(now.repairs, d.path, found.drafts):
			// Today's rules act here, though the trace cannot show to what end.
		case found.forbids:
			return proposal{advice: []string{found.advice}}, true
		case i >= 0:
			p.addition = p.plus(addition{presets: []string{trials[i].name}})
		case found.advice != "":
			p.advise(found.advice)
		default:
			p.addition = p.plus(addition{drafts: s.unwritten(c, r.widened(found.drafts, added.drafts))})
		}
	}
	return p, false
}

// widened takes the holder of a place whose computed did not help: in a dynamic value, an unknown cannot change its type.
func (r drafter) widened(drafts, tried []draft) []draft {
	for i, d := range drafts {
		for d.verb == rules.Computed && len(d.path) > 1 && r.inDynamic(d.path) && slices.ContainsFunc(tried, func(other draft) bool { return other.covers(d) }) {
			d.path = d.path[:len(d.path)-1]
		}
		drafts[i] = d
	}
	return drafts
}

func (r drafter) inDynamic(path cty.Path) bool {
	field := r.fields[keyOf(path[0])]
	return !field.Block && field.Type == cty.DynamicPseudoType
}

// unwritten leaves out the drafts that today's rules hold already.
func (s *study) unwritten(c *change, drafts []draft) []draft {
	bound, _ := s.rulesFor(c, addition{})
	return slices.DeleteFunc(drafts, func(d draft) bool {
		return slices.ContainsFunc(bound, func(rule *rules.Rule) bool { return rule.When == nil && slices.ContainsFunc(rule.Verbs, d.isIn) })
	})
}

func (d draft) isIn(verb *rules.Verb) bool {
	narrowed := verb.HasKeys() && (d.key == nil || !verb.AcceptsKey(*d.key)) || verb.Where != nil && verb.Where.Text != d.where
	return verb.Name == d.verb && verb.Spelling == d.spelling && (verb.OnChange || !d.onChange) && !narrowed &&
		slices.ContainsFunc(verb.Paths, func(path rules.Path) bool { return path.Covers(d.path) })
}

// preset is a built-in rule set that may be suggested.
type preset struct {
	name  string
	verbs []rules.Name
}

// suggestable leaves out the presets that hide drift.
func suggestable() []preset {
	var presets []preset
	for _, builtIn := range rules.Presets() {
		file, err := builtIn.Parse()
		if err != nil {
			continue
		}
		p := preset{name: builtIn.Name}
		for _, provider := range file.Providers {
			for _, rule := range provider.Rules {
				for _, verb := range rule.Verbs {
					p.verbs = append(p.verbs, verb.Name)
				}
			}
		}
		if slices.Sort(p.verbs); !slices.Contains(p.verbs, rules.Unreturned) {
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
	own  []repair.Repair
	idle int
}

// try returns the presets that act on a change, those that fit it best first.
func (s *study) try(c *change, added addition, presets []preset) []trial {
	var trials []trial
	for _, p := range presets {
		alone := addition{presets: []string{p.name}}
		if len(s.presetVerbs(c, alone, p.name)) == 0 || slices.Contains(added.presets, p.name) || s.uses(c, p.name) {
			continue
		}
		more := added.plus(alone)
		own := s.presetVerbs(c, more, p.name)
		t := trial{name: p.name, assessment: s.assess(c, more)}
		t.own = slices.DeleteFunc(slices.Clone(t.repairs), func(repair repair.Repair) bool { return !slices.Contains(own, repair.Verb) })
		t.idle = len(slices.DeleteFunc(own, func(verb *rules.Verb) bool {
			return slices.ContainsFunc(t.own, func(repair repair.Repair) bool { return repair.Verb == verb })
		}))
		trials = append(trials, t)
	}
	slices.SortStableFunc(trials, func(a, b trial) int { return a.idle - b.idle })
	return trials
}

func (s *study) presetVerbs(c *change, added addition, name string) []*rules.Verb {
	bound, _ := s.rulesFor(c, added)
	var verbs []*rules.Verb
	for _, rule := range bound {
		if rules.Glob("preset " + name + ":*").Matches(rule.Origin) {
			verbs = append(verbs, rule.Verbs...)
		}
	}
	return verbs
}

func (s *study) uses(c *change, name string) bool {
	return s.file != nil && slices.ContainsFunc(s.file.Providers, func(p *rules.Provider) bool {
		return p.Matches(c.first().Process.Provider) && slices.Contains(p.Presets, name)
	})
}

// covers takes a replay's word where it has one. Else the preset must do here what a draft would.
func (t trial) covers(f *failure, d difference, found remedy) bool {
	if t.lack != "" || f.Failure == endlessDiff {
		return len(found.drafts) > 0 && touches(t.own, d.path, found.drafts)
	}
	remains := t.failure != nil && t.failure.stage <= f.stage &&
		slices.ContainsFunc(t.failure.differences, func(other difference) bool { return related(other.path, d.path) })
	return touches(t.own, d.path, nil) && !remains
}

// recovers is for an error of the provider's, which only on_plan_error may stand in for.
func (t trial) recovers(f *failure) bool {
	return (t.failure == nil || t.failure.stage > f.stage) &&
		slices.ContainsFunc(t.own, func(repair repair.Repair) bool { return repair.Verb.Name == rules.OnPlanError })
}
