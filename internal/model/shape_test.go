package model

import (
	"fmt"
	"slices"
	"strings"
)

type kind int

const (
	scalar kind = iota
	dictionary
	object
	list
	set
)

// field is a part of the resource: its form, how its server treats it, and what the rules claim of it.
// Schemas, rules and the oracle's facts are all made from it.
type field struct {
	name   string
	kind   kind
	fields []*field

	required, number bool
	// forcesNew makes a change a replacement. With onceKnown, the provider plans an update while the value is unknown.
	forcesNew, onceKnown bool
	// fixed is a value that nobody changes, or "".
	fixed string
	// filledIn is optional and computed, so core and SDKv2 fill it from the prior item at the same index.
	filledIn bool
	// block makes it a block in the Framework, where it is otherwise a nested attribute.
	block bool
	// key is what truly tells items apart. The shim is told by an items block if declared, and cannot know if keyless.
	key               []string
	declared, keyless bool
	// atomic is replaced whole by server-side apply.
	atomic bool
	// format makes an object a document, "json" or "yaml". inDocument is set for all that is inside one.
	format     string
	inDocument bool
	// stateFunc is SDKv2's: "trim" or "hash".
	stateFunc string
	// quirk is set for a computed attribute, and says what the provider gets wrong about it.
	quirk quirk

	// ignored names the keys or the items that isMesh fits, or a scalar's whole value.
	ignored, evenIfConfigured bool
	owner                     owner
	unreturned                bool
	mask                      string
	// withholds leaves the item named withheldName out of what the server returns.
	withholds bool
	spelling  spelling
}

type quirk int

const (
	// stale is planned as it was, and changes with every write.
	stale quirk = iota + 1
	// restless is unknown in every plan.
	restless
	// forgotten is still unknown after a create.
	forgotten
	// derived is planned as it was, and changes only with the note.
	derived
)

type providerKind string

const (
	sdkProvider       providerKind = "SDKv2"
	frameworkProvider providerKind = "Framework"
	// builtInManifest has the name for which the shim knows the facts; the rules must declare them for otherManifest.
	builtInManifest providerKind = "kubernetes_manifest"
	otherManifest   providerKind = "another manifest"
)

type serverKind string

const (
	replacing serverKind = "replaces"
	merging   serverKind = "merges"
	applying  serverKind = "does server-side apply"
)

// setting is what stays the same throughout a history.
type setting struct {
	provider providerKind
	server   serverKind
	root     *field
	// conditional puts every ignore under a when, which reads the field mode.
	conditional bool
	// hidesInternal leaves internalKey out of a Read unless state has it. echoes returns "" for a key that only state has.
	hidesInternal, echoes bool
	// sendsAllLabels works labels_all out from labels and writes that, as the aws provider does with tags_all.
	// With hasDefaults, it adds default labels of its own.
	sendsAllLabels, hasDefaults bool
	// hasID has the rules say what the id is, so that a create reads first.
	hasID      bool
	reluctance reluctance
	lag        lag
}

const (
	internalKey  = "sys/id"
	withheldName = "e"
	modeOn       = "on"
	zoneName     = "zone"
	noteName     = "note"
	digestName   = "digest"
	objectName   = "web"
	objectID     = "app/" + objectName
)

func isMesh(name string) bool { return strings.HasPrefix(name, "mesh") || name == internalKey }

func (s *setting) isManifest() bool {
	return s.provider == builtInManifest || s.provider == otherManifest
}

func (s *setting) String() string {
	habits := []string{fmt.Sprintf("%s, on a server that %s", s.provider, s.server)}
	if s.hidesInternal {
		habits = append(habits, "Read hides "+internalKey)
	}
	if s.echoes {
		habits = append(habits, "Read echoes state's keys")
	}
	if s.hasDefaults {
		habits = append(habits, fmt.Sprintf("the labels %v are the provider's defaults", defaultNames()))
	}
	if s.reluctance != "" {
		habits = append(habits, string(s.reluctance))
	}
	if s.lag != "" {
		habits = append(habits, string(s.lag))
	}
	return strings.Join(habits, "; ")
}

