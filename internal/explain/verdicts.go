package explain

import (
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/trace"
)

// Verdicts is what core would say of a trace under today's rules.
type Verdicts struct {
	// OK is false if core would report anything, or if there is no telling.
	OK bool `json:"ok"`
	// Changes counts the plans and applies of one resource each that were replayed.
	Changes  int       `json:"changes"`
	Findings []Finding `json:"findings"`
}

// Replay runs a trace through the rules, which may be nil.
func Replay(t *trace.Trace, file *rules.File) (Verdicts, error) {
	s, err := newStudy(t, file, Options{})
	if err != nil {
		return Verdicts{}, err
	}
	var found []Finding
	all := s.assessAll(s.assessToday)
	for _, c := range s.Changes {
		switch a, was := all[c], s.recordedFailure(c); {
		case a.failure != nil:
			found = append(found, s.finding(c, a.failure, Fails))
		case a.lack != "":
			f := callFinding(c.First().Call(), "", CannotTell)
			f.Step = a.lackAt.String()
			if was != nil {
				f = s.finding(c, was, CannotTell)
			}
			f.Lacks = a.lack
			found = append(found, f)
		case was != nil:
			found = append(found, s.finding(c, was, Repaired))
		}
	}
	for _, call := range s.Others {
		if f, ok := s.otherFinding(call); ok {
			f.Advice = nil
			found = append(found, f)
		}
	}
	for _, call := range s.Omitted {
		f := callFinding(call, "", CannotTell)
		f.Lacks = "the values of this call: " + call.Omitted
		found = append(found, f)
	}
	findings := merged(found)
	if gaps, _ := s.gaps(); len(gaps) > 0 {
		findings = append(findings, incompleteFinding(gaps))
	}
	if len(findings) == 0 {
		findings = s.unseen(CannotTell)
	}
	return Verdicts{!anyHas(findings, Fails, CannotTell), len(s.Changes), findings}, nil
}

func (s *study) recordedFailure(c *history.Change) *diagnose.Failure {
	bound, _ := s.rulesFor(c, diagnose.Addition{})
	f, _ := s.judge(c, c.Recorded(), bound)
	return f
}
