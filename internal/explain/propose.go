package explain

import (
	"slices"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/normalize"
)

// maxRounds bounds how often a draft is replayed and added to: a repair at one stage can bring a failure at the next to light.
const maxRounds = 6

// propose drafts rules for a failure, replays the change under them, and drafts again for what is left.
func (s *study) propose(c *history.Change, f *diagnose.Failure, today assessment, presets []preset) diagnose.Proposal {
	var p diagnose.Proposal
	now := today
	for range maxRounds {
		if refusal := f.Refusal(); refusal != "" {
			return diagnose.Proposal{Advice: []string{refusal}}
		}
		next, forbidden := s.extend(c, f, now, p.Addition, presets)
		if forbidden {
			return diagnose.Proposal{Advice: next.Advice}
		}
		stuck := diagnose.RulesText("", diagnose.Section{Addition: next.Addition}) == diagnose.RulesText("", diagnose.Section{Addition: p.Addition})
		p = next
		if !stuck {
			now = s.assess(c, p.Addition)
		}
		switch {
		case now.failure == nil && now.lack == "", now.failsWith(diagnose.OwnerUnknown), now.failsWith(diagnose.OwnerContradicted):
			// An owner is settled later, for all the resources of the type together.
			return p
		case (stuck || now.failure == nil) && slices.Contains(p.Advice, diagnose.NoVerb), stuck && now.failure != nil && len(p.Advice) == 0:
			// Part of a repair is worth having only if the user can supply the rest.
			return givenUp(p)
		case stuck || now.failure == nil:
			return p
		}
		f = now.failure
	}
	return diagnose.Proposal{Advice: []string{diagnose.NoVerb}}
}

// givenUp withdraws drafts that do not repair the failure.
func givenUp(tried diagnose.Proposal) diagnose.Proposal {
	var p diagnose.Proposal
	for _, d := range tried.Drafts {
		if d.Verb == normalize.Stable && len(tried.Advice) == 0 {
			p.Advise(diagnose.MadeUp(d))
		}
	}
	if len(p.Advice) == 0 {
		p.Advise(diagnose.NoVerb)
	}
	return p
}

// extend adds a preset or a draft for each difference.
func (s *study) extend(c *history.Change, f *diagnose.Failure, now assessment, added diagnose.Addition, presets []preset) (p diagnose.Proposal, forbidden bool) {
	p.Addition = added
	trials := s.try(c, added, presets)
	if f.Failure == diagnose.ProviderError {
		if i := slices.IndexFunc(trials, func(t trial) bool { return t.recovers(f) }); i >= 0 && now.lack == "" {
			p.Addition = p.Plus(diagnose.Addition{Presets: []string{trials[i].name}})
		} else {
			p.Advise(diagnose.OwnError)
			if f.UnknownInput && f.Stage == diagnose.Planning {
				p.Advise(diagnose.MayBePostponed)
			}
		}
		return p, false
	}
	r := s.drafter(c)
	for _, d := range f.Differences {
		found := r.Remedy(f, d)
		i := slices.IndexFunc(trials, func(t trial) bool { return t.covers(f, d, found) })
		switch {
		case now.lack != "" && touches(now.repairs, d.Path, found.Drafts):
			// Today's rules act here, although the trace cannot show the outcome.
		case found.Forbids:
			return diagnose.Proposal{Advice: []string{found.Advice}}, true
		case i >= 0:
			p.Addition = p.Plus(diagnose.Addition{Presets: []string{trials[i].name}, Drafts: trials[i].answering(d, found)})
		case found.Advice != "":
			p.Advise(found.Advice)
		default:
			p.Addition = p.Plus(diagnose.Addition{Drafts: s.unwritten(c, r.Widened(found.Drafts, added.Drafts))})
		}
	}
	return p, false
}

// unwritten leaves out the drafts that today's rules hold already.
func (s *study) unwritten(c *history.Change, drafts []diagnose.Draft) []diagnose.Draft {
	bound, _ := s.rulesFor(c, diagnose.Addition{})
	return slices.DeleteFunc(drafts, func(d diagnose.Draft) bool {
		return slices.ContainsFunc(bound, func(rule *rules.Rule) bool {
			return (rule.When == nil || rule.When.Text == d.When) && slices.ContainsFunc(rule.Verbs, d.IsIn)
		})
	})
}
