package normalize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Pair returns, for each item, the index of the candidate that is most likely the same thing in another value, or -1.
// Items of a set have no identity, so it goes by their known, non-null primitives: first items that hold the same ones,
// those of one shape before others, then items that agree on all that both sides have, then items that share one that
// no other has, and last a lone item with a lone candidate. Its cost is close to linear.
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
	p.byKey(func(v described) []string { return slices.Concat(v.leaves, v.shape, []string{""}) })
	p.byKey(func(v described) []string { return append(slices.Clip(v.leaves), "") })
	left, right := holders(p.left), holders(p.right)
	p.byKey(func(v described) []string {
		return slices.DeleteFunc(slices.Clone(v.leaves), func(leaf string) bool { return len(left[leaf]) == 0 || len(right[leaf]) == 0 })
	})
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
	index int
	// leaves has a text for each primitive, and shape one for each container.
	leaves, shape []string
}

func describe(values []cty.Value, spell func(cty.Value) string) []described {
	all := make([]described, len(values))
	for i, v := range values {
		all[i].index = i
		v, _ = v.UnmarkDeep()
		all[i].add("", v, spell)
		slices.Sort(all[i].leaves)
		slices.Sort(all[i].shape)
	}
	return all
}

func (d *described) add(path string, v cty.Value, spell func(cty.Value) string) {
	switch {
	case value.IsKeyed(v):
		d.shape = append(d.shape, path+"{")
		for key, child := range v.AsValueMap() {
			d.add(path+strconv.Quote(key), child, spell)
		}
	case value.IsSequence(v):
		items := v.AsValueSlice()
		d.shape = append(d.shape, path+"["+strconv.Itoa(len(items)))
		for _, item := range items {
			d.add(path, item, spell)
		}
	case !value.Filled(v):
	case spell != nil:
		if text := spell(v); text != "" {
			d.leaves = append(d.leaves, path+"="+text)
		}
	case v.Type() == cty.String:
		d.leaves = append(d.leaves, path+"="+v.AsString())
	case v.Type() == cty.Number:
		d.leaves = append(d.leaves, path+"#"+v.AsBigFloat().Text('g', -1))
	case v.Type() == cty.Bool:
		d.leaves = append(d.leaves, path+"?"+strconv.FormatBool(v.True()))
	}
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

// byKey pairs those that have the same parts, and have any.
func (p *pairing) byKey(parts func(described) []string) {
	waiting := map[string][]int{}
	for _, candidate := range p.right {
		if own := parts(candidate); len(own) > 0 {
			key := strings.Join(own, "\x00")
			waiting[key] = append(waiting[key], candidate.index)
		}
	}
	for _, item := range p.left {
		if key := strings.Join(parts(item), "\x00"); len(waiting[key]) > 0 {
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
