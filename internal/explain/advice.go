package explain

import (
	"fmt"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

const pathsInAdvice = 20

// Advise returns a warning for a live reply to Plan or Apply that core is about to reject, or nil.
// It cannot see an inconsistent final plan: the first plan was made in another process, and nothing of it comes back.
func Advise(provider string, fields schema.Object, request wire.Request, reply wire.Reply) *wire.Diagnostic {
	var f *failure
	switch m := (trace.Messages{Request: request, Reply: reply}); {
	case request.RPC == wire.Apply && checksResult(m):
		f = judgeApply(fields, m)
	case request.RPC == wire.Plan && accepted(m):
		f = judgePlan(fields, m, planning)
	}
	if f == nil {
		return nil
	}

	r := drafter{fields: fields, judge: repair.Values{}}
	lines := []string{fmt.Sprintf("In %s, %s:", request.Type, sides(f))}
	listed := r.list(f)
	for _, d := range listed[:min(len(listed), pathsInAdvice)] {
		lines = append(lines, "  "+d.String())
	}
	if len(listed) > pathsInAdvice {
		lines = append(lines, fmt.Sprintf("  and %d more", len(listed)-pathsInAdvice))
	}
	p := r.propose(f)
	for _, advice := range p.advice {
		lines = append(lines, "", advice)
	}
	if text := rulesText(provider, section{addition: p.addition, name: request.Type}); text != "" {
		// Core wraps the lines that are not indented.
		lines = append(lines, "", "To repair it, add this to .tfshim.hcl:", "", "  "+strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n  "))
	}
	return &wire.Diagnostic{Severity: wire.Warning, Summary: "tfshim: why this " + request.Type + " is rejected", Detail: strings.Join(lines, "\n")}
}

func sides(f *failure) string {
	if f.Failure == contract.InvalidPlan {
		return "from the configuration to the plan"
	}
	return "from the plan to the result"
}

// propose drafts with no replay to test the drafts on.
func (r drafter) propose(f *failure) proposal {
	if refusal := f.refusal(); refusal != "" {
		return proposal{advice: []string{refusal}}
	}
	var p proposal
	for _, d := range f.differences {
		switch found := r.remedy(f, d); {
		case found.forbids:
			return proposal{advice: []string{found.advice}}
		case found.advice != "":
			p.advise(found.advice)
		default:
			p.addition = p.plus(addition{drafts: found.drafts})
		}
	}
	return p
}

func (d Difference) String() string {
	if d.Path == "" {
		return d.What
	}
	return d.Path + ": " + d.What
}
