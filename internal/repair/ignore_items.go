package repair

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// item is an item of a list or a set, and what a where condition makes of it.
type item struct {
	index int
	value cty.Value
	// inputs are what the condition read. Two matching items are the same thing only if these agree.
	inputs  string
	matches bool
	// undecided is for an item that lacks something that the condition reads, as a configured one lacks what is computed.
	undecided bool
}

func (c *call) judgeItems(where *rules.Condition, list cty.Value) []item {
	values := value.Items(list)
	items := make([]item, len(values))
	for i, v := range values {
		variables := map[string]cty.Value{rules.Item: v}
		holds, inputs := c.Judge.Holds(where, variables), where.Inputs(variables)
		items[i] = item{index: i, value: v, matches: holds.IsKnown() && holds.True()}
		items[i].undecided = slices.ContainsFunc(inputs, func(v cty.Value) bool { return !value.Filled(v) })
		if items[i].matches {
			items[i].inputs = cty.TupleVal(inputs).GoString()
		}
	}
	return items
}

// takeItems is take for an ignore with where. An item that is taken goes where the source has it.
func (c *call) takeItems(where *rules.Condition, site normalize.Site, foreign func(normalize.Site) bool) normalize.Change {
	source := site.Others[0]
	if !site.Value.IsKnown() || value.Filled(site.Value) && !value.IsSequence(site.Value) || !value.IsSequence(site.Value) && !value.IsSequence(source) {
		return normalize.Change{}
	}
	own, lists := c.judgeItems(where, site.Value), make([][]item, len(site.Others))
	for i, other := range site.Others {
		lists[i] = c.judgeItems(where, other)
	}
	// A named item is one of the subject's that match, or one that only the source has.
	named := slices.DeleteFunc(slices.Clone(own), func(it item) bool { return !it.matches })
	ownCount := len(named)
	inSource := counterparts(named, lists[0])
	claimed := map[int]bool{}
	for _, it := range inSource {
		claimed[it.index] = claimed[it.index] || it.value != cty.NilVal
	}
	for _, it := range lists[0] {
		if it.matches && !claimed[it.index] {
			named, inSource = append(named, it), append(inSource, it)
		}
	}
	found := [][]item{inSource}
	for _, list := range lists[1:] {
		found = append(found, counterparts(named, list))
	}

	dropped := map[int]bool{}
	var taken []item
	for n, it := range named {
		place := normalize.Site{Path: site.Path.Index(cty.DynamicVal), Others: make([]cty.Value, len(found))}
		if n < ownCount {
			place.Value = it.value
		}
		for i := range found {
			if place.Others[i] = found[i][n].value; !site.Others[i].IsKnown() {
				place.Others[i] = cty.DynamicVal
			}
		}
		if !foreign(place) {
			continue
		}
		if n < ownCount {
			dropped[it.index] = true
		}
		switch theirs := inSource[n]; {
		case theirs.value == cty.NilVal:
		case theirs.value.IsWhollyKnown():
			taken = append(taken, theirs)
		case n < ownCount:
			taken = append(taken, item{index: theirs.index, value: it.value})
		}
	}
	if len(dropped)+len(taken) == 0 {
		return normalize.Change{}
	}
	items := interleave(slices.DeleteFunc(own, func(it item) bool { return dropped[it.index] }), taken)
	if len(items) == 0 && source.IsNull() {
		return site.Set(source)
	}
	return site.SetItems(items, source.Type())
}

// interleave puts each taken item at its index, and the others, in their order, around them.
func interleave(others, taken []item) []cty.Value {
	slices.SortFunc(taken, func(a, b item) int { return cmp.Compare(a.index, b.index) })
	var values []cty.Value
	for len(others)+len(taken) > 0 {
		if len(taken) > 0 && (len(others) == 0 || taken[0].index <= len(values)) {
			values, taken = append(values, taken[0].value), taken[1:]
		} else {
			values, others = append(values, others[0].value), others[1:]
		}
	}
	return values
}

// counterparts returns, for each named item, the same thing in list, or the zero item.
func counterparts(named, list []item) []item {
	found := make([]item, len(named))
	pair := func(positions []int, candidates []item, accept func(it, candidate cty.Value) bool) {
		values, candidateValues := make([]cty.Value, len(positions)), make([]cty.Value, len(candidates))
		for i, n := range positions {
			values[i] = named[n].value
		}
		for j, candidate := range candidates {
			candidateValues[j] = candidate.value
		}
		for i, j := range normalize.Pair(values, candidateValues, nil) {
			if j >= 0 && accept(values[i], candidateValues[j]) {
				found[positions[i]] = candidates[j]
			}
		}
	}

	positions, candidates := map[string][]int{}, map[string][]item{}
	var undecided []item
	for n, it := range named {
		positions[it.inputs] = append(positions[it.inputs], n)
	}
	for _, it := range list {
		if it.matches {
			candidates[it.inputs] = append(candidates[it.inputs], it)
		} else if it.undecided {
			undecided = append(undecided, it)
		}
	}
	var unpaired []int
	for inputs, group := range positions {
		pair(group, candidates[inputs], func(_, _ cty.Value) bool { return true })
	}
	for n := range named {
		if found[n].value == cty.NilVal {
			unpaired = append(unpaired, n)
		}
	}
	pair(unpaired, undecided, func(it, candidate cty.Value) bool { return value.Includes(it, cty.UnknownAsNull(candidate)) })
	return found
}
