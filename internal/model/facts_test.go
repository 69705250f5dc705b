package model

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// fact is one value of a tree, or the presence of one item. Its path names items by their true key, such as
// containers[web].env[a].value, so it is the same wherever the item is moved.
type fact struct {
	path, value string
	field       *field
	// item is the fact of the nearest item around it, or nil.
	item *fact
	// matched says that an ignore names it, and atomic that it is in something that server-side apply replaces whole.
	matched, atomic bool
	// holder is the path of the map, for one of its keys.
	holder string
}

// wording is how a value is spelled, where a change of spelling is an edit.
type wording struct {
	field *field
	text  string
}

const present = "present"

// facts is a tree laid flat. Computed attributes are left out.
type facts struct {
	at map[string]*fact
	// order has the paths of each list's items.
	order    map[string][]string
	unknowns []string
	worded   map[string]wording
	// spelled has the text of each value that the server respells, outside documents.
	spelled map[string]string
}

func flatten(root *field, tree *node) facts {
	all := facts{at: map[string]*fact{}, order: map[string][]string{}, worded: map[string]wording{}, spelled: map[string]string{}}
	all.addFields(root, tree, "", nil, false)
	return all
}

func (all *facts) addFields(f *field, n *node, prefix string, item *fact, atomic bool) {
	for _, inner := range f.fields {
		if child := n.get(inner.name); child != nil && inner.quirk == 0 {
			all.add(inner, child, prefix+inner.name, item, atomic || inner.atomic)
		}
	}
}

func (all *facts) add(f *field, n *node, path string, item *fact, atomic bool) {
	if f.isDocument() {
		all.worded[path] = wording{f, "layout " + strconv.Itoa(n.layout)}
	} else if f.spelling.carriesMeaning() {
		all.worded[path] = wording{f, n.text}
	}
	if f.kind == scalar && f.spelling != "" && !f.inDocument {
		all.spelled[path] = n.text
	}
	switch {
	case n.unknown:
		all.unknowns = append(all.unknowns, path)
	case f.kind == scalar:
		if value := f.canonical(n.text); value != "" {
			all.at[path] = &fact{path, value, f, item, f.ignored, atomic, ""}
		}
	case f.kind == object:
		all.addFields(f, n, path+".", item, atomic)
	case f.kind == dictionary:
		for name, entry := range n.named {
			if entry.unknown {
				all.unknowns = append(all.unknowns, path+"."+name)
			} else {
				all.at[path+"."+name] = &fact{path + "." + name, entry.text, f, item, f.ignored && isMesh(name), atomic, path}
			}
		}
	default:
		all.addItems(f, n, path, item, atomic)
	}
}

func (all *facts) addItems(f *field, n *node, path string, item *fact, atomic bool) {
	for _, child := range n.items {
		identity := f.identity(child)
		if identity == "" && child.hasUnknown() {
			all.unknowns = append(all.unknowns, path)
			continue
		}
		own := &fact{itemPath(path, identity), present, f, item, f.ignored && isMesh(identity), atomic, ""}
		for all.at[own.path] != nil {
			own.path += "(again)"
		}
		all.at[own.path] = own
		if f.kind == list {
			all.order[path] = append(all.order[path], own.path)
		}
		all.addFields(f, child, own.path+".", own, atomic)
	}
}

func itemPath(list, identity string) string { return list + "[" + identity + "]" }

const absent = "absent"

func (all facts) value(path string) string {
	if f := all.at[path]; f != nil {
		return f.value
	}
	return absent
}

func (all facts) has(path string) bool { return all.at[path] != nil }

// holds reports whether the map at the path has any key.
func (all facts) holds(path string) bool {
	return slices.ContainsFunc(all.sorted(), func(f *fact) bool { return f.holder == path })
}

// unknownAt reports whether the path, or something around it, is unknown.
func (all facts) unknownAt(path string) bool {
	return slices.ContainsFunc(all.unknowns, func(unknown string) bool {
		rest, inside := strings.CutPrefix(path, unknown)
		return inside && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}

func (all facts) sorted() []*fact {
	return slices.SortedFunc(maps.Values(all.at), byPath)
}

func byPath(a, b *fact) int { return strings.Compare(a.path, b.path) }

// differences returns the facts that only one side has or that differ, in order.
func differences(before, after facts) []*fact {
	var changed []*fact
	for path, f := range after.at {
		if before.value(path) != f.value {
			changed = append(changed, f)
		}
	}
	for path, f := range before.at {
		if !after.has(path) {
			changed = append(changed, f)
		}
	}
	slices.SortFunc(changed, byPath)
	return changed
}

// isUnreturned reports whether the server keeps the fact, or the item around it, to itself.
func (f *fact) isUnreturned() bool {
	return f != nil && (f.field.unreturned || f.field.withholds && strings.HasSuffix(f.path, itemPath("", withheldName)) || f.item.isUnreturned())
}

// underRule reports whether an ignore names the fact or an item around it.
func (f *fact) underRule() bool { return f != nil && (f.matched || f.item.underRule()) }
