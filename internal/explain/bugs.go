package explain

import (
	"errors"
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
)

// Bug is a finding as the provider's maintainers need it. From a log it has only the Finding and the Version.
type Bug struct {
	Finding
	Version, CoreVersion string
	Protocol             int
	// Table is of one of the resources. It has no columns for a call that is no step of a change.
	Table                history.Table
	Ambiguous, Rehearsed bool
}

// Paths returns where the finding's differences are.
func (f Finding) Paths() []string {
	var paths []string
	for _, d := range f.Differences {
		paths = append(paths, d.Path)
	}
	return paths
}

// IsAboutProvider is false for what core or the shim did by itself.
func (f Finding) IsAboutProvider() bool {
	others := []contract.Failure{diagnose.AmbiguousItems, diagnose.OwnerUnknown, diagnose.OwnerContradicted, conditionalTypes}
	return f.Provider != "" && !slices.Contains(others, contract.Failure(f.Error))
}

// Bugs returns what the providers did wrong. It reads the trace masked, and without rules, since a bug that they repair is still one.
func Bugs(t *trace.Trace) ([]Bug, error) {
	s, err := newStudy(t.Masked(), nil)
	if err != nil {
		return nil, err
	}
	changes, processes := map[string]*history.Change{}, map[string]*trace.Process{}
	for _, call := range s.Others {
		processes[call.ID()] = call.Process
	}
	for _, c := range s.Changes {
		for _, id := range c.Calls() {
			// A rehearsal shares its first plan with the real change, which comes first.
			if changes[id] == nil {
				changes[id], processes[id] = c, c.First().Process
			}
		}
	}
	var bugs []Bug
	for _, f := range slices.DeleteFunc(s.explain(false).Findings, func(f Finding) bool { return !f.IsAboutProvider() }) {
		last := f.Calls[len(f.Calls)-1]
		p, c := processes[last], changes[last]
		bug := Bug{Finding: f, Version: p.Version, CoreVersion: p.CoreVersion, Protocol: p.Protocol}
		if c != nil {
			if s.inputChanged(c) {
				continue
			}
			bug.Table, bug.Ambiguous, bug.Rehearsed = c.Overview().Table, c.Ambiguous, c.Rehearsed
		}
		bugs = append(bugs, bug)
	}
	if gaps, _ := s.gaps(); len(bugs) == 0 && len(gaps) > 0 {
		return nil, errors.New("there is no telling whether a provider is at fault. " + gaps[0])
	}
	return bugs, nil
}

// inputChanged reports whether core blames the provider for a configuration that changed after the plan.
func (s *study) inputChanged(c *history.Change) bool {
	f := s.recordedFailure(c)
	return f != nil && len(f.ConfigChanges) > 0
}
