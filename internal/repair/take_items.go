package repair

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// slot is an item of the edited list. from is its index in the source, or value.NoIndex.
type slot struct {
	item cty.Value
	from int
}

// takeItems is take for the verbs with where. In the items that stay, the walk goes on.
func (c *call) takeItems(list walk.Site, here stop, t taking) walk.Change {
	source := list.Source()
	if !value.IsSequence(list.Value) && (!list.Value.IsNull() || !value.IsSequence(source)) {
		t.watchShape(list)
		return here.Below(list)
	}
	var staying, taken []slot
	var inner []cty.Path
	var fired []*rules.Verb
	for _, row := range list.Rows() {
		own, theirs := row.Own.Value, *row.Of(walk.Source)
		if theirs.Value == cty.NilVal {
			theirs.Index = value.NoIndex
		}
		p, wanted := c.wantedItem(list, row, here.verbs, t)
		if !wanted {
			if own != cty.NilVal {
				if change := list.EditRow(row, here.Into); change.Made() && change.Value != cty.NilVal {
					own, inner = change.Value, append(inner, change.Paths...)
				}
				staying = append(staying, slot{own, indexInSource(row)})
			}
			continue
		}
		switch {
		case t.leavesOut != nil && t.leavesOut(p):
			theirs.Value = cty.NilVal
		case t.settles:
			theirs.Value = c.asRead(cty.UnknownAsNull(theirs.Value))
		case !theirs.Value.IsWhollyKnown():
			theirs.Value = own
		}
		// The subject's place for an item says nothing if it does not come from a refresh.
		stays := t.anchors && !p.isHeldStill() && !p.isClaimed()
		moves := !stays && own != cty.NilVal && row.Own.Index != theirs.Index
		if moves || (own == cty.NilVal) != (theirs.Value == cty.NilVal) || !value.Identical(own, theirs.Value) {
			fired = append(fired, p.verbs...)
		}
		switch {
		case theirs.Value == cty.NilVal:
		case t.asConfigured:
			taken = append(taken, slot{theirs.Value, row.Of(walk.Config).Index})
		case stays && own != cty.NilVal:
			staying = append(staying, slot{theirs.Value, theirs.Index})
		default:
			taken = append(taken, slot{theirs.Value, theirs.Index})
		}
	}
	if len(fired)+len(inner) == 0 {
		return walk.Change{}
	}

	slices.SortFunc(taken, func(a, b slot) int { return cmp.Compare(a.from, b.from) })
	items := atTheirIndexes(staying, taken)
	if t.anchors {
		items = behindTheirNeighbours(staying, taken)
	}
	change := list.SetItems(items, source.Type())
	if t.hides && !source.IsKnown() && list.Config().IsNull() {
		source = cty.NullVal(list.Value.Type())
	}
	if len(items) == 0 && source.IsNull() && (source != cty.NilVal || !list.Declared.IsCollectionType()) {
		change = list.Set(source)
	}
	if len(items) == 0 && t.refreshes && len(value.Items(source)) > 0 && c.canVanish(list) {
		change = list.Set(list.None())
	}
	if len(items) == 0 && !t.hides && c.mirrors(list) && list.Config().IsNull() && value.IsSequence(list.Value) {
		// The manifest has no such list, and the server will return none.
		change = list.Set(cty.NullVal(list.Value.Type()))
	}
	if len(fired) == 0 && change.Made() {
		change.Paths = nil
	}
	here.credit(fired, change)
	if change.Value != cty.NilVal || change.Made() {
		change.Paths = append(change.Paths, inner...)
	}
	return change
}

// indexInSource places an edited item that has no key where its one rival is. That guess moves no value.
func indexInSource(row *walk.Row) int {
	if theirs := row.Of(walk.Source); theirs.Value != cty.NilVal {
		return theirs.Index
	}
	// The item may have changed on the server too, so the source's can be a rival of the prior state's.
	indexes := map[int]bool{}
	index := value.NoIndex
	for _, rival := range row.Rivals {
		for _, candidate := range append([]*walk.Row{rival}, rival.Rivals...) {
			if theirs := candidate.Of(walk.Source); theirs.Value != cty.NilVal {
				index, indexes[theirs.Index] = theirs.Index, true
			}
		}
	}
	if len(indexes) != 1 {
		return value.NoIndex
	}
	return index
}

// wantedItem raises a doubt where the answer depends on which rival the item is. A rival that is not known yet is
// taken for another thing: the re-plan will know, and core stops if that changes the plan.
func (c *call) wantedItem(list walk.Site, row *walk.Row, verbs []*rules.Verb, t taking) (place, bool) {
	judge := func(row *walk.Row) (place, bool) {
		p := place{Site: list.Row(row)}
		for _, verb := range verbs {
			if c.whereHolds(verb, p.Value) || c.whereHolds(verb, row.Of(walk.Source).Value) {
				p.verbs = append(p.verbs, verb)
			}
		}
		return p, len(p.verbs) > 0 && t.wants(p)
	}
	p, wanted := judge(row)
	if wanted && !value.IsPrimitive(p.Value) && !value.IsPrimitive(p.Source()) && slices.ContainsFunc(row.Rivals, func(rival *walk.Row) bool {
		_, also := judge(row.With(rival))
		return !also && !awaitsInput(rival)
	}) {
		list.Pairing.Doubt(list, row)
	}
	return p, wanted
}

func (c *call) whereHolds(verb *rules.Verb, item cty.Value) bool {
	return verb.Where != nil && item != cty.NilVal && value.Same(c.Judge.Holds(verb.Where, map[string]cty.Value{rules.Item: item}), cty.True)
}

func atTheirIndexes(staying, taken []slot) []cty.Value {
	var items []cty.Value
	for len(staying)+len(taken) > 0 {
		if len(taken) > 0 && (len(staying) == 0 || taken[0].from <= len(items)) {
			items, taken = append(items, taken[0].item), taken[1:]
		} else {
			items, staying = append(items, staying[0].item), staying[1:]
		}
	}
	return items
}

func behindTheirNeighbours(staying, taken []slot) []cty.Value {
	var anchors []int
	for _, s := range staying {
		if s.from != value.NoIndex {
			anchors = append(anchors, s.from)
		}
	}
	if len(anchors) == 0 {
		return atTheirIndexes(staying, taken)
	}
	slices.Sort(anchors)
	var items []cty.Value
	behind := map[int][]cty.Value{}
	for _, s := range taken {
		if n, _ := slices.BinarySearch(anchors, s.from); n == 0 {
			items = append(items, s.item)
		} else {
			behind[anchors[n-1]] = append(behind[anchors[n-1]], s.item)
		}
	}
	for _, s := range staying {
		items = append(append(items, s.item), behind[s.from]...)
		delete(behind, s.from)
	}
	return items
}