// newSetting gives each history a few of the parts, which keeps it quick and lets those few meet often.
func newSetting(d *dice) *setting {
	s := &setting{provider: pick(d, "provider", sdkProvider, sdkProvider, sdkProvider, frameworkProvider, frameworkProvider, frameworkProvider, builtInManifest, builtInManifest, otherManifest)}
	s.server = pick(d, "server", replacing, replacing, merging, applying)
	if s.isManifest() {
		s.server = pick(d, "server", applying, applying, applying, replacing)
	}
	s.conditional = d.may("when", 15)
	s.hidesInternal = !s.isManifest() && !s.conditional && d.may("hides", 20)
	s.echoes = s.provider == sdkProvider && d.may("echoes", 20)
	if s.provider == frameworkProvider && d.may("postpone", 35) {
		s.reluctance = pick(d, "reluctance", validateNeedsKnown, validateNeedsKnown, validateNeedsKnown, planNeedsKnown, planNeedsKnown, planNeedsKnown,
			servedByApply, servedOnRestart, servedOnRestart, neverServed)
	}

	s.hasID = !s.isManifest() && d.may("id", 15)
	s.chooseLag(d)

	p := parts{s, d}
	top := slices.Concat(
		[]*field{{name: noteName, required: true}},
		only(s.conditional, &field{name: "mode"}),
		only(s.hasID, &field{name: "name", required: true, fixed: objectName}),
		p.some(20, field{name: zoneName, required: true, forcesNew: true, onceKnown: d.may("replaces once known", 40), spelling: p.sometimesSpelled(zoneName, 60)}),
		p.some(20, field{name: "style", spelling: pick(d, "style spelling", textSpellings()...)}),
		p.blank(),
		p.some(15, field{name: "secret", unreturned: true, mask: pick(d, "mask", "", "***")}),
		only(s.provider == sdkProvider, p.some(20, field{name: "password", required: true, stateFunc: "hash"})...),
		p.some(20, field{name: "revision", quirk: stale}),
		p.some(15, field{name: digestName, quirk: derived}),
		p.some(10, field{name: "privileges", kind: list, key: []string{"name"}, spelling: wholeList, fields: []*field{{name: "name", required: true}}}),
		only(s.provider == frameworkProvider, p.some(15, field{name: "checked", quirk: restless})...),
		only(s.isManifest(), p.some(15, field{name: "address", quirk: forgotten})...),
	)
	labels := p.some(40, field{name: "labels", kind: dictionary, ignored: d.may("ignore labels", 90)})
	spec := slices.Concat(p.some(20, field{name: "replicas", number: true, ignored: true, evenIfConfigured: true}), p.ports())
	pod := slices.Concat(
		p.some(15, field{name: p.spell("selector", "nodeSelector"), kind: dictionary, atomic: true, ignored: true}),
		p.some(20, field{name: p.spell("tier", "priorityClassName"), ignored: true}),
		p.containers(), p.tolerations(), p.document("policy", 20),
	)
	switch {
	case s.isManifest():
		template := nest("template", slices.Concat(nest("metadata", labels), nest("spec", pod)))
		top = slices.Concat(top, nest("spec", slices.Concat(spec, template)))
	case d.may("single block", 25):
		// Its required attribute is no key: the block is the same one whatever that holds.
		for _, f := range pod {
			f.block = false
		}
		top = slices.Concat(top, spec, nest("spec", slices.Concat([]*field{{name: "title", required: true}}, labels, pod)))
	default:
		top = slices.Concat(top, spec, labels, pod)
		s.sendsAllLabels = s.provider == sdkProvider && len(labels) > 0 && !s.hidesInternal && !s.echoes && d.may("labels_all", 60)
		s.hasDefaults = s.sendsAllLabels && d.may("default labels", 50)
	}
	s.root = &field{kind: object, fields: top}
	s.chooseOwners(d)
	return s
}

