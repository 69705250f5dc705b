package normalize

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// A list is rebuilt in three steps: which items belong, in what order, and how the list is spelt if none is left.

// order says where an item goes that a list takes from the model.
type order int

const (
	// atModelsIndex does not depend on what an unknown turns out to be.
	atModelsIndex order = iota
	// behindNeighbours leaves the item where the subject has it, or else puts it behind the item that it follows in the model.
	behindNeighbours
	// atConfiguredIndex stays the same while the server's list changes.
	atConfiguredIndex
)

// slot is an item of a new list. from is its index in the model, or value.NoIndex.
type slot struct {
	item cty.Value
	from int
}

// members are the items of a new list: those that keep their order, and those that need a position.
type members struct{ staying, placed []slot }

// takeItems is take for the verbs with where. In the items that stay, the walk goes on.
func (t *taker) takeItems(list walk.Site, here stop) walk.Change {
	if mayGrow := list.Value.IsNull() && value.IsSequence(list.Model()); !mayGrow && !value.IsSequence(list.Value) {
		t.watchShape(list)
		return here.Below(list)
	}
	var all members
	var inner []cty.Path
	var fired []*Verb
	for _, row := range list.Rows() {
		switch p, chosen := t.chooseItem(list, row, here.verbs); {
		case chosen != keepOwn:
			if t.admit(&all, p, row, chosen) {
				fired = append(fired, p.verbs...)
			}
		case row.Own.Value != cty.NilVal:
			own := row.Own.Value
			if change := list.EditRow(row, here.Into); change.Made() && change.Value != cty.NilVal {
				own, inner = change.Value, append(inner, change.Paths...)
			}
			from := indexInModel(row)
			if t.willMove != nil && t.willMove(list.Row(row)) {
				from = value.NoIndex
			}
			all.staying = append(all.staying, slot{own, from})
		}
	}
	if len(fired)+len(inner) == 0 {
		return walk.Change{}
	}
	change := t.spelt(list, all.inOrder(t.order))
	if len(fired) == 0 {
		change.Paths = nil
	}
	here.credit(fired, change)
	if change.Value != cty.NilVal || change.Made() {
		change.Paths = append(change.Paths, inner...)
	}
	return change
}

// chooseItem raises a doubt where the choice depends on which rival the item is. A rival that is not known yet is
// taken for another thing: the re-plan will know, and core stops if that changes the plan.
func (t *taker) chooseItem(list walk.Site, row *walk.Row, verbs []*Verb) (place, choice) {
	choose := func(row *walk.Row) (place, choice) {
		p := place{list.Row(row), t.change, those(verbs, func(verb *Verb) bool {
			return t.selects(verb, row.Own.Value) || t.selects(verb, row.Model().Value)
		})}
		if len(p.verbs) == 0 {
			return p, keepOwn
		}
		return p, t.decide(p)
	}
	p, chosen := choose(row)
	if chosen == keepOwn || value.IsPrimitive(p.Value) || value.IsPrimitive(p.Model()) {
		return p, chosen
	}
	if slices.ContainsFunc(row.Rivals, func(rival *walk.Row) bool {
		_, otherwise := choose(row.With(rival))
		return otherwise == keepOwn && !awaitsInput(rival)
	}) {
		list.Pairing.Doubt(list, row)
		// A Read cannot stop, so it leaves such an item in state, for the plan to show or to ask about.
		if t.refreshes {
			return p, keepOwn
		}
	}
	return p, chosen
}

