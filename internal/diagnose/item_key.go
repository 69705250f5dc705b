package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// ambiguousItems returns the lists that the shim has refused to guess about, from the prior state to the configuration.
func (t Type) ambiguousItems(plan wire.Messages, at Stage) *Failure {
	f := &Failure{Verdict: contract.Verdict{Failure: AmbiguousItems}, Stage: at}
	for _, diagnostic := range plan.Reply.Diagnostics {
		if diagnostic.Summary != string(AmbiguousItems) {
			continue
		}
		config, _ := plan.Request.Config.Value() // What does not decode has no lists.
		for path, list := range cty.DeepValues(config) {
			name := value.PathName(value.WithoutItems(path))
			if value.IsSequence(list) && list.LengthInt() > 0 && strings.Contains(diagnostic.Detail, "paths = ["+name+"]") {
				f.Differences = append(f.Differences, Difference{Path: path.Copy(), Before: counterpart(plan.Request.Prior, path), After: list})
			}
		}
	}
	if len(f.Differences) == 0 {
		return nil
	}
	return f
}

func counterpart(object wire.Object, path cty.Path) cty.Value {
	if found := value.At(attributeOf(object, value.TopLevel(path)), path[1:]); value.IsSequence(found) {
		return found
	}
	return firstAt(object, value.WithoutItems(path))
}

// itemKey drafts a key only where the items leave no choice: every attribute that could be one pairs them alike.
// Two items that trade a value look just like two that keep it and trade the rest.
func (r Drafter) itemKey(d Difference) Remedy {
	found := Remedy{What: "has items that changed, and no key"}
	before, after := value.Items(d.Before), value.Items(d.After)
	var names []string
	pairings := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(value.Entries(after[0]))) {
		if pairs, ok := pairedBy(name, before, after); ok {
			names, pairings[fmt.Sprint(pairs)] = append(names, name), true
		}
	}
	path := r.rulePath(d.Path)
	switch len(pairings) {
	case 1:
		// Text names a thing more often than a number does.
		name := names[max(0, slices.IndexFunc(names, func(name string) bool { return value.Entries(after[0])[name].Type() == cty.String }))]
		found.Drafts = []Draft{{Verb: normalize.Items, Path: path, ItemKey: value.PathName(cty.GetAttrPath(name))}}
	case 0:
		found.Advice = fmt.Sprintf("No one attribute of the items of %s is known, unique and unchanged. Name several as the key in an items block, "+
			"or change one item at a time.", value.PathName(path))
	default:
		found.Advice = fmt.Sprintf("Only you can say which of %s identifies an item of %s. Name it as the key in an items block.",
			strings.Join(names, ", "), value.PathName(path))
	}
	return found
}

// pairedBy returns for each later item the index of the earlier one with the same value of an attribute, or -1.
// It is ok if the attribute is known and unique on both sides, and every item of the shorter side has a partner.
func pairedBy(name string, before, after []cty.Value) ([]int, bool) {
	var indexes [2]map[string]int
	for side, items := range [][]cty.Value{before, after} {
		indexes[side] = map[string]int{}
		for i, item := range items {
			if key := value.Entries(item)[name]; value.IsPrimitive(key) && key.Type() != cty.Bool {
				indexes[side][value.Text(key)] = i
			}
		}
		if len(indexes[side]) < len(items) {
			return nil, false
		}
	}
	pairs, paired := slices.Repeat([]int{-1}, len(after)), 0
	for key, i := range indexes[1] {
		if j, ok := indexes[0][key]; ok {
			pairs[i], paired = j, paired+1
		}
	}
	return pairs, paired > 0 && paired == min(len(before), len(after))
}
