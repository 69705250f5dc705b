package normalize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// Pair returns, for each item, the index of the candidate that is most likely the same thing in another value, or -1.
// Items of a set have no identity, so it goes by their known, non-null primitives: first items that hold the same ones,
// then items that agree on all that both sides have, then items that share one that no other has, and last a lone
// item with a lone candidate. Its cost is close to linear.
//
// Primitives are the same when spell gives the same text, and are passed over when it gives "". It may be nil.
func Pair(items, candidates []cty.Value, spell func(primitive cty.Value) string) []int {
	p := pairing{match: slices.Repeat([]int{-1}, len(items))}
	if len(items) == 0 || len(candidates) == 0 {
		return p.match
	}
	if len(items) == 1 && len(candidates) == 1 {
		return []int{0}
	}
	p.left, p.right = describe(items, spell), describe(candidates, spell)
	p.byKey(func(string) bool { return true }, true)
	left, right := holders(p.left), holders(p.right)
	p.byKey(func(leaf string) bool { return len(left[leaf]) > 0 && len(right[leaf]) > 0 }, false)
	p.byRareLeaf()
	if len(p.left) == 1 && len(p.right) == 1 {
		p.match[p.left[0].index] = p.right[0].index
	}
	return p.match
}

// pairing holds, in left and right, the items and candidates that are still free.
type pairing struct {
	match       []int
	left, right []described
}

type described struct {
	index  int
	leaves []string
}

func describe(values []cty.Value, spell func(cty.Value) string) []described {
	all := make([]described, len(values))
	for i, v := range values {
		leaves := appendLeaves(nil, "", v, spell)
		slices.Sort(leaves)
		all[i] = described{i, leaves}
	}
	return all
}

func appendLeaves(leaves []string, path string, v cty.Value, spell func(cty.Value) string) []string {
	switch {
	case keyed(v):
		for key, child := range v.AsValueMap() {
			leaves = appendLeaves(leaves, path+strconv.Quote(key), child, spell)
		}
	case sequence(v):
		for _, child := range v.AsValueSlice() {
			leaves = appendLeaves(leaves, path, child, spell)
		}
	case !filled(v):
	case spell != nil:
		if text := spell(v); text != "" {
			leaves = append(leaves, path+"="+text)
		}
	case v.Type() == cty.String:
		leaves = append(leaves, path+"="+v.AsString())
	case v.Type() == cty.Number:
		leaves = append(leaves, path+"#"+v.AsBigFloat().Text('g', -1))
	case v.Type() == cty.Bool:
		leaves = append(leaves, path+"?"+strconv.FormatBool(v.True()))
	}
	return leaves
}

func holders(values []described) map[string][]int {
	byLeaf := map[string][]int{}
	for _, v := range values {
		for _, leaf := range slices.Compact(slices.Clone(v.leaves)) {
			byLeaf[leaf] = append(byLeaf[leaf], v.index)
		}
	}
	return byLeaf
}

func (p *pairing) byKey(counts func(leaf string) bool, allowEmpty bool) {
	keyOf := func(v described) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(v.leaves), func(leaf string) bool { return !counts(leaf) }), "\x00")
	}
	waiting := map[string][]int{}
	for _, candidate := range p.right {
		key := keyOf(candidate)
		waiting[key] = append(waiting[key], candidate.index)
	}
	for _, item := range p.left {
		if key := keyOf(item); len(waiting[key]) > 0 && (allowEmpty || key != "") {
			p.match[item.index], waiting[key] = waiting[key][0], waiting[key][1:]
		}
	}
	p.dropPaired()
}

func (p *pairing) byRareLeaf() {
	left, right := holders(p.left), holders(p.right)
	taken := map[int]bool{}
	for _, item := range p.left {
		votes, best := map[int]int{}, -1
		for _, leaf := range item.leaves {
			if len(left[leaf]) == 1 && len(right[leaf]) == 1 && !taken[right[leaf][0]] {
				candidate := right[leaf][0]
				if votes[candidate]++; votes[candidate] > votes[best] {
					best = candidate
				}
			}
		}
		p.match[item.index], taken[best] = best, true
	}
	p.dropPaired()
}

func (p *pairing) dropPaired() {
	taken := map[int]bool{}
	for _, candidate := range p.match {
		taken[candidate] = true
	}
	p.left = slices.DeleteFunc(p.left, func(v described) bool { return p.match[v.index] >= 0 })
	p.right = slices.DeleteFunc(p.right, func(v described) bool { return taken[v.index] })
}
