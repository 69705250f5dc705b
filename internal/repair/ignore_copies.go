package repair

import (
	"maps"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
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

// copies names the maps that the provider works out and the user does not set.
func (c *call) copies() []string {
	if len(c.ignoredMaps()) == 0 {
		return nil
	}
	return slices.DeleteFunc(c.Schema.Names(), func(name string) bool { return !c.isCopy(name) })
}

func (c *call) isCopy(name string) bool {
	return c.Schema[name].Type.IsMapType() && c.Schema[name].Computed && c.request.Config.Lacks(name)
}

func (c *call) isInCopy(path cty.Path) bool { return len(path) == 2 && c.isCopy(value.TopLevel(path)) }

// ignoredMaps names the top-level maps that an ignore reaches.
func (c *call) ignoredMaps() []string {
	names := slices.Sorted(maps.Keys(reaches(c.byName[rules.Ignore], true)))
	return slices.DeleteFunc(names, func(name string) bool { return !c.Schema[name].Type.IsMapType() })
}

// keysPlannedIntoCopies returns the keys that a plan adds to a copy or changes there. They come from the user, if not
// through the original then through the provider's own configuration, as default_tags do.
func (c *call) keysPlannedIntoCopies(planned wire.Object) []string {
	var keys []string
	for _, name := range c.copies() {
		prior := value.Entries(c.get(c.request.Prior, name))
		for key, entry := range value.Entries(c.get(planned, name)) {
			if !entry.IsNull() && !value.Same(entry, prior[key]) {
				keys = append(keys, key)
			}
		}
	}
	return keys
}

// withoutUsersKeys takes out of a live object the keys that a plan changes in a copy, or removes from one that an
// ignore reaches. Sent back in the original, the live value would override the provider's default.
func (c *call) withoutUsersKeys(live, planned wire.Object) wire.Object {
	keys, ignored := c.keysPlannedIntoCopies(planned), c.ignoredMaps()
	for _, name := range ignored {
		if !c.isCopy(name) || planned.IsUnknown(name) {
			continue
		}
		kept := value.Entries(c.get(planned, name))
		for key := range value.Entries(c.get(c.request.Prior, name)) {
			if kept[key].IsNull() {
				keys = append(keys, key)
			}
		}
	}
	if len(keys) == 0 || live.IsNull() {
		return live
	}
	slices.Sort(keys)
	for _, name := range ignored {
		live = c.editWhole(live, name, edit{beside: beside{prior: c.request.Prior}, at: func(whole walk.Site) walk.Change {
			return whole.Children(func(entry walk.Site) walk.Change {
				key, _ := value.StepKey(entry.Path[1])
				if _, isUsers := slices.BinarySearch(keys, key); !isUsers {
					return walk.Change{}
				}
				return entry.Set(entry.Prior())
			})
		}})
	}
	return live
}

// copiesConfigured reports whether a place is a key of a copy that the user sets, or may, in a map under the same rule.
func (c *call) copiesConfigured(p place) bool {
	if !c.isInCopy(p.Path) || c.mirrors(p.Site) {
		return false
	}
	key, _ := value.StepKey(p.Path[1])
	for name := range reaches(p.verbs, true) {
		if c.Schema[name].Type.IsMapType() && (c.request.Config.IsUnknown(name) || !value.Entries(c.get(c.request.Config, name))[key].IsNull()) {
			return true
		}
	}
	return false
}
