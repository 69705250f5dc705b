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
	var changes []diagnose.Difference
	since, types, consumers := s.LastApply, map[string]bool{}, map[*history.Change]bool{}
	for _, c := range s.Changes {
		if changed := s.changedAcrossApply(c); len(changed) > 0 {
			changes, since = append(changes, changed...), min(since, c.Earlier.Steps[diagnose.Planning].Run)
			consumers[c], types[c.First().Type] = true, true
		}
	}
	candidates := slices.DeleteFunc(slices.Collect(maps.Keys(b.harmless)), func(producer *history.Change) bool {
		return len(consumers) == 0 || producer.Steps[diagnose.Applying].Run < since || consumers[producer.Later]
	})
	for _, producer := range b.findProducers(changes, candidates) {
		b.laggedBy[producer] = slices.Sorted(maps.Keys(types))
	}
	for c := range consumers {
		b.lagging[c] = len(candidates) > 0
	}
}

// changedAcrossApply returns the configured values that differ between the last apply's own plan, which left the resource
// alone, and the plan after that apply.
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
