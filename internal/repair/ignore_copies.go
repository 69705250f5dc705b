package repair

import (
	"maps"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// A copy is a map such as tags_all, which the provider works out from an original that the user sets, such as tags.

// unknownCopies names those that SDKv2 plans unknown. The provider reads that as empty and deletes every key,
// so the foreign ones must go in.
func (c *call) unknownCopies(planned wire.Object) []string {
	var copies []string
	var hasOriginal bool
	for name := range reaches(slices.DeleteFunc(c.verbs(rules.Ignore), func(verb *rules.Verb) bool { return !verb.HasKeys() }), true) {
		switch field := c.Schema[name]; {
		case !field.Type.IsMapType() || !field.Optional:
		case !field.Computed:
			hasOriginal = true
		case planned.IsUnknown(name):
			copies = append(copies, name)
		}
	}
	if !hasOriginal || !c.looksLegacy() {
		return nil
	}
	return copies
}

func nulls(names []string) map[string][]byte {
	raw := map[string][]byte{}
	for _, name := range names {
		raw[name] = []byte{msgpcode.Nil}
	}
	return raw
}

// copies names the maps that the provider works out and the user does not set, where an ignore reaches one or its original.
func (c *call) copies() []string {
	ignored := c.ignoredMaps()
	if len(ignored) == 0 {
		return nil
	}
	return slices.DeleteFunc(c.Schema.Names(), func(name string) bool {
		return !c.isCopy(name) || !slices.ContainsFunc(c.family(name), func(member string) bool { return slices.Contains(ignored, member) })
	})
}

func (c *call) isCopy(name string) bool {
	return c.Schema[name].Type.IsMapType() && c.Schema[name].Computed && c.request.Config.Lacks(name)
}

func (c *call) isInCopy(path cty.Path) bool { return len(path) == 2 && c.isCopy(value.TopLevel(path)) }

// ignoredMaps names the top-level maps that an ignore reaches.
func (c *call) ignoredMaps() []string { return c.mapsReachedBy(c.byName[rules.Ignore]...) }

func (c *call) mapsReachedBy(verbs ...*rules.Verb) []string {
	names := slices.Sorted(maps.Keys(reaches(verbs, true)))
	return slices.DeleteFunc(names, func(name string) bool { return !c.Schema[name].Type.IsMapType() })
}

// family names a copy and its originals. Providers name a copy after its original, as in tags_all and effective_labels.
// Where none fits, the originals are the maps that one block names along with the copy.
func (c *call) family(copyName string) []string {
	family := slices.DeleteFunc(c.Schema.Names(), func(name string) bool {
		return !c.Schema[name].Type.IsMapType() || !strings.Contains(copyName, name)
	})
	if len(family) > 1 {
		return family
	}
	for _, verb := range c.byName[rules.Ignore] {
		if together := c.mapsReachedBy(verb); slices.Contains(together, copyName) {
			family = append(family, together...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(family)))
}

// keysPlannedInto returns the keys that a plan adds to a copy or changes there. They come from the user, if not
// through the original then through the provider's own configuration, as default_tags do.
func (c *call) keysPlannedInto(copyName string, before, planned wire.Object) []string {
	var keys []string
	prior := value.Entries(c.get(before, copyName))
	for key, entry := range value.Entries(c.get(planned, copyName)) {
		if !entry.IsNull() && !value.Same(entry, prior[key]) {
			keys = append(keys, key)
		}
	}
	return keys
}

// planShowingDefaults returns a plan of the unedited configuration in which each default that a rule gives to others
// is an addition. A key that upstream only keeps in a copy may be one of its defaults, or just carried over from
// state. It plans a default again when state lacks it.
func (c *call) planShowingDefaults(unedited attempt) (attempt, error) {
	prior := unedited.request.Prior
	for _, copyName := range c.copies() {
		kept := slices.Collect(maps.Keys(value.Entries(c.get(unedited.reply.State, copyName))))
		prior = c.withKeysOf(prior, wire.Object{}, copyName, slices.DeleteFunc(kept, func(key string) bool {
			isHeld := !value.At(c.get(prior, copyName), cty.IndexStringPath(key)).IsNull()
			return !isHeld || c.ownerOfKey(copyName, key) != rules.Others
		}))
	}
	if len(prior.Differing(unedited.request.Prior)) == 0 {
		return unedited, nil
	}
	return c.attemptPlan(c.revised(c.request, prior, c.request.Config))
}

// ownerOfKey returns what the rules say of a key in a top-level map.
func (c *call) ownerOfKey(name, key string) rules.Owner {
	verbs := c.ignoresOf(cty.GetAttrPath(name).IndexString(key))
	if len(verbs) == 0 {
		return ""
	}
	return speaker(verbs).Owner
}

// keysRemovedFrom returns the keys that a plan removes from a copy that an ignore reaches. In any other copy, state
// holds foreign keys too.
func (c *call) keysRemovedFrom(copyName string, planned wire.Object) []string {
	if planned.IsUnknown(copyName) || !slices.Contains(c.ignoredMaps(), copyName) {
		return nil
	}
	kept := value.Entries(c.get(planned, copyName))
	held := slices.Collect(maps.Keys(value.Entries(c.get(c.request.Prior, copyName))))
	return slices.DeleteFunc(held, func(key string) bool { return !kept[key].IsNull() })
}

// defaultsDeletedLate returns the keys that the plan keeps in a copy and not in its original, that no rule gives to
// others, and that the server has lost since. The provider plans them again, whatever the server has.
func (c *call) defaultsDeletedLate(copyName string, live, planned wire.Object) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(value.Entries(c.get(planned, copyName)))), func(key string) bool {
		has := func(object wire.Object, name string) bool {
			return !value.At(c.get(object, name), cty.IndexStringPath(key)).IsNull()
		}
		inOriginal := slices.ContainsFunc(c.family(copyName), func(name string) bool { return name != copyName && has(planned, name) })
		return inOriginal || has(live, copyName) || c.ownerOfKey(copyName, key) == rules.Others
	})
}

