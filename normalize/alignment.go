package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// rigour says what becomes of the items that neither a key nor their content pairs.
type rigour int

const (
	// loosely is for two forms of one plan, and for edits that change no meaning. Leftovers pair by position.
	loosely rigour = iota
	// likely is for replies. Leftovers pair by position, unless their keys differ.
	likely
	// wary is likely for hiding in a Read, except that several leftovers which a where selects are rivals. Paired by
	// position, a foreign item could take the place of the user's, which would then be hidden and could not be removed.
	wary
	// certain is for what will be written. Leftovers are rivals, and pair with nothing.
	certain
	// byIndex pairs nothing by key or content. It sees lists as core and the SDKs do.
	byIndex
)

// link is a view's place in the alignment.
type link struct {
	view, follows walk.View
	// era is shared by the views between which nobody has added, removed or edited an item.
	era int
}

// chain is the order in which the views' items are matched, each with those of the view that it follows. Identity runs
// from the configuration through the plan and the prior state to the server, so each step has only one party's changes
// to see through.
func chain() []link {
	return []link{
		{walk.Config, 0, 1},
		{walk.LastConfig, walk.Config, 0},
		{walk.SentConfig, walk.Config, 1},
		{walk.Proposed, walk.Config, 1},
		{walk.Trial, walk.Proposed, 1},
		{walk.Intended, walk.Trial, 1},
		{walk.Planned, walk.Intended, 1},
		{walk.Shown, walk.Planned, 1},
		{walk.Prior, walk.Planned, 2},
		{walk.SentPrior, walk.Prior, 2},
		{walk.Live, walk.SentPrior, 3},
		{walk.Written, walk.Live, 3},
		{walk.Result, walk.Shown, 4},
	}
}

// alignment is the one answer to which item is which. Its doubts go into the walk's outcome.
type alignment struct {
	*change
	rigour rigour
	done   *edited
	// direct holds each view against the subject, and not along the chain.
	direct bool
}

// Pairing returns the alignment for a caller that compares any two objects, which need not be steps of one change.
func (r *Resource) Pairing() walk.Pairing {
	return &alignment{change: &change{Resource: r}, rigour: likely, done: &edited{}, direct: true}
}

// joint is a link between two views that a walk has.
type joint struct {
	view, to walk.View
	rigour   rigour
}

// joints cuts the chain down to the views in which a list is known. A view whose predecessors are all missing follows
// the view that was joined last.
func (a *alignment) joints(list walk.Site) []joint {
	var joints []joint
	if a.direct {
		for _, view := range append([]walk.View{list.Frame.Subject}, list.Frame.Beside...) {
			joints = append(joints, joint{view, list.Frame.Subject, a.rigour})
		}
		return joints
	}
	var nearest [walk.Views]link
	var last link
	for _, l := range chain() {
		to := nearest[l.follows]
		if !list.Frame.Has(l.view) || !list.Of(l.view).IsKnown() {
			nearest[l.view] = to
			continue
		}
		if to.view == 0 {
			to = last
		}
		joined := joint{l.view, to.view, a.rigour}
		if to.era == l.era {
			joined.rigour = loosely
		}
		joints, nearest[l.view], last = append(joints, joined), l, l
	}
	return joints
}

// thing is a row that is being filled, with the last entry that it got.
type thing struct {
	*walk.Row
	entries [walk.Views]*entry
	last    *entry
}

// Rows implements walk.Pairing.
func (a *alignment) Rows(list walk.Site) []*walk.Row {
	if field := a.fieldAt(list.Path); field != nil && field.Once {
		return list.RowsByPosition()
	}
	in := a.collectionAt(list)
	var things []*thing
	for _, j := range a.joints(list) {
		things = a.join(things, list, j, in.entries(list.Of(j.view), j.view))
	}

	rows := make([]*walk.Row, len(things))
	for i, t := range things {
		rows[i] = t.Row
	}
	position := func(row *walk.Row) int {
		if row.Own.Value == cty.NilVal {
			return len(rows)
		}
		return row.Own.Index
	}
	slices.SortStableFunc(rows, func(a, b *walk.Row) int { return position(a) - position(b) })
	return rows
}

// join adds one view's items to the things that they are, or as new things.
func (a *alignment) join(things []*thing, list walk.Site, j joint, entries []*entry) []*thing {
	if len(entries) == 0 {
		return things
	}
	thingOf := map[*entry]*thing{}
	var near, far []*entry
	for _, t := range things {
		if e := t.entries[j.to]; e != nil {
			near, thingOf[e] = append(near, e), t
		} else {
			far, thingOf[t.last] = append(far, t.last), t
		}
	}
	slices.SortFunc(near, func(a, b *entry) int { return a.Index - b.Index })

	m := newMatching(near, entries)
	m.byKeys()
	m.byContent()
	if len(far) > 0 && len(m.right) > 0 {
		// A thing that the followed view lacks has no position there, so only a sure match counts.
		beyond := &matching{left: far, right: m.right, pairs: m.pairs}
		beyond.byKeys()
		beyond.byContent()
		beyond.byFit()
		far, m.right = beyond.left, beyond.right
	}
	if j.rigour == certain && !m.isDone() {
		a.done.loose = true
	}
	m.byFit()
	doubtful := &matching{}
	if j.rigour == wary {
		doubtful = m.setAsideSelected()
	}
	m.byPosition(near, entries, j.rigour, value.IsOrdered(list.Of(j.view)) && value.IsOrdered(list.Of(j.to)))

	for _, e := range entries {
		t := thingOf[m.pairs[e]]
		if t == nil {
			t = &thing{Row: list.NewRow()}
			things = append(things, t)
		}
		*t.Of(j.view), t.entries[j.view], t.last, thingOf[e] = e.Item, e, e, t
	}
	if j.rigour == certain {
		m.left = append(m.left, those(far, func(e *entry) bool { return a.mayBeHidden(thingOf[e], e) })...)
		doubtful = m
	}
	doubtful.rivals(func(x, y *entry) {
		thingOf[x].Rivals, thingOf[y].Rivals = append(thingOf[x].Rivals, thingOf[y].Row), append(thingOf[y].Rivals, thingOf[x].Row)
	})
	return things
}

// mayBeHidden reports whether an item of the user's may be on the server although the prior state lacks it.
// Read hides an item that a where selects, and a create has no prior state.
func (a *alignment) mayBeHidden(t *thing, e *entry) bool {
	isUsers := t.entries[walk.Config] != nil || t.entries[walk.LastConfig] != nil
	return isUsers && (e.selected() || a.creates())
}

// Doubt implements walk.Pairing.
func (a *alignment) Doubt(list walk.Site, row *walk.Row) {
	kind := WhichItem
	if awaitsInput(row) || slices.ContainsFunc(row.Rivals, awaitsInput) {
		kind = WhichUnknownItem
	}
	a.done.doubts = append(a.done.doubts, noteAt(kind, []cty.Path{list.Path})...)
}

func awaitsInput(row *walk.Row) bool { return !row.Of(walk.Config).Value.IsWhollyKnown() }

// byIndexUnlessSet returns the site with a pairing that goes by index in a list, and loosely in a set, which has no order.
func (c *change) byIndexUnlessSet(site walk.Site) walk.Site {
	site.Pairing = nil
	if value.IsSet(site.Value) {
		site.Pairing = &alignment{change: c, rigour: loosely, done: &edited{}}
	}
	return site
}
