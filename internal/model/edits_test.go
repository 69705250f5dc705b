package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// place is one field of one object in a tree.
type place struct {
	path   string
	field  *field
	parent *node
	// list and items are set where parent is an item.
	list  *field
	items *node
	// inMesh says that it is in an item that an ignore names.
	inMesh bool
}

func (p place) value() *node { return p.parent.get(p.field.name) }

func (p place) isKey() bool { return p.list != nil && slices.Contains(p.list.key, p.field.name) }

// places lists where a tree can be edited. It adds the empty objects that they need; tidy takes those out again.
func places(f *field, n *node, prefix string, around place) []place {
	var all []place
	for _, inner := range f.fields {
		p := place{prefix + inner.name, inner, n, around.list, around.items, around.inMesh}
		switch {
		case inner.quirk != 0:
		case inner.kind == object:
			if p.value() == nil {
				n.put(inner.name, &node{})
			}
			if inner.isDocument() {
				all = append(all, p)
			}
			all = append(all, places(inner, p.value(), p.path+".", place{inMesh: p.inMesh})...)
		default:
			all = append(all, p)
			for _, item := range p.value().list() {
				identity := inner.identity(item)
				inside := place{list: inner, items: p.value(), inMesh: p.inMesh || inner.ignored && isMesh(identity)}
				all = append(all, places(inner, item, itemPath(p.path, identity)+".", inside)...)
			}
		}
	}
	return all
}

func tidy(f *field, n *node) {
	for _, inner := range f.fields {
		if child := n.get(inner.name); child != nil && inner.kind == object {
			tidy(inner, child)
			n.set(inner.name, child)
		}
	}
}

type actor int

const (
	user actor = iota
	// controller writes only what the rules give to it, and stranger only what they do not.
	controller
	stranger
)

// editor makes one edit. Every value that it writes is new, so one that turns up in the wrong place is told at once.
type editor struct {
	*setting
	*dice
	actor actor
	name  string
	last  *int
}

func (e editor) fresh(f *field) *node {
	*e.last++
	number := strconv.Itoa(*e.last)
	switch {
	case f.spelling.blank() != "" && e.actor == user && e.below(e.name+" blank", 2) == 0:
		return text(f.spelling.blank())
	case f.spelling != "" && e.actor == user && e.below(e.name+" spelling", 2) == 0:
		return text(f.spelling.respelled(f.spelling.value(*e.last)))
	case f.spelling != "":
		return text(f.spelling.value(*e.last))
	case f.number:
		return text(number)
	case e.actor != user:
		return text("c" + number)
	case f.stateFunc == "trim" && e.provider == sdkProvider:
		return text("u" + number + pick(e.dice, e.name+number, " ", ""))
	default:
		return text("u" + number)
	}
}

// newName names a key or an item. Now and then the user takes one that the rule names.
func (e editor) newName(f *field, salt string) string {
	name := e.name + " name " + salt
	switch {
	case e.actor == stranger:
		*e.last++
		return "x" + strconv.Itoa(*e.last)
	case e.actor == controller && f.kind == dictionary && f.ignored:
		return pick(e.dice, name, "mesh1", "mesh2", "mesh3", internalKey)
	case e.actor == user && !e.maySet(f):
		return pick(e.dice, name, "a", "b", "c", "d", "e")
	case e.actor == user && e.hasDefaults && f.name == "labels" && e.may(name+" is a default", 35):
		return pick(e.dice, name, defaultNames()...)
	case e.actor == user && f.keyless && f.ignored && e.may(name+" matches", 10):
		// With no key, the user's item would be another one beside the controller's of the same name.
		return pick(e.dice, name, "meshA", "meshB")
	case f.kind == dictionary && e.sendsAllLabels && e.actor == user && e.may(name+" matches too", 50):
		// In the computed copy nothing looks configured, so the user's own keys are at risk if the rule names them.
		return pick(e.dice, name, "meshA", "meshB")
	case e.actor == controller || f.ignored && !f.keyless && e.may(name+" matches", 20):
		return pick(e.dice, name, "mesh1", "mesh2", "mesh3")
	default:
		return pick(e.dice, name, "a", "b", "c", "d", "e")
	}
}

// maySet reports whether the user may set what a rule matches. One who said owner = "others" seldom forgets that.
func (e editor) maySet(f *field) bool {
	return f.owner != others || e.below(e.name+" oversteps", 16) == 0
}

