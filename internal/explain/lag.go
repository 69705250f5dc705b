package explain

import (
	"maps"
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/value"
)

// blameLag looks for consumers that lag one apply behind. Where a stale value is a consumer's only change, core plans none
// for it and nothing fails; the next plan then finds that its configuration has changed.
func (s *study) blameLag(b blame) {
	if len(b.harmless) == 0 {
		return
	}
	// The values that each consumer's configuration went from and to, and the types of the consumers.
	moves, types := map[[2]string]bool{}, map[string]bool{}
	since := s.LastApply
	consumers := map[*history.Change]bool{}
	for _, c := range s.Changes {
		for _, d := range s.changedAcrossApply(c) {
			moves[[2]string{value.Text(d.Before), value.Text(d.After)}], types[c.First().Type] = true, true
			consumers[c], since = true, min(since, c.Earlier.Steps[diagnose.Planning].Run)
		}
	}
	exact, all := map[*history.Change][]diagnose.Difference{}, map[*history.Change][]diagnose.Difference{}
	for producer, f := range b.harmless {
		for _, d := range f.Differences {
			if len(consumers) == 0 || producer.Steps[diagnose.Applying].Run < since || consumers[producer.Later] {
				break
			}
			all[producer] = append(all[producer], d)
			if value.IsPrimitive(d.Before) && value.IsPrimitive(d.After) && moves[[2]string{value.Text(d.Before), value.Text(d.After)}] {
				exact[producer] = append(exact[producer], d)
			}
		}
	}
	// An expression may lie between the two.
	if len(exact) == 0 {
		exact = all
	}
	for producer, differences := range exact {
		b.suspects[producer], b.laggedBy[producer] = append(b.suspects[producer], differences...), slices.Sorted(maps.Keys(types))
	}
	for c := range consumers {
		b.lagging[c] = len(exact) > 0
	}
}

// changedAcrossApply returns the values of a configuration that are others in the plan after the last apply than in that
// apply's own plan, which left the resource alone.
func (s *study) changedAcrossApply(c *history.Change) []diagnose.Difference {
	if c.Earlier == nil || c.Later != nil || c.Steps[diagnose.Planning].Run < s.LastApply || c.Earlier.Steps[diagnose.Planning].Run > s.LastApply {
		return nil
	}
	earlier, accepted := c.Earlier.Plan()
	if !accepted || diagnose.ActionOf(c.First().Schema, earlier) != contract.NoOp {
		return nil
	}
	changed := s.typeOf(c).ConfigChanges(earlier, c.Steps[diagnose.Planning].Core())
	return slices.DeleteFunc(changed, func(d diagnose.Difference) bool { return !value.IsPrimitive(d.Before) || !value.IsPrimitive(d.After) })
}