// admit adds the model's item of a row to the members, if it has one, and reports whether that changes the list.
func (t *taker) admit(all *members, p place, row *walk.Row, chosen choice) bool {
	own, theirs := row.Own, row.Model()
	if theirs.Value == cty.NilVal {
		theirs.Index = value.NoIndex
	}
	switch {
	case chosen == drop:
		theirs.Value = cty.NilVal
	case t.settles:
		theirs.Value = t.asRead(cty.UnknownAsNull(theirs.Value))
	case !theirs.Value.IsWhollyKnown():
		theirs.Value = own.Value
	}
	// The subject's position for an item says nothing unless it comes from a refresh.
	stays := t.order == behindNeighbours && !p.isHeldStill() && !p.isAdded()
	switch {
	case theirs.Value == cty.NilVal:
		return own.Value != cty.NilVal
	case t.order == atConfiguredIndex:
		all.placed = append(all.placed, slot{theirs.Value, row.Of(walk.Config).Index})
	case stays && own.Value != cty.NilVal:
		all.staying = append(all.staying, slot{theirs.Value, theirs.Index})
	default:
		all.placed = append(all.placed, slot{theirs.Value, theirs.Index})
	}
	moves := !stays && own.Index != theirs.Index
	return own.Value == cty.NilVal || moves || !value.Identical(own.Value, theirs.Value)
}

// indexInModel places an edited item that has no key where its one rival is. That guess moves no value.
func indexInModel(row *walk.Row) int {
	if theirs := row.Model(); theirs.Value != cty.NilVal {
		return theirs.Index
	}
	// The item may have changed on the server too, so the model's item can be a rival of the prior state's.
	indexes := map[int]bool{}
	index := value.NoIndex
	for _, rival := range row.Rivals {
		for _, candidate := range append([]*walk.Row{rival}, rival.Rivals...) {
			if theirs := candidate.Model(); theirs.Value != cty.NilVal {
				index, indexes[theirs.Index] = theirs.Index, true
			}
		}
	}
	if len(indexes) != 1 {
		return value.NoIndex
	}
	return index
}

func (m members) inOrder(o order) []cty.Value {
	slices.SortFunc(m.placed, func(a, b slot) int { return cmp.Compare(a.from, b.from) })
	var anchors []int
	for _, s := range m.staying {
		if s.from != value.NoIndex {
			anchors = append(anchors, s.from)
		}
	}
	if o != behindNeighbours || len(anchors) == 0 {
		return m.atTheirIndexes()
	}
	slices.Sort(anchors)
	var items []cty.Value
	behind := map[int][]cty.Value{}
	for _, s := range m.placed {
		if n, _ := slices.BinarySearch(anchors, s.from); n == 0 {
			items = append(items, s.item)
		} else {
			behind[anchors[n-1]] = append(behind[anchors[n-1]], s.item)
		}
	}
	for _, s := range m.staying {
		items = append(append(items, s.item), behind[s.from]...)
		delete(behind, s.from)
	}
	return items
}

func (m members) atTheirIndexes() []cty.Value {
	var items []cty.Value
	for len(m.staying)+len(m.placed) > 0 {
		if len(m.placed) > 0 && (len(m.staying) == 0 || m.placed[0].from <= len(items)) {
			items, m.placed = append(items, m.placed[0].item), m.placed[1:]
		} else {
			items, m.staying = append(items, m.staying[0].item), m.staying[1:]
		}
	}
	return items
}

// spelt sets the list's items. An empty list may have to be null or absent instead.
func (t *taker) spelt(list walk.Site, items []cty.Value) walk.Change {
	model, isUnconfigured := list.Model(), list.Config().IsNull()
	mirrorsNoList := isUnconfigured && t.isInMirror(list) && value.IsSequence(list.Value)
	switch {
	case len(items) > 0:
	case !t.prunes && mirrorsNoList:
		// The manifest has no such list, and the server will return none.
		return list.Set(cty.NullVal(list.Value.Type()))
	case t.prunes && isUnconfigured && !model.IsKnown():
		return list.Set(cty.NullVal(list.Value.Type()))
	case len(value.Items(model)) > 0 && t.vanishes(list):
		return list.Set(list.None())
	case model.IsNull() && (model != cty.NilVal || !list.Declared.IsCollectionType()):
		return list.Set(model)
	}
	return list.SetItems(items, model.Type())
}
