package explain

import (
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// stale returns what a result changed after it was planned as known. Core forgives the legacy SDK that,
// and then fails whatever has used the planned value.
func stale(taken diagnose.Course, r diagnose.Drafter) *diagnose.Failure {
	apply := taken[diagnose.Applying]
	if apply == nil || !apply.Accepted() || !apply.Reply.Legacy {
		return nil
	}
	f := &diagnose.Failure{Verdict: contract.Verdict{Failure: diagnose.StaleValue}, Stage: diagnose.Applying}
	for _, d := range r.ResultDifferences(*apply) {
		// The SDK turns nulls into zero values in nearly every result.
		if value.OnlyZeros(d.Before) && value.OnlyZeros(d.After) {
			continue
		}
		if found := r.Remedy(f, d); found.Advice == "" && found.Drafts[0].Verb != normalize.Ignore {
			f.Differences = append(f.Differences, d)
		}
	}
	if len(f.Differences) == 0 {
		return nil
	}
	return f
}

// blame is what the trace, as recorded, says of stale values.
type blame struct {
	// suspects holds the stale values that are taken to have caused a failure.
	suspects map[*history.Change][]diagnose.Difference
	// producers are, for a change whose configuration changed, the changes that may have done it.
	producers map[*history.Change][]*history.Change
	// harmless holds the stale values that nothing points to.
	harmless map[*history.Change]*diagnose.Failure
	// lagging are the changes that the plan after an apply makes because of a stale value, and laggedBy their types for each producer.
	lagging  map[*history.Change]bool
	laggedBy map[*history.Change][]string
}

// assignBlame matches stale values to the consumers that failed. A terraform_data or an output is in no trace,
// so where an apply did not pass and shows no other failure, all its stale values are suspects.
func (s *study) assignBlame() blame {
	b := blame{map[*history.Change][]diagnose.Difference{}, map[*history.Change][]*history.Change{}, map[*history.Change]*diagnose.Failure{}, map[*history.Change]bool{}, map[*history.Change][]string{}}
	producers, consumers, explained := map[int][]*history.Change{}, map[*history.Change]*diagnose.Failure{}, map[int]bool{}
	for _, call := range s.Others {
		explained[call.Process.Core] = true
	}
	for _, c := range s.Changes {
		if f := s.typeOf(c).Rejection(c.Recorded()); f != nil {
			explained[c.Steps[f.Stage].Process.Core] = true
			if len(f.ConfigChanges) > 0 {
				consumers[c] = f
			}
		} else if f := stale(c.Recorded(), s.drafter(c)); f != nil {
			core := c.Steps[diagnose.Applying].Process.Core
			b.harmless[c], producers[core] = f, append(producers[core], c)
		}
	}

	for consumer, f := range consumers {
		b.producers[consumer] = b.findProducers(f.ConfigChanges, producers[consumer.Steps[diagnose.Replanning].Process.Core])
	}
	for core, changes := range producers {
		passed, failed := s.ExitOf(changes[0].Steps[diagnose.Applying].Process)
		if !explained[core] && (failed || !passed && len(explained) == 0) {
			for _, c := range changes {
				b.suspects[c] = b.harmless[c].Differences
			}
		}
	}
	s.blameLag(b)
	for c := range b.suspects {
		delete(b.harmless, c)
	}
	return b
}

// findProducers suspects the stale values that changed just as a consumer's configuration did. If none did, it suspects
// them all, since an expression may lie between the producer and the consumer.
func (b blame) findProducers(configChanges []diagnose.Difference, candidates []*history.Change) (found []*history.Change) {
	moves := map[[2]string]bool{}
	moveOf := func(d diagnose.Difference) [2]string {
		if value.IsPrimitive(d.Before) && value.IsPrimitive(d.After) {
			// Core converts a number for an argument that takes a string.
			return [2]string{value.Text(d.Before), value.Text(d.After)}
		}
		return [2]string{d.Before.GoString(), d.After.GoString()}
	}
	for _, used := range configChanges {
		moves[moveOf(used)] = true
	}
	for _, c := range candidates {
		for _, d := range b.harmless[c].Differences {
			if moves[moveOf(d)] {
				found, b.suspects[c] = append(found, c), append(slices.Clip(b.suspects[c]), d)
			}
		}
	}
	if len(found) > 0 {
		return slices.Compact(found)
	}
	for _, c := range candidates {
		b.suspects[c] = b.harmless[c].Differences
	}
	return candidates
}

// suspected cuts a replay's stale values down to those that are blamed.
func (b blame) suspected(c *history.Change, f *diagnose.Failure) *diagnose.Failure {
	if f == nil {
		return nil
	}
	f.Differences = slices.DeleteFunc(f.Differences, func(d diagnose.Difference) bool {
		return !slices.ContainsFunc(b.suspects[c], func(suspect diagnose.Difference) bool { return diagnose.Related(suspect.Path, d.Path) })
	})
	if len(f.Differences) == 0 {
		return nil
	}
	return f
}