func (s *setting) needNoRule() {
	s.hidesInternal, s.sendsAllLabels, s.hasDefaults, s.hasID, s.reluctance, s.lag = false, false, false, false, "", ""
	s.root.contains(func(f *field) bool {
		f.ignored, f.evenIfConfigured, f.unreturned, f.withholds, f.filledIn, f.spelling = false, false, false, false, false, ""
		f.owner, f.onceKnown = "", false
		f.fields = slices.DeleteFunc(f.fields, func(inner *field) bool { return inner.quirk != 0 || inner.isDocument() })
		return false
	})
}

type parts struct {
	*setting
	*dice
}

func only(condition bool, fields ...*field) []*field {
	if !condition {
		return nil
	}
	return fields
}

func nest(name string, fields []*field) []*field {
	return only(len(fields) > 0, &field{name: name, kind: object, fields: fields})
}

func (p parts) some(percent uint64, f field) []*field { return only(p.may("has "+f.name, percent), &f) }

func (p parts) spell(inSchema, inManifest string) string {
	if p.isManifest() {
		return inManifest
	}
	return inSchema
}

func (p parts) sometimesSpelled(name string, percent uint64) spelling {
	if !p.may("respell "+name, percent) {
		return ""
	}
	return pick(p.dice, name+" spelling", textSpellings()...)
}

// blank is an attribute whose 0 or "" the server drops. SDKv2 cannot tell either from null.
func (p parts) blank() []*field {
	kind := pick(p.dice, "blank spelling", zero, zero, empty, omitted)
	return only(p.provider != sdkProvider, p.some(15, field{name: "grace", number: kind == zero, spelling: kind})...)
}

// containers are told apart by name.
func (p parts) containers() []*field {
	if !p.may("has containers", 45) {
		return nil
	}
	deployed := p.may("ignore image", 30)
	// With no shim too, a provider sends back what it has computed, and under server-side apply comes to own it.
	filledIn := p.provider == sdkProvider && p.server != applying && p.may("pull is computed", 50)
	mountsPercent := uint64(15)
	if p.provider == builtInManifest {
		// Only these have a built-in key.
		mountsPercent = 50
	}
	mountPath := p.spell("mount_path", "mountPath")
	var envOrder spelling
	if p.may("sort env", 20) {
		envOrder = anyOrder
	}
	fields := slices.Concat(
		[]*field{{name: "name", required: true}, {name: "image", required: true, ignored: deployed, evenIfConfigured: deployed}},
		p.some(20, field{name: "cpu", spelling: pick(p.dice, "cpu spelling", textSpellings()...)}),
		p.some(20, field{name: "token", unreturned: true, mask: pick(p.dice, "token mask", "", "***")}),
		p.some(25, field{name: p.spell("pull", "imagePullPolicy"), ignored: true, filledIn: filledIn}),
		p.some(45, field{name: "env", kind: list, key: []string{"name"}, ignored: p.may("ignore env", 90), withholds: p.may("withhold env", 20), spelling: envOrder, fields: []*field{
			{name: "name", required: true}, {name: "value", stateFunc: "trim"},
		}}),
		p.document("settings", 6),
		// A mount has a name, which is not its key.
		p.some(mountsPercent, field{name: p.spell("mounts", "volumeMounts"), kind: list, key: []string{mountPath}, declared: p.provider != builtInManifest, fields: []*field{
			{name: mountPath, required: true}, {name: "name", required: true}, {name: p.spell("sub_path", "subPath"), ignored: true},
		}}),
	)
	return []*field{{name: "containers", kind: list, block: true, key: []string{"name"}, ignored: p.may("ignore containers", 50), fields: fields}}
}

