package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
)

// Status is what became of a failure.
type Status string

// Only Explain gives Proven and Unproven.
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
	// MendedByAuto says that core showed no error, thanks to auto. AutoWouldMend is for an error that core did show.
	MendedByAuto  bool `json:"mended_by_auto,omitempty"`
	AutoWouldMend bool `json:"-"`
	// Quoted is core's error with its values masked, for a bug report.
	Quoted []string `json:"-"`
	Whence
}

const ambiguousPairing = "Several resources of this type look the same to the provider, so this re-plan may have been compared with the wrong resource's plan. " +
	"If Terraform did not report this error, disregard it."

func (s *study) finding(c *history.Change, f *diagnose.Failure, status Status) Finding {
	found := callFinding(c.Steps[f.Stage].Call(), f.Failure, status)
	found.Step, found.Differences = f.Stage.String(), s.drafter(c).List(f)
	found.Addresses = s.addressOf(c)
	if c.Rehearsed {
		found.Step = "rehearsal"
	}
	if c.Ambiguous && f.Stage == diagnose.Replanning {
		found.Advice = []string{ambiguousPairing}
	}
	return found
}

func callFinding(call *trace.Call, summary contract.Failure, status Status) Finding {
	return Finding{Provider: call.Process.Provider, Type: call.Type, Error: string(summary), Step: string(call.RPC), Status: status, Whence: Whence{Calls: []string{call.ID()}, Last: call.Process.Start}}
}

// unseen returns a finding if the last command failed although the trace shows no failure.
func (s *study) unseen(status Status) []Finding {
	if len(s.Commands) == 0 || s.Commands[len(s.Commands)-1].Exit != history.ExitFailed {
		return []Finding{}
	}
	f := Finding{Error: "Terraform failed outside the provider calls that were traced", Step: s.Commands[len(s.Commands)-1].Command, Status: status, Whence: Whence{Calls: []string{}}}
	if status == CannotTell {
		f.Lacks = "the cause"
	} else {
		f.Advice = []string{"The cause is in Terraform's own output: an error in the configuration or the rules, say, or an apply that was not approved. " +
			"If the error blames a provider that the trace does not hold, save the output and give it to `tfshim explain`."}
	}
	return []Finding{f}
}

func anyHas(findings []Finding, statuses ...Status) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return slices.Contains(statuses, f.Status) })
}

// IsNews reports whether the finding tells the user more than core's own error did.
func (f Finding) IsNews() bool {
	shown := f.Error == string(diagnose.ProviderError) && len(f.Rules) == 0 || diagnose.OwnerAdvice(contract.Failure(f.Error)) != ""
	return len(f.Calls) > 0 && f.Status != Repaired && !shown && f.Error != string(diagnose.EndlessDiff)
}

// Summary is the finding in one line.
func (f Finding) Summary() string {
	var paths []string
	for _, d := range f.Differences {
		if d.Path != "" {
			paths = append(paths, d.Path)
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%s: %s, at %s", cmp.Or(f.Type, f.Provider), f.Error, some(slices.Compact(paths))), ", at ")
}
