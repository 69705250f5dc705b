package repair

import (
	"context"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// rigour says what becomes of the items that neither a key nor their content pairs.
type rigour int

const (
	// certain is for what will be written. Leftovers are rivals.
	certain rigour = iota
	// likely is for replies. Leftovers pair by position, unless their keys differ.
	likely
	// aligned is for two forms of one plan, and for edits that change no meaning. Leftovers pair by position.
	aligned
)

// link says to which role's items those of another are matched first.
type link struct {
	role, to walk.Role
	rigour   rigour
}

// pairing is the one answer to which item is which.
type pairing struct {
	*call
	// links start from the role that the first is linked to. Without any, each role is linked to the edited value.
	links  []link
	rigour rigour
	// doubts are the lists in which a value would have had to cross between items that cannot be told apart.
	doubts []doubt
	// loose is set once items were left over on both sides of a certain link.
	loose bool
}

type doubt struct {
	list    cty.Path
	unknown bool
}

func (c *call) pairing(r rigour) *pairing { return &pairing{call: c, rigour: r} }

// line links each role to the one before it. Identity then runs from the configuration through the plan and the prior
// state to the server, and each step has only one party's changes to see through.
func (c *call) line(first walk.Role, rest ...link) *pairing {
	for i := range rest {
		rest[i].to, first = first, rest[i].role
	}
	return &pairing{call: c, links: rest}
}

func then(role walk.Role, r rigour) link { return link{role: role, rigour: r} }

// Pairing returns the pairing that the verbs use on replies, as if the when of every rule held.
func (r Resource) Pairing() walk.Pairing {
	c := r.newCall(context.Background(), wire.Request{})
	c.selectRules(func(rule *rules.Rule) *rules.Rule { return rule })
	return c.pairing(likely)
}

// fillingRow is a row that is being filled, with the last entry that it got.
type fillingRow struct {
	*walk.Row
	entries map[walk.Role]*entry
	last    *entry
}

// Rows implements walk.Pairing.
func (p *pairing) Rows(list walk.Site) []*walk.Row {
	if field, exact := p.Schema.At(list.Path); exact && field.Once {
		return list.RowsByPosition()
	}
	links := p.links
	if links == nil {
		for role := range walk.Role(len(list.Others)) {
			links = append(links, link{role, walk.Own, p.rigour})
		}
	}
	in := p.collectionAt(list)
	var things []*fillingRow
	for _, l := range append([]link{{role: links[0].to}}, links...) {
		things = p.join(things, list, l, in.entries(list.Of(l.role), l.role))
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

// join adds one role's items to the things that they are, or as new things.
func (p *pairing) join(things []*fillingRow, list walk.Site, l link, entries []*entry) []*fillingRow {
	if len(entries) == 0 {
		return things
	}
	owner := map[*entry]*fillingRow{}
	var near, far []*entry
	for _, t := range things {
		if e := t.entries[l.to]; e != nil {
			near, owner[e] = append(near, e), t
		} else {
			far, owner[t.last] = append(far, t.last), t
		}
	}
	slices.SortFunc(near, func(a, b *entry) int { return a.Index - b.Index })

	m := newMatching(near, entries)
	m.byKeys()
	m.byContent()
	if len(far) > 0 && len(m.right) > 0 {
		// An item that the linked role lacks has no position there, so only what is sure counts.
		beyond := &matching{left: far, right: m.right, pairs: m.pairs}
		beyond.byKeys()
		beyond.byContent()
		beyond.byFit()
		far, m.right = beyond.left, beyond.right
	}
	p.loose = p.loose || l.rigour == certain && len(m.left) > 0 && len(m.right) > 0
	m.byFit()
	m.byPosition(near, entries, l.rigour, value.IsOrdered(list.Of(l.role)) && value.IsOrdered(list.Of(l.to)))

	for _, e := range entries {
		t := owner[m.pairs[e]]
		if t == nil {
			t = &fillingRow{Row: &walk.Row{Others: make([]walk.Item, len(list.Others))}, entries: map[walk.Role]*entry{}}
			things = append(things, t)
		}
		*t.Of(l.role), t.entries[l.role], t.last, owner[e] = e.Item, e, e, t
	}
	if l.rigour == certain {
		// An item that the user configures, or last did, may be one that the linked role lacks: Read hides a selected
		// item, and a create has no prior state.
		m.left = append(m.left, slices.DeleteFunc(far, func(e *entry) bool {
			isUsers := owner[e].entries[walk.Config] != nil || owner[e].entries[walk.PriorConfig] != nil
			return !isUsers || !e.selected() && !p.request.Prior.IsNull()
		})...)
		m.rivals(func(a, b *entry) {
			owner[a].Rivals, owner[b].Rivals = append(owner[a].Rivals, owner[b].Row), append(owner[b].Rivals, owner[a].Row)
		})
	}
	return things
}

// Doubt implements walk.Pairing.
func (p *pairing) Doubt(list walk.Site, row *walk.Row) {
	p.doubts = append(p.doubts, doubt{list.Path, slices.ContainsFunc(append([]*walk.Row{row}, row.Rivals...), awaitsInput)})
}

func awaitsInput(row *walk.Row) bool {
	return !row.Of(walk.Config).Value.IsWhollyKnown()
}

// refusals are the errors for the doubts, one for each list.
func (p *pairing) refusals() []wire.Diagnostic {
	var errs []wire.Diagnostic
	seen := map[string]bool{}
	for _, d := range p.doubts {
		name := ruleName(p.Schema.Showable(d.list))
		if seen[name] {
			continue
		}
		seen[name] = true
		cause := "Items of %s changed, and they have no key that tells them apart."
		if d.unknown {
			cause = "Items of %s hold values that are not known until apply, and no key that is known tells them apart."
		}
		errs = append(errs, wire.Diagnostic{
			Severity: wire.Error, Summary: "tfshim cannot tell which item is which",
			Detail: fmt.Sprintf(cause+` What an ignore rule leaves to others could be lost or land on the wrong item, so nothing was changed.

Add this to the rule for %s, with attributes that you set, that are known when you plan, and that identify an item:

  items {
    paths = [%[1]s]
    key   = [...]
  }

If an edited item of this list is always the one that had its position, write key = [].`, name, p.request.Type),
		})
	}
	return errs
}

// ruleName writes a path without its items, as a rule would have it.
func ruleName(path cty.Path) string {
	return value.PathName(value.WithoutItems(path))
}
