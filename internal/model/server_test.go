package model

import (
	"errors"
	"maps"
	"slices"
	"strconv"
)

// fault is how the next change goes wrong.
type fault string

const (
	refusal fault = "the server refuses the write"
	timeout fault = "the write is made, and its reply is lost"
	// These two are for the first create on a server that lags.
	loss    fault = "the server takes the write, and loses the object"
	overdue fault = "the lag outlasts the rule's patience"
	// The others are the Framework provider's, and no rule names them.
	denial  fault = "the provider's plan fails"
	misplan fault = "the provider plans other values for the user's keys"
)

var errWrite = errors.New("the write failed")

// record is what a server holds of one object.
type record struct {
	object *node
	// written is what the provider has sent, before the server respelled it.
	written *node
	// terraforms and controllers are the paths that each of the two owns, for server-side apply.
	terraforms, controllers map[string]bool
}

func newRecord() record { return record{terraforms: map[string]bool{}, controllers: map[string]bool{}} }

// server holds one object, and during a replacement that creates first, the old one too.
type server struct {
	*setting
	record
	deposed         *record
	writes, deletes int
	fault           fault
	// defaults are the labels in the provider's own configuration.
	defaults *node
	availability
	replica
}

func newServer(s *setting) *server {
	return &server{setting: s, record: newRecord(), availability: newAvailability(s.reluctance)}
}

func (s *server) depose() { s.deposed, s.record = new(s.record), newRecord() }

func (s *server) reinstate() { s.deposed, s.record = nil, *s.deposed }

// delete removes the old object, if there are two.
func (s *server) delete() error {
	if s.fault == refusal {
		return errWrite
	}
	if s.deposed == nil {
		s.record = newRecord()
	}
	s.deposed = nil
	s.deletes++
	return nil
}

// unassisted returns what a write of the configuration alone would leave, or nil if that write decides everything. A merge
// patch removes what state holds, so it leaves others' values only in a create.
func (s *server) unassisted(config *node, creates bool) *node {
	switch {
	case s.server == applying:
		return s.appliedFields(s.root, "", s.object, stored(s.root, config), map[string]bool{})
	case s.server == merging && creates:
		return patched(s.root, s.object, nil, stored(s.root, config))
	default:
		return nil
	}
}

func (s *server) terraformsAlone() map[string]bool {
	alone := maps.Clone(s.terraforms)
	maps.DeleteFunc(alone, func(path string, _ bool) bool { return s.controllers[path] })
	return alone
}

// write is a provider's create or update. Only a merge patch depends on prior: it holds what differs from that.
func (s *server) write(prior, planned *node) error {
	if s.fault == refusal {
		return errWrite
	}
	earlier := s.object.clone()
	if s.server == merging {
		s.written = patched(s.root, s.written, prior, planned)
	} else {
		s.written = planned
	}
	sent := stored(s.root, planned)
	switch s.server {
	case replacing:
		s.object = sent
	case merging:
		s.object = stored(s.root, patched(s.root, s.object, prior, planned))
	case applying:
		s.apply(sent)
	}
	s.writes++
	for _, f := range s.root.fields {
		switch f.quirk {
		case stale:
			s.object.set(f.name, text("r"+strconv.Itoa(s.writes)))
		case derived:
			s.object.set(f.name, text("of "+planned.get(noteName).text))
		case restless, forgotten:
			s.object.set(f.name, text("fixed"))
		}
	}
	if s.fault == timeout {
		return errWrite
	}
	s.fallBehind(earlier)
	return nil
}

// stored returns a copy in the server's spelling, without unknowns.
func stored(f *field, n *node) *node {
	switch {
	case n == nil || n.unknown || f.quirk != 0:
		return nil
	case f.kind == scalar:
		return text(f.canonical(n.text))
	case f.kind == dictionary:
		copied := n.clone()
		maps.DeleteFunc(copied.named, func(_ string, entry *node) bool { return entry.unknown })
		return copied
	case f.kind == object:
		return storedFields(f, n)
	}
	items := &node{}
	for _, item := range n.items {
		items.items = append(items.items, storedFields(f, item))
	}
	if f.spelling.sorts() {
		f.sort(items.items)
	}
	return items
}

func storedFields(f *field, n *node) *node {
	out := &node{}
	for _, inner := range f.fields {
		out.set(inner.name, stored(inner, n.get(inner.name)))
	}
	return out
}

