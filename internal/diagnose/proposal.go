package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/normalize"
)

// Proposal is what to add for one change, and what to do about the rest.
type Proposal struct {
	Addition
	Advice []string
}

// Advise adds advice once.
func (p *Proposal) Advise(advice string) {
	if !slices.Contains(p.Advice, advice) {
		p.Advice = append(p.Advice, advice)
	}
}

// propose drafts with no replay to test the drafts on.
func (r Drafter) propose(f *Failure) Proposal {
	if refusal := f.Refusal(); refusal != "" {
		return Proposal{Advice: []string{refusal}}
	}
	var p Proposal
	for _, d := range f.Differences {
		switch found := r.Remedy(f, d); {
		case found.Forbids:
			return Proposal{Advice: []string{found.Advice}}
		case found.Advice != "":
			p.Advise(found.Advice)
		default:
			p.Addition = p.Plus(Addition{Drafts: found.Drafts})
		}
	}
	return p
}

// Widened moves a computed that was tried in vain up to the enclosing object: in a dynamic value, an unknown cannot change its type.
func (r Drafter) Widened(drafts, tried []Draft) []Draft {
	for i, d := range drafts {
		for d.Verb == normalize.Computed && len(d.Path) > 1 && r.inDynamic(d.Path) && slices.ContainsFunc(tried, func(other Draft) bool { return other.covers(d) }) {
			d.Path = d.Path[:len(d.Path)-1]
		}
		drafts[i] = d
	}
	return drafts
}

func (r Drafter) inDynamic(path cty.Path) bool {
	field := r.Fields[keyOf(path[0])]
	return !field.Block && field.Type == cty.DynamicPseudoType
}