// allows says where the actor writes. Only the user knows a value that the server never returns.
func (e editor) allows(p place) bool {
	switch {
	case p.isKey() || p.field.fixed != "":
		return false
	case p.field.isDocument() || p.field.forcesNew:
		return e.actor == user
	case e.actor == user && p.field.kind == scalar && !e.maySet(p.field):
		return false
	case e.actor == user:
		return !p.field.ignored || p.field.kind != scalar || p.field.evenIfConfigured || e.below(e.name+p.path+" too", 3) == 0
	case p.field.unreturned || p.list != nil && p.list.isWithheld(p.list.identity(p.parent)):
		return false
	case e.actor == controller:
		return p.field.ignored || p.inMesh
	default:
		return !p.inMesh && (!p.field.ignored || p.field.kind != scalar)
	}
}

// edit changes the tree in one place.
func (e editor) edit(tree *node) {
	defer tidy(e.root, tree)
	allowed := slices.DeleteFunc(places(e.root, tree, "", place{}), func(p place) bool { return !e.allows(p) })
	if len(allowed) == 0 {
		return
	}
	p := slices.MinFunc(allowed, func(a, b place) int { return cmp.Compare(e.rank(a), e.rank(b)) })
	switch p.field.kind {
	case scalar:
		e.editScalar(p)
	case object:
		p.value().layout = p.value().layout%layouts + 1
	case dictionary:
		p.parent.set(p.field.name, e.editKeys(p.field, p.value()))
	default:
		p.parent.set(p.field.name, &node{items: e.editItems(p)})
	}
}

// rank favours lists, where most can go wrong.
func (e editor) rank(p place) uint64 {
	rank := e.roll(e.name + p.path)
	if p.field.hasItems() || p.field.name == "mode" {
		return rank / 3
	}
	return rank
}

func (e editor) editScalar(p place) {
	f, was := p.field, p.value()
	switch verb := e.below(e.name+" verb", 4); {
	case f.name == "mode" && !was.equal(text(modeOn)):
		p.parent.set(f.name, text(modeOn))
	case verb == 0 && was != nil && !f.required:
		p.parent.set(f.name, nil)
	case verb <= 2 && was != nil && f.spelling != "" && f.spelling.blank() == "" && e.actor == user:
		p.parent.set(f.name, text(f.spelling.respelled(was.text)))
	case verb == 1 && was != nil && was.text == f.spelling.blank():
		p.parent.set(f.name, nil)
	default:
		p.parent.set(f.name, e.fresh(f))
	}
}

// owns reports whether the actor touches the key or the item of this name.
func (e editor) owns(f *field, name string) bool {
	return e.actor == user || (e.actor == controller) == (f.ignored && isMesh(name))
}

func (e editor) editKeys(f *field, keys *node) *node {
	own := slices.DeleteFunc(keys.names(), func(name string) bool { return !e.owns(f, name) })
	verb := pick(e.dice, e.name+" verb", "add", "add", "edit", "remove", "rename")
	if len(own) == 0 || verb == "add" {
		return keys.put(e.newName(f, ""), e.fresh(f))
	}
	// Removing a key that a rule matches is where most can go wrong.
	if matched := keep(own, isMesh); e.actor == user && len(matched) > 0 && e.may(e.name+" withdraws", 40) {
		own, verb = matched, "remove"
	}
	name := pick(e.dice, e.name+" which", own...)
	was := keys.get(name)
	keys.set(name, nil)
	switch verb {
	case "edit":
		keys.put(name, e.fresh(f))
	case "rename":
		keys.put(e.newName(f, ""), was)
	}
	return keys
}

func (e editor) editItems(p place) []*node {
	f, items := p.field, slices.Clone(p.value().list())
	var own []int
	for i, item := range items {
		if e.actor == user || (e.owns(f, f.identity(item)) || p.inMesh) && !f.isWithheld(f.identity(item)) {
			own = append(own, i)
		}
	}
	verb := pick(e.dice, e.name+" verb", "add", "add", "remove", "rename", "move", "move", "shift", "trade")
	if len(own) == 0 || verb == "add" {
		return e.insert(f, items, e.below(e.name+" where", len(items)+1))
	}
	i, j := pick(e.dice, e.name+" which", own...), pick(e.dice, e.name+" other", own...)
	item := items[i]
	switch verb {
	case "remove":
		return slices.Delete(items, i, i+1)
	case "shift":
		return slices.Delete(e.insert(f, items, len(items)), i, i+1)
	case "move":
		return slices.Insert(slices.Delete(items, i, i+1), e.below(e.name+" where", len(items)), item)
	case "trade":
		// Two items trade all but their keys. Nobody else may move what the server never returns.
		if e.actor == user {
			for _, name := range f.key {
				item.named[name], items[j].named[name] = items[j].named[name], item.named[name]
			}
			items[i], items[j] = items[j], item
		}
	case "rename":
		if renamed := e.withKey(f, item.clone(), ""); f.find(p.value(), f.identity(renamed)) == nil && e.mayRename(f, item) {
			items[i] = renamed
		}
	}
	return items
}

