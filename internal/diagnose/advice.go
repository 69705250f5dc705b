package diagnose

import (
	"fmt"
	"strings"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

const pathsInAdvice = 20

// Advise returns a warning for a live reply to Plan or Apply that core is about to reject, or nil.
// It cannot see an inconsistent final plan: the first plan was made in another process, and nothing of it comes back.
func Advise(provider string, fields schema.Object, request wire.Request, reply wire.Reply) *wire.Diagnostic {
	var f *Failure
	r := Drafter{Type: Type{Fields: fields}}
	switch m := (wire.Messages{Request: request, Reply: reply}); {
	case request.RPC == wire.Apply && checksResult(m):
		f = r.judgeApply(m)
	case request.RPC == wire.Plan && m.Accepted():
		f = r.judgePlan(m, Planning)
	case request.RPC == wire.Plan:
		return TooEarly{Messages: m, Provider: provider, Fields: fields, ProviderUnknown: true}.Advise()
	}
	if f == nil {
		return nil
	}

	var listed []string
	for _, d := range r.List(f) {
		listed = append(listed, "  "+d.String())
	}
	lines := append([]string{fmt.Sprintf("In %s, %s:", request.Type, sides(f))}, brief.Lines(listed, pathsInAdvice, "  ")...)
	p := r.propose(f)
	for _, advice := range p.Advice {
		lines = append(lines, "", advice)
	}
	if text := RulesText(provider, Section{Addition: p.Addition, Name: request.Type}); text != "" {
		lines = append(lines, "", "To repair it, add this to .tfshim.hcl:", "", indented(text))
	}
	return &wire.Diagnostic{Severity: wire.Warning, Summary: "tfshim: why this " + request.Type + " is rejected", Detail: strings.Join(lines, "\n")}
}

// indented shifts a text right. In a diagnostic, that also keeps core from wrapping the lines.
func indented(text string) string {
	return "  " + strings.ReplaceAll(strings.Trim(text, "\n"), "\n", "\n  ")
}

func sides(f *Failure) string {
	if f.Failure == contract.InvalidPlan {
		return "from the configuration to the plan"
	}
	return "from the plan to the result"
}
