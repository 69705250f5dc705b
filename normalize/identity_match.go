package normalize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfshim/tfshim/internal/value"
)

// matching pairs the items of two lists. left and right hold those that are still free.
type matching struct {
	left, right []*entry
	// pairs leads from an entry of the right to its partner.
	pairs map[*entry]*entry
}

func newMatching(left, right []*entry) *matching {
	return &matching{slices.Clone(left), slices.Clone(right), map[*entry]*entry{}}
}

// isDone reports whether one side has no free entry left.
func (m *matching) isDone() bool { return len(m.left) == 0 || len(m.right) == 0 }

// inGroups shows pair the free entries that share a text, for each text that both sides have. An entry may have none.
func (m *matching) inGroups(text func(*entry) (string, bool), pair func(left, right []*entry)) {
	if m.isDone() {
		return
	}
	group := func(entries []*entry) map[string][]*entry {
		groups := map[string][]*entry{}
		for _, e := range entries {
			if name, ok := text(e); ok {
				groups[name] = append(groups[name], e)
			}
		}
		return groups
	}
	right := group(m.right)
	for name, left := range group(m.left) {
		if len(right[name]) > 0 {
			pair(left, right[name])
		}
	}
	taken := map[*entry]bool{}
	for _, e := range m.right {
		taken[m.pairs[e]] = true
	}
	m.left = slices.DeleteFunc(m.left, func(e *entry) bool { return taken[e] })
	m.right = slices.DeleteFunc(m.right, func(e *entry) bool { return m.pairs[e] != nil })
}

// byKeys pairs the items whose key is unique on both sides. Where it is null or shared, the next key has its turn.
func (m *matching) byKeys() {
	for n := 0; len(m.left) > 0 && n < len(m.left[0].keys()); n++ {
		m.inGroups(func(e *entry) (string, bool) { return keyText(e.keys()[:n+1]) }, func(left, right []*entry) {
			if len(left) == 1 && len(right) == 1 {
				m.pairs[right[0]] = left[0]
			}
		})
	}
}

// byContent pairs items that are the same but for what rules leave out. Equal items in a list pair in order, if both sides have as many.
func (m *matching) byContent() {
	m.inGroups(func(e *entry) (string, bool) { return e.sketch().text, true }, func(left, right []*entry) {
		if len(left) != len(right) || left[0].in.unordered {
			left, right = m.pairIdentical(left, right)
		}
		if len(left) == len(right) {
			for i := range left {
				m.pairs[right[i]] = left[i]
			}
		}
	})
}

func (m *matching) pairIdentical(left, right []*entry) (restLeft, restRight []*entry) {
	for _, a := range left {
		i := slices.IndexFunc(right, func(b *entry) bool { return value.Identical(a.Value, b.Value) })
		if i < 0 {
			restLeft = append(restLeft, a)
			continue
		}
		m.pairs[right[i]] = a
		right = slices.Delete(right, i, i+1)
	}
	return restLeft, right
}

// byFit pairs items that differ only in what one of them leaves out: first by their keys, then by their content.
func (m *matching) byFit() {
	if m.isDone() {
		return
	}
	if slices.ContainsFunc(m.left, func(e *entry) bool { return len(e.keyLeaves()) > 0 }) {
		m.mutually((*entry).keyLeaves, keysFit)
	}
	m.mutually(func(e *entry) []leaf { return e.sketch().leaves }, func(a, b *entry) bool {
		return keysAllow(a, b) && contentsFit(a, b)
	})
}

// mutually pairs those that fit each other and no other. Only items that agree wherever all have a leaf can fit,
// which saves trying each with each.
func (m *matching) mutually(leaves func(*entry) []leaf, fit func(a, b *entry) bool) {
	holders, all := map[string]int{}, len(m.left)+len(m.right)
	for _, e := range slices.Concat(m.left, m.right) {
		for _, l := range leaves(e) {
			if !l.inSet {
				holders[l.place]++
			}
		}
	}
	m.inGroups(func(e *entry) (string, bool) {
		var common strings.Builder
		for _, l := range leaves(e) {
			if holders[l.place] == all {
				common.WriteString(strconv.Quote(l.text))
			}
		}
		return common.String(), true
	}, func(left, right []*entry) {
		fitting := map[*entry][]*entry{}
		for _, a := range left {
			for _, b := range right {
				if fit(a, b) {
					fitting[a], fitting[b] = append(fitting[a], b), append(fitting[b], a)
				}
			}
		}
		for _, b := range right {
			if len(fitting[b]) == 1 && len(fitting[fitting[b][0]]) == 1 {
				m.pairs[b] = fitting[b][0]
			}
		}
	})
}

// setAsideSelected takes out the free objects that a where selects, and returns them. It leaves one on each side to pair.
func (m *matching) setAsideSelected() *matching {
	isSelected := func(e *entry) bool { return e.selected() && !value.IsPrimitive(e.Value) }
	aside := newMatching(those(m.left, isSelected), those(m.right, isSelected))
	if aside.isDone() || len(aside.left)+len(aside.right) == 2 {
		return &matching{}
	}
	m.left, m.right = slices.DeleteFunc(m.left, isSelected), slices.DeleteFunc(m.right, isSelected)
	return aside
}

// byPosition pairs leftovers as far as the rigour allows. Controllers add and remove the items that a where selects,
// and the user the rest, so each of the two kinds counts its positions by itself.
func (m *matching) byPosition(allLeft, allRight []*entry, r rigour, ordered bool) {
	if m.isDone() || r == certain && !m.left[0].in.goesByPosition() {
		return
	}
	rank := map[*entry]int{}
	for _, side := range [][]*entry{allLeft, allRight} {
		counts := map[bool]int{}
		for _, e := range side {
			rank[e] = counts[e.selected()]
			counts[e.selected()]++
		}
	}
	kind := func(e *entry) (string, bool) { return strconv.FormatBool(e.selected()), true }
	whichever := func(left, right []*entry) {
		if len(left) != 1 || len(right) != 1 {
			return
		}
		if r == loosely || !keysDiffer(left[0], right[0]) {
			m.pairs[right[0]] = left[0]
		}
	}
	m.inGroups(func(e *entry) (string, bool) {
		return strconv.FormatBool(e.selected()) + strconv.Itoa(rank[e]), ordered
	}, whichever)
	if r != certain {
		m.inGroups(kind, whichever)
	}
}

// rivals shows each pair of leftovers that may yet be one thing.
func (m *matching) rivals(show func(a, b *entry)) {
	if m.isDone() {
		return
	}
	m.mutually((*entry).keyLeaves, func(a, b *entry) bool {
		mayBeOneKind := a.selected() == b.selected() || !a.Value.IsWhollyKnown() || !b.Value.IsWhollyKnown()
		if mayBeOneKind && !keysDiffer(a, b) {
			show(a, b)
		}
		return false
	})
}
