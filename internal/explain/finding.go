package explain

import (
	"encoding/json"
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/normalize"
)

// Status is what became of a failure.
type Status string

// Replay has the first three, and Explain all but CannotTell.
const (
	// Fails is a failure that core would still report.
	Fails Status = "fails"
	// Repaired is one that today's rules repair.
	Repaired   Status = "repaired"
	CannotTell Status = "cannot tell"
	// Proven is one that a drafted rule repairs in a replay, and Unproven one whose replay needs what the trace lacks.
	Proven   Status = "proven"
	Unproven Status = "unproven"
)

// Finding is one failure, in all the resources that have just the same. It holds paths, and never a value.
type Finding struct {
	Provider string `json:"provider,omitempty"`
	Type     string `json:"type,omitempty"`
	// Error is core's summary, or ours for what core does not report. It is empty where the trace shows no failure.
	Error       string       `json:"error,omitempty"`
	Step        string       `json:"step"`
	Differences []Difference `json:"differences,omitempty"`
	Status      Status       `json:"status"`
	// Lacks is what the trace would need to tell.
	Lacks string `json:"lacks,omitempty"`
	// Rules names the verbs and presets that are drafted for it.
	Rules  []string `json:"rules,omitempty"`
	Advice []string `json:"advice,omitempty"`
	// Calls are for `trace show --call`.
	Calls []string `json:"calls"`
}

// Difference is what happened at one path.
type Difference struct {
	Path string `json:"path"`
	What string `json:"what"`
}

const ambiguousPairing = "Several resources of this type look the same to the provider, and with another of their plans this re-plan would pass. " +
	"If Terraform did not report this error, disregard it."

func (s *study) finding(c *change, f *failure, status Status) Finding {
	found := callFinding(c.steps[f.stage].Call, f.Failure, status)
	found.Step, found.Differences = f.stage.String(), s.drafter(c).list(f)
	if c.ambiguous && f.stage == replanning {
		found.Advice = []string{ambiguousPairing}
	}
	return found
}

func callFinding(call *trace.Call, summary contract.Failure, status Status) Finding {
	return Finding{Provider: call.Process.Provider, Type: call.Type, Error: string(summary), Step: string(call.RPC), Status: status, Calls: []string{call.ID()}}
}

// list gives a failure's differences, and core's own words for what is not one.
func (r drafter) list(f *failure) []Difference {
	var listed []Difference
	seen := map[Difference]bool{}
	add := func(d Difference) {
		if !seen[d] {
			seen[d], listed = true, append(listed, d)
		}
	}
	for _, v := range f.Violations {
		if len(v.Path) == 0 || len(f.differences) == 0 {
			add(Difference{normalize.Format(v.Path), v.Detail})
		}
	}
	for _, d := range f.configChanges {
		add(Difference{normalize.Format(d.path), "in the configuration, " + r.describe(d)})
	}
	for _, d := range f.differences {
		if len(f.configChanges) == 0 {
			add(Difference{normalize.Format(d.path), r.remedy(f, d).what})
		}
	}
	return listed
}

// otherFindings are about calls that no rule can reach.
func (h *history) otherFindings() []Finding {
	var found []Finding
	for _, call := range h.others {
		f := callFinding(call, providerError, Fails)
		switch {
		case call.Unfinished:
			f.Error, f.Advice = string(unfinished), []string{cutShort}
		case len(call.Upstream) == 0:
			// The shim refused, as it does for a mistake in rules that may have been mended since.
			continue
		default:
			f.Advice = []string{ownError}
		}
		found = append(found, f)
	}
	return found
}

// unseen is for a trace with no finding whose last command failed all the same.
func (h *history) unseen(status Status) []Finding {
	if len(h.commands) == 0 || h.commands[len(h.commands)-1].Exit != exitFailed {
		return []Finding{}
	}
	f := Finding{Error: "Terraform failed outside the provider calls that were traced", Step: h.commands[len(h.commands)-1].Command, Status: status, Calls: []string{}}
	if status == CannotTell {
		f.Lacks = "the cause"
	} else {
		f.Advice = []string{"The cause is in Terraform's own output: an error in the configuration or the rules, say, or an apply that was not approved."}
	}
	return []Finding{f}
}

// merged makes one finding of those that differ only in their calls.
func merged(findings []Finding) []Finding {
	all, index := []Finding{}, map[string]int{}
	for _, f := range findings {
		calls := f.Calls
		f.Calls = nil
		key, _ := json.Marshal(f) // It has only strings.
		i, ok := index[string(key)]
		if !ok {
			i, index[string(key)], all = len(all), len(all), append(all, f)
		}
		all[i].Calls = append(all[i].Calls, calls...)
	}
	return all
}

func anyHas(findings []Finding, statuses ...Status) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return slices.Contains(statuses, f.Status) })
}
