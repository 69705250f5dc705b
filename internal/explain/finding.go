package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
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
	Error       string          `json:"error,omitempty"`
	Step        string          `json:"step"`
	Differences []diagnose.Line `json:"differences,omitempty"`
	Status      Status          `json:"status"`
	// Lacks is what the trace would need to tell.
	Lacks string `json:"lacks,omitempty"`
	// Rules names the verbs and presets that are drafted for it.
	Rules  []string `json:"rules,omitempty"`
	Advice []string `json:"advice,omitempty"`
	// Calls are for `trace show --call`.
	Calls []string `json:"calls"`
	// Last is when the process of the last of them started.
	Last time.Time `json:"-"`
}

const ambiguousPairing = "Several resources of this type look the same to the provider, and with another of their plans this re-plan would pass. " +
	"If Terraform did not report this error, disregard it."

func (s *study) finding(c *history.Change, f *diagnose.Failure, status Status) Finding {
	found := callFinding(c.Steps[f.Stage].Call(), f.Failure, status)
	found.Step, found.Differences = f.Stage.String(), s.drafter(c).List(f)
	if c.Rehearsed {
		found.Step = "rehearsal"
	}
	if c.Ambiguous && f.Stage == diagnose.Replanning {
		found.Advice = []string{ambiguousPairing}
	}
	return found
}

func callFinding(call *trace.Call, summary contract.Failure, status Status) Finding {
	return Finding{Provider: call.Process.Provider, Type: call.Type, Error: string(summary), Step: string(call.RPC), Status: status, Calls: []string{call.ID()}, Last: call.Process.Start}
}

// otherFindings are about calls that no rule can reach.
func (h *study) otherFindings() []Finding {
	var found []Finding
	for _, call := range h.Others {
		f := callFinding(call, diagnose.ProviderError, Fails)
		switch {
		case call.Unfinished:
			f.Error, f.Advice = string(diagnose.Unfinished), []string{diagnose.CutShort}
		case len(call.Upstream) == 0:
			// The shim refused, as it does for a mistake in rules that may have been mended since.
			continue
		default:
			f.Advice = []string{diagnose.OwnError}
		}
		found = append(found, f)
	}
	return found
}

// unseen is for a trace with no finding whose last command failed all the same.
func (h *study) unseen(status Status) []Finding {
	if len(h.Commands) == 0 || h.Commands[len(h.Commands)-1].Exit != history.ExitFailed {
		return []Finding{}
	}
	f := Finding{Error: "Terraform failed outside the provider calls that were traced", Step: h.Commands[len(h.Commands)-1].Command, Status: status, Calls: []string{}}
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
		if f.Last.After(all[i].Last) {
			all[i].Last = f.Last
		}
	}
	return all
}

func anyHas(findings []Finding, statuses ...Status) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return slices.Contains(statuses, f.Status) })
}

// IsNews reports whether the finding says more of a failed run than core's own error has.
func (f Finding) IsNews() bool {
	shown := f.Error == string(diagnose.ProviderError) && len(f.Rules) == 0
	return f.Type != "" && f.Status != Repaired && !shown && f.Error != string(diagnose.EndlessDiff)
}

// Summary is the finding in one line.
func (f Finding) Summary() string {
	var paths []string
	for _, d := range f.Differences {
		if d.Path != "" {
			paths = append(paths, d.Path)
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s, at %s", f.Type, f.Error, some(slices.Compact(paths))), ", at ")
}
