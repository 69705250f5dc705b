package model

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// node is a value as the test holds it, whether configured, in state or on the server. Nil stands for null, and for
// the empty values that SDKv2 puts in its place. A map's entry is there even if it is "".
type node struct {
	text    string
	named   map[string]*node
	items   []*node
	unknown bool
	// layout tells apart the ways in which the user has written a document. It is 0 for any other text.
	layout int
}

func text(s string) *node { return &node{text: s} }

func (n *node) get(name string) *node {
	if n == nil {
		return nil
	}
	return n.named[name]
}

func (n *node) list() []*node {
	if n == nil {
		return nil
	}
	return n.items
}

func (n *node) names() []string {
	if n == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(n.named))
}

// set removes the name if the value is empty, and returns n, which it makes if it has to.
func (n *node) set(name string, value *node) *node {
	if value.empty() {
		if n != nil {
			delete(n.named, name)
		}
		return n
	}
	return n.put(name, value)
}

// put is set for a map's entry, which may be "".
func (n *node) put(name string, value *node) *node {
	if n == nil {
		n = &node{}
	}
	if n.named == nil {
		n.named = map[string]*node{}
	}
	n.named[name] = value
	return n
}

func (n *node) empty() bool {
	return n == nil || n.text == "" && len(n.named) == 0 && len(n.items) == 0 && !n.unknown
}

func (n *node) hasUnknown() bool {
	if n == nil {
		return false
	}
	for _, child := range n.named {
		if child.hasUnknown() {
			return true
		}
	}
	return n.unknown || slices.ContainsFunc(n.items, (*node).hasUnknown)
}

func (n *node) clone() *node {
	if n == nil {
		return nil
	}
	copied := &node{text: n.text, unknown: n.unknown, layout: n.layout}
	for name, child := range n.named {
		copied.put(name, child.clone())
	}
	for _, item := range n.items {
		copied.items = append(copied.items, item.clone())
	}
	return copied
}

func (n *node) equal(other *node) bool {
	if n.empty() || other.empty() {
		return n.empty() && other.empty()
	}
	return n.text == other.text && n.unknown == other.unknown &&
		maps.EqualFunc(n.named, other.named, (*node).equal) && slices.EqualFunc(n.items, other.items, (*node).equal)
}

func (n *node) String() string {
	var parts []string
	switch {
	case n == nil:
		return "null"
	case n.unknown:
		return "?"
	case len(n.items) > 0:
		for _, item := range n.items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, " ") + "]"
	case len(n.named) > 0:
		for _, name := range n.names() {
			parts = append(parts, name+"="+n.named[name].String())
		}
		if n.layout > 0 {
			parts = append(parts, "(layout "+strconv.Itoa(n.layout)+")")
		}
		return "{" + strings.Join(parts, " ") + "}"
	case n.text == "" || strings.ContainsAny(n.text, " \n"):
		return strconv.Quote(n.text)
	default:
		return n.text
	}
}
