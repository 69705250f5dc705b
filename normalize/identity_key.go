package normalize

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Items declares what identifies the items of a list.
const Items Name = "items"

func itemsKind() Kind {
	return Kind{Name: Items, Declares: true, EntersDocuments: true, misfit: func(_ *Verb, e end) string {
		if !e.isSequence() || e.itemType().IsPrimitiveType() {
			return e.is(", and items needs a list or a set of objects")
		}
		return ""
	}}
}

// collection is what the schema and the rules say of the items of one list or set.
type collection struct {
	scope
	// keys are tried in order. Each is a list of attributes, given by their names from the item down.
	keys                [][][]string
	declared, unordered bool
}

// entry is an item, with what has been worked out about it so far.
type entry struct {
	walk.Item
	in *collection
	// partial is for the configuration, which lacks defaults and whatever else the provider fills in.
	partial bool

	knownKeys     [][]keyPart
	knownSketch   *sketch
	knownSelected *bool
}

// keyPart is one attribute of an item's key. Null and the zero values have no text, since SDKv2 mixes them up.
type keyPart struct {
	text string
	// set is false for null and "". open says that the same item may have any value here in another view.
	set, open bool
	// unknown is for an input that is not known until apply.
	unknown bool
}

func (r *Resource) collectionAt(list walk.Site) *collection {
	in := &collection{scope: r.scopeAt(list.Path)}
	in.unordered = in.isUnordered(list.Value)
	if key, ok := declaredKey(in.here); ok {
		in.keys, in.declared = [][][]string{key}, true
		return in
	}
	in.keys = [][][]string{{{"name"}}}
	if field := r.fieldAt(list.Path); field != nil {
		var required [][]string
		for _, name := range field.Fields.Names() {
			if inner := field.Fields[name]; inner.Required && inner.Type.IsPrimitiveType() {
				required = append(required, []string{name})
			}
		}
		if len(required) > 0 {
			in.keys = append(in.keys, required)
		}
	}
	return in
}

// goesByPosition is the user's word, by an empty key, that an edited item keeps its position.
func (in *collection) goesByPosition() bool { return in.declared && len(in.keys[0]) == 0 }

// declaredKey prefers a rule's key to a built-in one. Between rules the choice must not depend on their order.
func declaredKey(verbs []*Verb) (key [][]string, found bool) {
	var best string
	for _, verb := range verbs {
		if verb.Name != Items {
			continue
		}
		if rank := fmt.Sprint(verb.Layer == Fact, verb.Key); !found || rank < best {
			key, best, found = verb.Key, rank, true
		}
	}
	return key, found
}

func (in *collection) entries(list cty.Value, view walk.View) []*entry {
	items := value.Items(list)
	entries := make([]*entry, len(items))
	for i, item := range items {
		entries[i] = &entry{Item: walk.Item{Index: i, Value: item}, in: in, partial: view == walk.Config || view == walk.LastConfig}
	}
	return entries
}

// selected reports whether the where of a verb takes the item.
func (e *entry) selected() bool {
	if e.knownSelected == nil {
		e.knownSelected = new(e.in.selectsItem(e.Value))
	}
	return *e.knownSelected
}

func (e *entry) keys() [][]keyPart {
	if e.knownKeys == nil {
		for _, key := range e.in.keys {
			parts := make([]keyPart, len(key))
			for i, names := range key {
				parts[i] = e.keyPart(names)
				// The first key that nobody declared is name, which says nothing about an item that has no name.
				if !parts[i].set && !e.in.declared && len(e.knownKeys) == 0 {
					parts[i].open = true
				}
			}
			e.knownKeys = append(e.knownKeys, parts)
		}
	}
	return e.knownKeys
}

func (e *entry) keyPart(names []string) keyPart {
	at, v := e.in.item(e.Index), e.Value
	for _, name := range names {
		at, v = at.opened(v)
		if items := value.Items(v); len(items) == 1 {
			at, v = at.item(0), items[0]
		}
		at = at.into(cty.GetAttrStep{Name: name})
		if at.leftOut() {
			return keyPart{open: true}
		}
		if v.IsKnown() {
			v = value.Entries(v)[name]
		}
	}
	field := at.fieldAt(at.path)
	isComputed := field != nil && field.Computed
	switch {
	case !v.IsKnown():
		computed := at.schema.InComputed(at.path) && !e.partial
		return keyPart{open: true, unknown: !computed}
	case v.IsNull() || at.isMask(v):
		return keyPart{open: e.partial || isComputed || len(at.unreturned) > 0}
	default:
		return keyPart{text: newSketch(at, v).text, set: !value.IsOmitted(v)}
	}
}

// keyText is the text of the last of the keys, among items that agree in those before it. It has none if that key says nothing.
func keyText(keys [][]keyPart) (string, bool) {
	var text strings.Builder
	for _, key := range keys {
		for _, part := range key {
			if part.unknown {
				return "", false
			}
			text.WriteString(strconv.Quote(part.text))
		}
	}
	last := keys[len(keys)-1]
	return text.String(), len(last) == 0 || slices.ContainsFunc(last, func(part keyPart) bool { return part.set })
}

func (e *entry) keyParts() []keyPart { return slices.Concat(e.keys()...) }

func (e *entry) keyLeaves() []leaf {
	var leaves []leaf
	for i, part := range e.keyParts() {
		if !part.open {
			leaves = append(leaves, leaf{place: strconv.Itoa(i), text: part.text})
		}
	}
	return leaves
}

func (e *entry) hasUnknownKey() bool {
	return slices.ContainsFunc(e.keyParts(), func(part keyPart) bool { return part.unknown })
}

// keysDiffer reports whether two items are surely not the same thing.
func keysDiffer(a, b *entry) bool {
	return !slices.EqualFunc(a.keyParts(), b.keyParts(), func(x, y keyPart) bool { return x.open || y.open || x.text == y.text })
}

// keysAllow reports whether two items' keys are known, and do not set them apart.
func keysAllow(a, b *entry) bool {
	return !a.hasUnknownKey() && !b.hasUnknownKey() && !keysDiffer(a, b)
}

// keysFit reports whether two keys agree in some part, and differ only in parts that one of them lacks.
func keysFit(a, b *entry) bool {
	if !keysAllow(a, b) {
		return false
	}
	var shared, lacking bool
	others := b.keyParts()
	for i, part := range a.keyParts() {
		shared = shared || part.set && others[i].set
		lacking = lacking || part.text != others[i].text
	}
	return shared && lacking
}