// mayRename keeps a controller from making foreign a value that no Read could give back.
func (e editor) mayRename(f *field, item *node) bool {
	return e.actor != controller || !slices.ContainsFunc(flatten(f, item).sorted(), (*fact).isUnreturned)
}

func (e editor) withKey(f *field, item *node, salt string) *node {
	item.set(f.key[0], text(e.newName(f, salt)))
	for _, name := range f.key[1:] {
		protocol := pick(e.dice, e.name+" protocol "+salt, "TCP", "UDP")
		if e.actor == user && f.field(name).spelling == letterCase {
			protocol = strings.ToLower(protocol)
		}
		item.set(name, text(protocol))
	}
	return item
}

func (e editor) insert(f *field, items []*node, at int) []*node {
	item := e.withKey(f, &node{}, "")
	if f.find(&node{items: items}, f.identity(item)) != nil {
		return items
	}
	e.fill(f, item)
	return slices.Insert(items, at, item)
}

// fill gives a new object its first values.
func (e editor) fill(f *field, n *node) {
	for _, inner := range f.fields {
		within := e
		within.name += "." + inner.name
		if n.get(inner.name) == nil && inner.quirk == 0 && (e.actor == user || !inner.unreturned) {
			n.set(inner.name, within.first(inner))
		}
	}
}

func (e editor) first(f *field) *node {
	n := &node{}
	switch {
	case f.name == "mode":
		return text(modeOn)
	case f.fixed != "":
		return text(f.fixed)
	case f.kind == object:
		e.fill(f, n)
		if f.isDocument() && e.actor == user {
			n.layout = 1
		}
	case f.kind == scalar && e.actor == user && !e.maySet(f):
	case f.kind == scalar:
		percent := uint64(70)
		if f.ignored && !f.evenIfConfigured && e.actor == user {
			percent = 20
		}
		if f.required || e.may(e.name, percent) {
			return e.fresh(f)
		}
	default:
		for i, percent := range []uint64{70, 50, 10} {
			each := e
			each.name += "#" + strconv.Itoa(i)
			switch {
			case !e.may(each.name, percent):
			case f.kind == dictionary:
				n.put(each.newName(f, ""), each.fresh(f))
			default:
				n.items = each.insert(f, n.items, len(n.items))
			}
		}
	}
	return n
}

// obscure returns a configuration with one value unknown, and whether that is an item's key or what when reads.
func (e editor) obscure(config *node) (*node, bool) {
	config = config.clone()
	defer tidy(e.root, config)
	keysToo := e.may(e.name+" key", 15)
	known := slices.DeleteFunc(places(e.root, config, "", place{}), func(p place) bool {
		// With no shim too, SDKv2 plans a set's other items in two ways when an unknown turns out to change nothing.
		inSDKSet := e.provider == sdkProvider && p.list != nil && p.list.kind == set
		// And it can plan no change at all for an unknown in a block's map.
		inSDKBlock := e.provider == sdkProvider && p.field.kind == dictionary && p.parent != config
		return inSDKSet || inSDKBlock || p.field.fixed != "" || p.value() == nil || p.field.hasItems() || p.isKey() && !keysToo
	})
	p := slices.MinFunc(known, func(a, b place) int { return cmp.Compare(e.roll(e.name+a.path), e.roll(e.name+b.path)) })
	if p.field.kind == dictionary && e.below(e.name+" whole", 3) > 0 {
		p.value().put(pick(e.dice, e.name+" which", p.value().names()...), &node{unknown: true})
	} else {
		p.parent.put(p.field.name, &node{unknown: true})
	}
	return config, p.isKey() || p.field.name == "mode"
}
