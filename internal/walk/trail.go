package walk

import (
	"maps"
	"math/bits"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// fewPatterns can each be tried on every key. More are looked up by how the key starts.
const fewPatterns = 8

// Trail is how far several patterns have got along one path.
type Trail struct {
	patterns []Pattern
	open     []progress
	// Named are the indexes, in order, of the patterns that name this very place. They go no further.
	Named []int
}

type progress struct {
	pattern int
	at      cursor
}

// Start returns the trail at the root.
func Start(patterns ...Pattern) Trail {
	trail := Trail{patterns: patterns, open: make([]progress, len(patterns))}
	for i, pattern := range patterns {
		trail.open[i] = progress{i, pattern.start()}
	}
	return trail
}

// GoesOn reports whether a pattern may name something further down.
func (t Trail) GoesOn() bool { return len(t.open) > 0 }

// Follow returns the trail one step down.
func (t Trail) Follow(next cty.PathStep) Trail { return t.followWith(t.open, next) }

func (t Trail) followWith(open []progress, next cty.PathStep) Trail {
	below := Trail{patterns: t.patterns}
	for _, p := range open {
		switch at := t.patterns[p.pattern].follow(p.at, next); {
		case t.patterns[p.pattern].ends(at):
			below.Named = append(below.Named, p.pattern)
		case at != 0:
			below.open = append(below.open, progress{p.pattern, at})
		}
	}
	return below
}

// follower is Follow for the many keys of one map, at a cost that does not grow with the number of patterns.
func (t Trail) follower() func(cty.PathStep) Trail {
	if len(t.open) <= fewPatterns {
		return t.Follow
	}
	byHead, sizes := map[string][]progress{}, map[int]bool{}
	for _, p := range t.open {
		for _, head := range t.patterns[p.pattern].heads(p.at) {
			byHead[head], sizes[len(head)] = append(byHead[head], p), true
		}
	}
	lengths := slices.Collect(maps.Keys(sizes))
	return func(next cty.PathStep) Trail {
		key, isKey := value.StepKey(next)
		if !isKey {
			return t.Follow(next)
		}
		var open []progress
		for _, length := range lengths {
			if length <= len(key) {
				open = append(open, byHead[key[:length]]...)
			}
		}
		slices.SortFunc(open, func(a, b progress) int { return a.pattern - b.pattern })
		return t.followWith(slices.Compact(open), next)
	}
}

// heads returns texts of which a key must start with one to take the pattern further.
func (p Pattern) heads(at cursor) []string {
	var heads []string
	for at &^= 1 << len(p.steps); at != 0; at &= at - 1 {
		if s := p.steps[bits.TrailingZeros64(uint64(at))]; s.kind == keyStep {
			heads = append(heads, s.heads...)
		} else {
			heads = append(heads, s.name)
		}
	}
	return heads
}
