package document

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strconv"
)

// merger finds, for each part of a new value, a text that has already written it.
type merger struct {
	donated map[donation]*node
	// keys has each key that a donor wrote, under its place, and order its position there.
	keys  map[string]key
	order map[string]int
}

// donation is a value at a place. Places leave out indexes, since items move.
type donation struct {
	place  string
	digest [sha256.Size]byte
}

func newMerger(donors []*Document) merger {
	m := merger{map[donation]*node{}, map[string]key{}, map[string]int{}}
	for _, donor := range slices.Backward(donors) {
		m.index(donor.root, "")
	}
	return m
}

func (m merger) index(n *node, place string) {
	m.donated[donation{place, n.digest}] = n
	for i, child := range n.children {
		below := place
		if n.kind == object {
			below = placeOf(place, n.keys[i])
			m.keys[below], m.order[below] = n.keys[i], i
		}
		m.index(child, below)
	}
}

// placeOf is a digest, so that a long key costs nothing further down.
func placeOf(holder string, k key) string {
	digest := sha256.Sum256([]byte(holder + strconv.Quote(k.name)))
	return string(digest[:])
}

// merge returns nodes with the value of wanted, written as own is as far as that goes. own may be nil.
func (m merger) merge(wanted, own *node, place string) *node {
	if own != nil && own.digest == wanted.digest {
		return own
	}
	if own == nil || own.kind != wanted.kind || own.kind == scalar {
		if donated := m.donated[donation{place, wanted.digest}]; donated != nil {
			return withCommentOf(own, asDonated(donated))
		}
		own = &node{}
	}
	merged := *wanted
	merged.yaml, merged.edited = own.yaml, true
	switch wanted.kind {
	case object:
		merged.keys, merged.children = m.mergeKeys(wanted, own, place)
	case array:
		merged.children = m.mergeItems(wanted, own, place)
	}
	return &merged
}

// withCommentOf keeps the comment behind a scalar that takes another value. own may be nil.
func withCommentOf(own, donated *node) *node {
	hasComment := own != nil && own.yaml != nil && own.yaml.LineComment != ""
	if hasComment && donated.yaml != nil && donated.kind == scalar {
		donated.yaml.LineComment = own.yaml.LineComment
	}
	return donated
}

// asDonated marks a container as edited all the way down, since its aliases lead into another text.
func asDonated(n *node) *node {
	donated := *n
	donated.yaml, donated.edited, donated.children = expanded(n.yaml), n.kind != scalar, nil
	for _, child := range n.children {
		donated.children = append(donated.children, asDonated(child))
	}
	return &donated
}

func (m merger) mergeKeys(wanted, own *node, place string) (keys []key, children []*node) {
	left := map[string]*node{}
	for i, k := range wanted.keys {
		left[k.name] = wanted.children[i]
	}
	for i, k := range own.keys {
		if child := left[k.name]; child != nil {
			keys, children = append(keys, k), append(children, m.merge(child, own.children[i], placeOf(place, k)))
			delete(left, k.name)
		}
	}
	added := slices.DeleteFunc(slices.Clone(wanted.keys), func(k key) bool { return left[k.name] == nil })
	places := map[string]string{}
	for _, k := range added {
		places[k.name] = placeOf(place, k)
	}
	slices.SortStableFunc(added, func(a, b key) int { return cmp.Compare(m.order[places[a.name]], m.order[places[b.name]]) })
	for _, k := range added {
		keys, children = append(keys, cmp.Or(m.keys[places[k.name]], k)), append(children, m.merge(left[k.name], nil, places[k.name]))
	}
	return keys, children
}

// mergeItems first reuses each item of own that is wanted unchanged. Any other wanted item counts as an edit of the next
// unused item of own, unless a donor has the wanted item and the list has changed in length.
func (m merger) mergeItems(wanted, own *node, place string) []*node {
	waiting := map[[sha256.Size]byte][]int{}
	for i, item := range own.children {
		waiting[item.digest] = append(waiting[item.digest], i)
	}
	items, used := make([]*node, len(wanted.children)), make([]bool, len(own.children))
	for i, item := range wanted.children {
		if same := waiting[item.digest]; len(same) > 0 {
			items[i], used[same[0]], waiting[item.digest] = own.children[same[0]], true, same[1:]
		}
	}
	next := 0
	for i, item := range wanted.children {
		if items[i] != nil {
			continue
		}
		for next < len(used) && used[next] {
			next++
		}
		var former *node
		if next < len(used) && (m.donated[donation{place, item.digest}] == nil || len(wanted.children) == len(own.children)) {
			former, used[next] = own.children[next], true
		}
		items[i] = m.merge(item, former, place)
	}
	return items
}
