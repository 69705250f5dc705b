package normalize

import (
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// A copy is a map such as tags_all, which the provider works out from an original that the user sets, such as tags.
// The provider's own defaults, such as default_tags, reach the copy and not the original.

func (c *change) isCopy(name string) bool {
	return c.schema[name].Type.IsMapType() && c.schema[name].Computed && c.Config.lacks(name)
}

func (c *change) isInCopy(path cty.Path) bool {
	return len(path) == 2 && c.isCopy(value.TopLevel(path))
}

func (r *Resource) mapsReachedBy(verbs ...*Verb) []string {
	return those(attributesOf(verbs...), func(name string) bool { return r.schema[name].Type.IsMapType() })
}

// copies names those where an ignore reaches the copy or its original.
func (c *change) copies() []string {
	ignored := c.mapsReachedBy(c.byName[Ignore]...)
	if len(ignored) == 0 {
		return nil
	}
	return those(c.schema.Names(), func(name string) bool {
		return c.isCopy(name) && slices.ContainsFunc(c.family(name), func(member string) bool { return slices.Contains(ignored, member) })
	})
}

// family names a copy and its originals. Providers name a copy after its original, as in tags_all and effective_labels.
// Where no name fits, the originals are the maps that one block names along with the copy.
func (r *Resource) family(copyName string) []string {
	family := those(r.schema.Names(), func(name string) bool { return r.schema[name].Type.IsMapType() && strings.Contains(copyName, name) })
	if len(family) > 1 {
		return family
	}
	for _, verb := range r.byName[Ignore] {
		if together := r.mapsReachedBy(verb); slices.Contains(together, copyName) {
			family = append(family, together...)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(family)))
}

// isSetInOriginal reports whether a place is a key of a copy that the user sets, or may, in its original.
func (p place) isSetInOriginal() bool {
	if !p.c.isInCopy(p.Path) || p.c.isInMirror(p.Site) {
		return false
	}
	return slices.ContainsFunc(p.c.family(value.TopLevel(p.Path)), func(name string) bool { return !value.At(p.c.Config.Attr(name), p.Path[1:]).IsNull() })
}

// unknownCopies names those that SDKv2 plans unknown. The provider reads that as empty and deletes every key,
// so the foreign keys must go in.
func (c *change) unknownCopies(planned Object) []string {
	settable := those(c.mapsReachedBy(those(c.byName[Ignore], (*Verb).HasKeys)...), func(name string) bool { return c.schema[name].Optional })
	hasOriginal := slices.ContainsFunc(settable, func(name string) bool { return !c.schema[name].Computed })
	if !hasOriginal || !c.isSDKv2() {
		return nil
	}
	return those(settable, func(name string) bool { return c.schema[name].Computed && planned.isUnknown(name) })
}

func (o Object) keysOf(name string) []string {
	return slices.Collect(maps.Keys(value.Entries(o.Attr(name))))
}

func (o Object) hasKey(name, key string) bool {
	return !value.At(o.Attr(name), cty.IndexStringPath(key)).IsNull()
}

// withKeysOf gives a top-level map what another object has for some keys, which may be nothing.
func (o Object) withKeysOf(other Object, name string, keys []string) Object {
	if o.IsNull() || len(keys) == 0 {
		return o
	}
	entries := withEntriesOf(value.Entries(o.Attr(name)), value.Entries(other.Attr(name)), keys)
	if len(entries) == 0 {
		return o.withNull(name)
	}
	return o.with(name, cty.MapVal(entries))
}

func withEntriesOf(own, other map[string]cty.Value, keys []string) map[string]cty.Value {
	entries := map[string]cty.Value{}
	maps.Copy(entries, own)
	for _, key := range keys {
		entries[key] = other[key]
	}
	maps.DeleteFunc(entries, func(_ string, v cty.Value) bool { return v == cty.NilVal })
	return entries
}

func (r *Resource) isGivenToOthers(name, key string) bool {
	verbs := r.ignoresOf(cty.GetAttrPath(name).IndexString(key))
	return len(verbs) > 0 && speaker(verbs).Owner == Others
}

// keysPlannedInto returns the keys that a plan adds to a copy or changes there. They come from the user, if not
// through the original then through the provider's defaults.
func keysPlannedInto(copyName string, prior, planned Object) []string {
	var keys []string
	before := value.Entries(prior.Attr(copyName))
	for key, entry := range value.Entries(planned.Attr(copyName)) {
		if !entry.IsNull() && !value.Same(entry, before[key]) {
			keys = append(keys, key)
		}
	}
	return keys
}

// priorWithoutDefaults returns a prior state against which each default that a rule gives to others is planned as an
// addition. A key that upstream merely keeps in a copy may be a default, or just carried over from state.
func (c *change) priorWithoutDefaults(trial attempt) Object {
	prior := trial.request.Prior
	for _, name := range c.copies() {
		held := those(trial.Planned.keysOf(name), func(key string) bool { return prior.hasKey(name, key) && c.isGivenToOthers(name, key) })
		prior = prior.withKeysOf(Object{}, name, held)
	}
	return prior
}

// withoutUsersKeys gives a live object the prior state's entry for each key that the plan changes in a copy. Sent back
// in the original, the live value would override the provider's default.
func (c *change) withoutUsersKeys(live, intended Object) Object {
	for _, copyName := range c.copies() {
		keys := keysPlannedInto(copyName, c.Prior, intended)
		// In a copy that no ignore reaches, state holds foreign keys too, so a key that the plan lacks is no removal.
		if !intended.isUnknown(copyName) && slices.Contains(attributesOf(c.byName[Ignore]...), copyName) {
			keys = append(keys, those(c.Prior.keysOf(copyName), func(key string) bool { return !intended.hasKey(copyName, key) })...)
		}
		for _, name := range c.family(copyName) {
			live = live.withKeysOf(c.Prior, name, keys)
		}
	}
	return live
}

// withLostDefaults gives a live object the defaults that it has lost since the plan, so that the write keeps them.
// A default is a key that the plan has in a copy and not in its original, and that no rule gives to others.
func (c *change) withLostDefaults(live, intended Object) Object {
	for _, copyName := range c.copies() {
		lost := those(intended.keysOf(copyName), func(key string) bool {
			inOriginal := slices.ContainsFunc(c.family(copyName), func(name string) bool { return name != copyName && intended.hasKey(name, key) })
			return !inOriginal && !live.hasKey(copyName, key) && !c.isGivenToOthers(copyName, key)
		})
		live = live.withKeysOf(c.Prior, copyName, lost)
	}
	return live
}
