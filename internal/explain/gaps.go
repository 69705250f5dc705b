package explain

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
)

// incomplete is the Error of the finding that stands for a trace's gaps.
const incomplete = "The trace is incomplete"

// gaps says where the trace cannot show a failure. Those in commands before a recording's last plan are earlier ones.
func (s *study) gaps() (current, earlier []string) {
	all := slices.Clone(s.Gaps)
	var first, firstCurrent *trace.Process
	for _, p := range s.Processes {
		if p.Exit > history.ExitSignalled {
			all = append(all, trace.Gap{Superseded: p.Superseded, Text: fmt.Sprintf("a signal ended the command before it was done, with the exit code %d", p.Exit)})
		}
		if p.Command != "" {
			continue
		}
		switch {
		case p.Full:
			all = append(all, trace.Gap{Superseded: p.Superseded,
				Text: "the recording reached its size limit, and lacks the later calls of " + p.Provider + ". `tfshim run --trace DIR` has no limit"})
		case !p.Ended:
			all = append(all, trace.Gap{Superseded: p.Superseded,
				Text: "the calls of " + p.Provider + " break off. Its process or Terraform was killed or is still running, or the disk was full"})
		}
		first = cmp.Or(first, p)
		if !p.Superseded {
			firstCurrent = cmp.Or(firstCurrent, p)
		}
		if !areComparable(p, first) {
			all = append(all, trace.Gap{Superseded: p.Superseded || areComparable(p, firstCurrent),
				Text: "some runs were recorded under another key or in another format, so a plan in one cannot be compared with an apply in the other"})
		}
	}
	for _, c := range s.Changes {
		if replan := c.Steps[diagnose.Replanning]; s.mayHideAFailure(c) {
			all = append(all, trace.Gap{Superseded: replan.Call().Process.Superseded,
				Text: `the plan of a change that was not applied is not in it, so it cannot show an "inconsistent final plan"`})
		}
	}
	for _, gap := range all {
		if gap.Superseded {
			earlier = append(earlier, fmt.Sprintf("The recording of an earlier command is incomplete: %s.", gap.Text))
		} else {
			current = append(current, fmt.Sprintf("%s: %s.", incomplete, gap.Text))
		}
	}
	return current, earlier
}

// mayHideAFailure reports whether core went no further than a re-plan that has no first plan to be compared with, as when
// another plan was made between a saved plan and its apply.
func (s *study) mayHideAFailure(c *history.Change) bool {
	replan := c.Steps[diagnose.Replanning]
	if replan == nil || c.Steps[diagnose.Planning] != nil || c.Steps[diagnose.Applying] != nil {
		return false
	}
	passed, _ := s.ExitOf(replan.Call().Process)
	if passed || !replan.Core().Accepted() || s.recordedFailure(c) != nil {
		return false
	}
	return diagnose.ActionOf(replan.Schema, replan.Core()) != contract.NoOp
}

func areComparable(a, b *trace.Process) bool { return a.Key == b.Key && a.Format == b.Format }

// unjudged names the calls that were recorded without their values.
func (s *study) unjudged() []string {
	var notes []string
	for _, call := range s.Omitted {
		notes = append(notes, fmt.Sprintf("A call about %s could not be judged: %s.", call.Type, call.Omitted))
	}
	return notes
}

// incompleteFinding keeps a trace with gaps from being read as one with no failure.
func incompleteFinding(gaps []string) Finding {
	return Finding{
		Error: incomplete, Step: "recording", Status: CannotTell, Lacks: "calls in which a failure could show", Whence: Whence{Calls: []string{}},
		Advice: append(slices.Compact(slices.Sorted(slices.Values(gaps))),
			"Give Terraform's own output to `tfshim explain`, or run the command again through `tfshim run`."),
	}
}

// IsGap reports whether the finding stands for what the trace lacks, and for no failure that it shows.
func (f Finding) IsGap() bool { return f.Error == incomplete }
