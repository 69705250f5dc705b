package contract

import (
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// node is a value that remembers its children. cty sorts a set on every walk and panics on a step into a null;
// a node sorts once and takes any step.
type node struct {
	cty.Value
	opened bool
	items  []*node
	byName map[string]*node
	// name and index place the node in its parent: name in an object or a map, index elsewhere.
	name  string
	index int
}

func newNode(value cty.Value) *node {
	return &node{Value: value}
}

// present reports whether the value is known and not null.
func (n *node) present() bool {
	return n.IsKnown() && !n.IsNull()
}

func (n *node) keyed() bool {
	return n.Type().IsObjectType() || n.Type().IsMapType()
}

// children returns attributes or elements in cty's order. Nulls, unknowns and primitives have none.
func (n *node) children() []*node {
	if n.opened || !n.present() || !n.CanIterateElements() {
		return n.items
	}
	n.opened = true
	if n.keyed() {
		n.byName = map[string]*node{}
	}
	for key, value := range n.Elements() {
		child := &node{Value: value, index: len(n.items)}
		if n.keyed() {
			child.name = key.AsString()
			n.byName[child.name] = child
		}
		n.items = append(n.items, child)
	}
	return n.items
}

// attr returns an object's attribute: unknown if the object is unknown, null if it is null or has no such attribute.
func (n *node) attr(name string) *node {
	if child := n.named(name); child != nil {
		return child
	}
	ty := cty.DynamicPseudoType
	if n.Type().IsObjectType() && n.Type().HasAttribute(name) {
		ty = n.Type().AttributeType(name)
	}
	if !n.IsKnown() {
		return newNode(cty.UnknownVal(ty))
	}
	return newNode(cty.NullVal(ty))
}

func (n *node) named(name string) *node {
	n.children()
	return n.byName[name]
}

// counterpart returns the child of n with the name or index that other has in its own parent, or nil.
func (n *node) counterpart(other *node) *node {
	if n.keyed() {
		return n.named(other.name)
	}
	if items := n.children(); other.index < len(items) {
		return items[other.index]
	}
	return nil
}

// into extends the path of n to one of its children. It is not for sets.
func (n *node) into(path cty.Path, child *node) cty.Path {
	switch {
	case n.Type().IsObjectType():
		return intoAttr(path, child.name)
	case n.Type().IsMapType():
		return append(path, cty.IndexStep{Key: cty.StringVal(child.name)})
	default:
		return append(path, cty.IndexStep{Key: cty.NumberIntVal(int64(child.index))})
	}
}

// same reports whether two values are identical, counting any two unknowns of one type as identical.
func same(a, b *node) bool {
	return a.Type().Equals(b.Type()) && sameContent(a, b)
}

func sameContent(a, b *node) bool {
	if !a.present() || !b.present() {
		return a.IsKnown() == b.IsKnown() && a.IsNull() == b.IsNull()
	}
	if !a.CanIterateElements() {
		return a.RawEquals(b.Value)
	}
	if len(a.children()) != len(b.children()) {
		return false
	}
	for i, child := range a.children() {
		if other := b.items[i]; child.name != other.name || !sameContent(child, other) {
			return false
		}
	}
	return true
}

// digest summarises the named attributes of a set's item. Items that agree on them have the same digest,
// so the search for an item's partner can skip all others.
func (n *node) digest(names []string) string {
	var text strings.Builder
	for _, name := range names {
		switch value := n.attr(name); {
		case !value.present():
		case value.Type() == cty.String:
			text.WriteString(value.AsString())
		case value.Type() == cty.Number:
			whole, _ := value.AsBigFloat().Int64()
			text.WriteString(strconv.FormatInt(whole, 10))
		}
		text.WriteByte(0)
	}
	return text.String()
}

func groupByDigest(items []*node, names []string) map[string][]*node {
	groups := map[string][]*node{}
	for _, item := range items {
		key := item.digest(names)
		groups[key] = append(groups[key], item)
	}
	return groups
}

// pairUp visits the children that two lists or two maps share, and reports those that only one has.
func (f *findings) pairUp(path cty.Path, want, got *node, visit func(path cty.Path, want, got *node)) {
	for _, child := range want.children() {
		if other := got.counterpart(child); other != nil {
			visit(want.into(path, child), child, other)
		} else {
			f.add(want.into(path, child), ElementVanished, "is gone")
		}
	}
	for _, child := range got.children() {
		if want.counterpart(child) == nil {
			f.add(got.into(path, child), ElementAppeared, "is new")
		}
	}
}