// withoutUsersKeys gives a live object the prior state's entry for each key that a plan changes in a copy. Sent back in
// the original, the live value would override the provider's default.
func (c *call) withoutUsersKeys(live, planned wire.Object) wire.Object {
	for _, copyName := range c.copies() {
		keys := slices.Concat(c.keysPlannedInto(copyName, c.request.Prior, planned), c.keysRemovedFrom(copyName, planned))
		for _, name := range c.family(copyName) {
			live = c.withKeysOf(live, c.request.Prior, name, keys)
		}
	}
	return live
}

// withLostDefaults gives a live object the defaults that it has lost since the plan, so that the write keeps them.
func (c *call) withLostDefaults(live, planned wire.Object) wire.Object {
	for _, copyName := range c.copies() {
		live = c.withKeysOf(live, c.request.Prior, copyName, c.defaultsDeletedLate(copyName, live, planned))
	}
	return live
}

// withKeysOf gives a top-level map what the source has for some keys, which may be nothing.
func (c *call) withKeysOf(object, source wire.Object, name string, keys []string) wire.Object {
	if object.IsNull() || len(keys) == 0 {
		return object
	}
	entries := withEntriesOf(value.Entries(c.get(object, name)), value.Entries(c.get(source, name)), keys)
	if len(entries) == 0 {
		return c.withRaw(object, nulls([]string{name}))
	}
	return c.with(object, name, cty.MapVal(entries))
}

func withEntriesOf(own, source map[string]cty.Value, keys []string) map[string]cty.Value {
	entries := map[string]cty.Value{}
	maps.Copy(entries, own)
	for _, key := range keys {
		entries[key] = source[key]
	}
	maps.DeleteFunc(entries, func(_ string, v cty.Value) bool { return v == cty.NilVal })
	return entries
}

// copiesConfigured reports whether a place is a key of a copy that the user sets, or may, in its original.
func (c *call) copiesConfigured(p place) bool {
	if !c.isInCopy(p.Path) || c.mirrors(p.Site) {
		return false
	}
	return slices.ContainsFunc(c.family(value.TopLevel(p.Path)), func(name string) bool {
		return !value.At(c.get(c.request.Config, name), p.Path[1:]).IsNull()
	})
}
