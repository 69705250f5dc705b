package repair

import (
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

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

// copiesConfigured reports whether a place is a key of a copy that the user sets in a map under the same rule.
func (c *call) copiesConfigured(p place) bool {
	if len(p.Path) != 2 || p.IsItem() || c.configTells(p) {
		return false
	}
	key, _ := value.StepKey(p.Path[1])
	for name := range reaches(p.verbs, true) {
		if c.Schema[name].Type.IsMapType() && !value.Entries(c.get(c.request.Config, name))[key].IsNull() {
			return true
		}
	}
	return false
}
