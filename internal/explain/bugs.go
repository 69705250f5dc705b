package explain

import (
	"cmp"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/corelog"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
)

// Bug is a finding as the provider's maintainers need it. From a log it has only the Finding and the Version.
type Bug struct {
	Finding
	Version, CoreVersion string
	// Kind is the kind of a Kubernetes manifest.
	Kind     string
	Protocol int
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
func Bugs(t *trace.Trace, options Options) ([]Bug, error) {
	s, err := newStudy(t.Masked(), nil, Options{NoPresets: true, State: options.State})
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
	for _, f := range slices.DeleteFunc(s.explain().Findings, func(f Finding) bool { return !f.IsAboutProvider() }) {
		last := f.Calls[len(f.Calls)-1]
		p, c := processes[last], changes[last]
		bug := Bug{Finding: f, Version: p.Version, CoreVersion: p.CoreVersion, Protocol: p.Protocol}
		if c != nil {
			failure := cmp.Or(s.recordedFailure(c), s.assessToday(c).failure, &diagnose.Failure{})
			if len(failure.ConfigChanges) > 0 {
				// Core blames the provider for a configuration that changed after the plan.
				continue
			}
			_, bug.Kind = s.kindOf(c)
			bug.Quoted = quoted(failure, c.First().Schema)
			bug.Table, bug.Ambiguous, bug.Rehearsed = c.Overview().Table, c.Ambiguous, c.Rehearsed
		}
		bugs = append(bugs, bug)
	}
	if gaps, _ := s.gaps(); len(bugs) == 0 && len(gaps) > 0 {
		return nil, errors.New("there is no telling whether a provider is at fault. " + gaps[0])
	}
	return bugs, nil
}

// quoted words a failure's violations as core's errors do.
func quoted(f *diagnose.Failure, fields schema.Object) (lines []string) {
	for _, v := range f.Violations {
		fault := corelog.Fault{Kind: v.Kind, Path: v.Path, Before: cty.True, After: cty.True}
		if i := slices.IndexFunc(f.Differences, func(d diagnose.Difference) bool { return value.PathName(d.Path) == value.PathName(v.Path) }); i >= 0 {
			fault.Before, fault.After = f.Differences[i].Before, f.Differences[i].After
		}
		lines = append(lines, fault.Masked(fields))
	}
	return lines
}
