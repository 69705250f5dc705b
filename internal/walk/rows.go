package walk

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Pairing gives the items of lists and sets their identity.
type Pairing interface {
	// Rows returns a row for each of the site's own items, in their order, and then any for items that only others have.
	Rows(list Site) []*Row
	// Doubt is told that what becomes of an item depends on which of its rivals it is.
	Doubt(list Site, row *Row)
}

// Item is an item and its position. The zero Item is none.
type Item struct {
	Index int
	Value cty.Value
}

// Row is one thing, as each of the values at a site has it.
type Row struct {
	Own Item
	// Others are in the order of the roles.
	Others []Item
	// Rivals are the rows that may be this same thing, where the pairing cannot tell.
	Rivals []*Row
}

// Of returns the row's item in the value that has a role. It can be set.
func (r *Row) Of(role Role) *Item {
	if role == Own {
		return &r.Own
	}
	return &r.Others[role]
}

// With returns the row as it would be if rival were the same thing.
func (r *Row) With(rival *Row) *Row {
	joined := &Row{Own: r.Own, Others: slices.Clone(r.Others)}
	for role := Own; int(role) < len(r.Others); role++ {
		if joined.Of(role).Value == cty.NilVal {
			*joined.Of(role) = *rival.Of(role)
		}
	}
	return joined
}

// Rows pairs the items here. Without a Pairing they go by position, which suits copies of one list.
func (s Site) Rows() []*Row {
	if s.Pairing != nil {
		return s.Pairing.Rows(s)
	}
	return s.RowsByPosition()
}

// RowsByPosition takes the items at one index for the same thing.
func (s Site) RowsByPosition() []*Row {
	var rows []*Row
	for role := Own; int(role) < len(s.Others); role++ {
		for i, item := range value.Items(s.Of(role)) {
			if i == len(rows) {
				rows = append(rows, &Row{Others: make([]Item, len(s.Others))})
			}
			*rows[i].Of(role) = Item{i, item}
		}
	}
	return rows
}

// Row returns the site of one of the rows here.
func (s *Site) Row(row *Row) Site {
	index := row.Own.Index
	if row.Own.Value == cty.NilVal {
		index = value.NoIndex
	}
	item := s.child(s.itemStep(index), row.Own.Value)
	for i, other := range s.Others {
		item.Others[i] = row.Others[i].Value
		if !other.IsKnown() {
			item.Others[i] = cty.DynamicVal
		}
	}
	return item
}

// EditRow edits an item as one that is none of its rivals, and raises a doubt if being one would come out otherwise.
func (s *Site) EditRow(row *Row, edit func(Site) Change) Change {
	change := edit(s.Row(row))
	if slices.ContainsFunc(row.Rivals, func(rival *Row) bool {
		other := edit(s.Row(row.With(rival)))
		return other.Made() != change.Made() || !value.Identical(other.Value, change.Value)
	}) {
		s.Pairing.Doubt(*s, row)
	}
	return change
}

func (s Site) itemStep(index int) cty.PathStep {
	if index == value.NoIndex || value.IsSet(s.Value) {
		return cty.IndexStep{Key: cty.DynamicVal}
	}
	return cty.IndexStep{Key: cty.NumberIntVal(int64(index))}
}
