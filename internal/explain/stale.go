package explain

import (
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
)

// stale returns what a result changed after it was planned as known. Core forgives the legacy SDK that,
// and then fails whatever has used the planned value.
func stale(taken course, r drafter) *failure {
	apply := taken[applying]
	if apply == nil || !accepted(*apply) || !apply.Reply.Legacy {
		return nil
	}
	f := &failure{Verdict: contract.Verdict{Failure: staleValue}, stage: applying}
	for _, d := range resultDifferences(r.fields, *apply) {
		// The SDK turns nulls into zero values in nearly every result.
		if value.OnlyZeros(d.before) && value.OnlyZeros(d.after) {
			continue
		}
		if found := r.remedy(f, d); found.advice == "" && found.drafts[0].verb != rules.Ignore {
			f.differences = append(f.differences, d)
		}
	}
	if len(f.differences) == 0 {
		return nil
	}
	return f
}

// blame is what the trace, as recorded, says of stale values.
type blame struct {
	// suspects holds the stale values that are taken to have caused a failure.
	suspects map[*change][]difference
	// producers are, for a change whose configuration changed, the changes that may have done it.
	producers map[*change][]*change
	// harmless holds the stale values that nothing points to.
	harmless map[*change]*failure
}

// assignBlame goes by the values where a consumer is in the trace. One that is built in, or an output, is not,
// so an apply that did not pass, and that shows no other failure, has all its stale values for suspects.
func (h *history) assignBlame() blame {
	b := blame{map[*change][]difference{}, map[*change][]*change{}, map[*change]*failure{}}
	producers, consumers, explained := map[int][]*change{}, map[*change]*failure{}, map[int]bool{}
	for _, call := range h.others {
		explained[call.Process.Core] = true
	}
	for _, c := range h.changes {
		if f := c.recorded().rejection(c.first().Schema); f != nil {
			if explained[c.steps[f.stage].Process.Core] = true; len(f.configChanges) > 0 {
				consumers[c] = f
			}
		} else if f := stale(c.recorded(), h.drafter(c)); f != nil {
			core := c.steps[applying].Process.Core
			b.harmless[c], producers[core] = f, append(producers[core], c)
		}
	}

	for consumer, f := range consumers {
		b.producers[consumer] = b.findProducers(f, producers[consumer.steps[replanning].Process.Core])
	}
	for core, changes := range producers {
		passed, failed := h.exitOf(changes[0].steps[applying].Process)
		if !explained[core] && (failed || !passed && len(explained) == 0) {
			for _, c := range changes {
				b.suspects[c] = b.harmless[c].differences
			}
		}
	}
	for c := range b.suspects {
		delete(b.harmless, c)
	}
	return b
}

// findProducers takes the values that changed just as the consumer's configuration did or, if none did, all that changed:
// an expression may lie between.
func (b blame) findProducers(consumer *failure, candidates []*change) []*change {
	var found []*change
	for _, c := range candidates {
		for _, d := range b.harmless[c].differences {
			if slices.ContainsFunc(consumer.configChanges, func(used difference) bool {
				return value.Identical(used.before, d.before) && value.Identical(used.after, d.after)
			}) {
				found, b.suspects[c] = append(found, c), append(slices.Clip(b.suspects[c]), d)
			}
		}
	}
	if len(found) > 0 {
		return slices.Compact(found)
	}
	for _, c := range candidates {
		b.suspects[c] = b.harmless[c].differences
	}
	return candidates
}

// suspected cuts a replay's stale values down to those that are blamed.
func (b blame) suspected(c *change, f *failure) *failure {
	if f == nil {
		return nil
	}
	f.differences = slices.DeleteFunc(f.differences, func(d difference) bool {
		return !slices.ContainsFunc(b.suspects[c], func(suspect difference) bool { return related(suspect.path, d.path) })
	})
	if len(f.differences) == 0 {
		return nil
	}
	return f
}