// patched is a JSON merge patch: objects and maps merge, and a list that changed is replaced.
func patched(f *field, live, prior, sent *node) *node {
	out := live.clone()
	switch {
	case f.kind == object && !f.atomic:
		for _, inner := range f.fields {
			out = out.set(inner.name, patched(inner, live.get(inner.name), prior.get(inner.name), sent.get(inner.name)))
		}
	case prior.equal(sent):
	case f.kind == dictionary && !f.atomic:
		for _, name := range slices.Concat(prior.names(), sent.names()) {
			if sent.get(name) == nil {
				out.set(name, nil)
			} else if prior.get(name) == nil || !prior.get(name).equal(sent.get(name)) {
				out = out.put(name, sent.get(name))
			}
		}
	default:
		return sent
	}
	return out
}

// apply is a forced server-side apply: Terraform comes to own what it sends, and what only it owned and no longer
// sends is removed.
func (s *server) apply(sent *node) {
	before, owned := flatten(s.root, s.object), map[string]bool{}
	s.object = s.appliedFields(s.root, "", s.object, sent, owned)
	s.terraforms = owned
	for _, changed := range differences(before, flatten(s.root, s.object)) {
		delete(s.controllers, changed.path)
	}
}

func (s *server) appliedFields(f *field, prefix string, live, sent *node, owned map[string]bool) *node {
	out := &node{}
	for _, inner := range f.fields {
		out.set(inner.name, s.applied(inner, prefix+inner.name, live.get(inner.name), sent.get(inner.name), owned))
	}
	return out
}

func (s *server) applied(f *field, path string, live, sent *node, owned map[string]bool) *node {
	switch {
	case f.kind == scalar || f.atomic:
		return s.appliedWhole(path, live, sent, owned)
	case f.kind == object:
		return s.appliedFields(f, path+".", live, sent, owned)
	case f.kind == dictionary:
		out := &node{}
		for _, name := range slices.Concat(live.names(), sent.names()) {
			if entry := s.appliedWhole(path+"."+name, live.get(name), sent.get(name), owned); entry != nil {
				out.put(name, entry)
			}
		}
		return out
	default:
		return s.appliedItems(f, path, live, sent, owned)
	}
}

func (s *server) appliedWhole(path string, live, sent *node, owned map[string]bool) *node {
	switch {
	case sent != nil:
		owned[path] = true
		return sent
	case s.terraforms[path] && !s.controllers[path]:
		return nil
	default:
		return live
	}
}

// appliedItems leaves others' items where they are, and puts the sent ones in the remaining places, in order.
func (s *server) appliedItems(f *field, path string, live, sent *node, owned map[string]bool) *node {
	var merged []*node
	for _, item := range sent.list() {
		at := itemPath(path, f.identity(item))
		owned[at] = true
		merged = append(merged, s.appliedFields(f, at+".", f.find(live, f.identity(item)), item, owned))
	}
	out := &node{}
	for _, item := range live.list() {
		at := itemPath(path, f.identity(item))
		if owned[at] && len(merged) > 0 {
			out.items, merged = append(out.items, merged[0]), merged[1:]
		} else if !s.terraforms[at] || s.controllers[at] {
			out.items = append(out.items, item)
		}
	}
	out.items = append(out.items, merged...)
	return out
}

// noteController gives the controller what it wrote under a rule. A hand edit of anything else changes no owner.
func (s *server) noteController(before, after facts) {
	for _, changed := range differences(before, after) {
		switch {
		case !after.has(changed.path):
			delete(s.controllers, changed.path)
			delete(s.terraforms, changed.path)
		case changed.underRule():
			s.controllers[changed.path] = true
			delete(s.terraforms, changed.path)
		}
	}
}

// read is what a provider makes of the object, given its state. It is nil if the provider finds none.
func (s *server) read(state *node) *node {
	seen := s.seen()
	if seen == nil {
		return nil
	}
	return s.returnedFields(s.root, seen, state)
}

func (s *server) returnedFields(f *field, n, state *node) *node {
	out := &node{}
	for _, inner := range f.fields {
		out.set(inner.name, s.returned(inner, n.get(inner.name), state.get(inner.name)))
	}
	return out
}

func (s *server) returned(f *field, n, state *node) *node {
	switch {
	case f.kind == dictionary && f.inDocument:
		return n.clone()
	case f.kind == dictionary:
		return s.returnedKeys(f, n.clone(), state)
	case f.kind == object:
		return s.returnedFields(f, n, state)
	case n == nil:
		return nil
	case f.unreturned:
		return text(f.mask)
	case f.kind == scalar:
		return n.clone()
	}
	out := &node{}
	for _, item := range n.items {
		if !f.isWithheld(f.identity(item)) {
			out.items = append(out.items, s.returnedFields(f, item, nil))
		}
	}
	return out
}

func (s *server) returnedKeys(f *field, keys, state *node) *node {
	if s.hidesInternal && f.ignored && state.get(internalKey) == nil {
		keys.set(internalKey, nil)
	}
	for _, name := range state.names() {
		if s.echoes && keys.get(name) == nil {
			keys = keys.put(name, text(""))
		}
	}
	return keys
}