// ports are told apart by their required attributes, one of which the server may respell.
func (p parts) ports() []*field {
	protocol := &field{name: "protocol", required: true}
	if p.may("respell protocol", 40) {
		protocol.spelling = letterCase
	}
	return p.some(15, field{
		name: "ports", kind: set, block: p.may("ports are blocks", 50), key: []string{"port", "protocol"}, declared: p.isManifest(),
		ignored: p.may("ignore ports", 50),
		fields:  []*field{{name: "port", required: true}, protocol, {name: "target"}, {name: "node_port", number: true, ignored: true}},
	})
}

// tolerations have neither a name nor anything required.
func (p parts) tolerations() []*field {
	keyless := p.may("keyless", 35)
	name := "tolerations"
	if keyless {
		// The shim has a built-in key for the other name.
		name = "grants"
	}
	return p.some(20, field{
		name: name, kind: list, atomic: true, key: []string{"key"}, declared: !keyless, keyless: keyless,
		ignored: p.may("ignore tolerations", 70),
		fields:  []*field{{name: "key"}, {name: "effect"}, {name: "seconds", ignored: p.may("ignore seconds", 60)}},
	})
}

// document has a little of everything. Its statements are told apart by name, or by a declared key.
func (p parts) document(name string, percent uint64) []*field {
	if !p.may("has "+name, percent) {
		return nil
	}
	key := pick(p.dice, "statement key", "name", "sid")
	statement := slices.Concat(
		[]*field{{name: key, required: true}, {name: "action"}},
		p.some(35, field{name: "etag", ignored: true}),
		p.some(25, field{name: "limit", spelling: pick(p.dice, "limit spelling", quantity, quantity, letterCase, whitespace, custom)}),
		p.some(25, field{name: "signature", unreturned: true}),
	)
	f := &field{name: name, kind: object, atomic: true, format: pick(p.dice, "format", "json", "json", "yaml"), fields: slices.Concat(
		[]*field{{name: "version", required: true}},
		p.some(40, field{name: "tags", kind: dictionary, ignored: true}),
		p.some(20, field{name: "weight", number: true, ignored: true, evenIfConfigured: true}),
		p.some(20, field{name: "credential", unreturned: true, mask: pick(p.dice, "credential mask", "", "***")}),
		p.some(70, field{name: "statements", kind: list, key: []string{key}, declared: key != "name", ignored: p.may("ignore statements", 75), fields: statement}),
	)}
	f.contains(func(inner *field) bool {
		inner.inDocument = inner != f
		return false
	})
	return []*field{f}
}

func (f *field) hasItems() bool { return f.kind == list || f.kind == set }

func (f *field) isWithheld(identity string) bool { return f.withholds && identity == withheldName }

func (f *field) contains(test func(*field) bool) bool {
	return test(f) || slices.ContainsFunc(f.fields, func(inner *field) bool { return inner.contains(test) })
}

func (f *field) field(name string) *field {
	return f.fields[slices.IndexFunc(f.fields, func(inner *field) bool { return inner.name == name })]
}

// canonical is the spelling that the server stores.
func (f *field) canonical(value string) string {
	if f.stateFunc == "trim" {
		return strings.TrimSpace(value)
	}
	return f.spelling.canonical(value)
}

func (f *field) sort(items []*node) {
	slices.SortFunc(items, func(a, b *node) int { return strings.Compare(f.identity(a), f.identity(b)) })
}

// identity returns an item's true key, or "" if that is unknown or missing.
func (f *field) identity(item *node) string {
	var parts []string
	for _, name := range f.key {
		part := item.get(name)
		if part == nil || part.unknown {
			return ""
		}
		parts = append(parts, f.field(name).canonical(part.text))
	}
	return strings.Join(parts, "/")
}

// find returns the item of a list with this identity, or nil.
func (f *field) find(items *node, identity string) *node {
	for _, item := range items.list() {
		if f.identity(item) == identity {
			return item
		}
	}
	return nil
}
