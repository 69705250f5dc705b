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

// Row is one thing, as each view has it.
type Row struct {
	Own Item
	// Rivals are the rows that may be this same thing, where the pairing cannot tell.
	Rivals []*Row

	frame  Frame
	others []Item
}

// NewRow returns a row that no view has yet.
func (s Site) NewRow() *Row { return &Row{frame: s.Frame, others: make([]Item, len(s.Others))} }

// Of returns the row's item in a view. It can be set.
func (r *Row) Of(view View) *Item {
	if view == r.frame.Subject {
		return &r.Own
	}
	if i := slices.Index(r.frame.Beside, view); i >= 0 {
		return &r.others[i]
	}
	return &Item{}
}

// Model returns the row's item in the frame's model.
func (r *Row) Model() Item { return *r.Of(r.frame.Model) }

// With returns the row as it would be if rival were the same thing.
func (r *Row) With(rival *Row) *Row {
	joined := &Row{Own: r.Own, frame: r.frame, others: slices.Clone(r.others)}
	for _, view := range r.frame.all() {
		if joined.Of(view).Value == cty.NilVal {
			*joined.Of(view) = *rival.Of(view)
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
	for _, view := range s.Frame.all() {
		for i, item := range value.Items(s.Of(view)) {
			if i == len(rows) {
				rows = append(rows, s.NewRow())
			}
			*rows[i].Of(view) = Item{i, item}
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
		item.Others[i] = row.others[i].Value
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
