package repair

import (
	"bytes"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// edit is one pass of one verb over an object.
type edit struct {
	normalize.Editor
	verb *rules.Verb
	// others are beside the subject at each site, in this order.
	others []wire.Object
	// copies says that the edit only takes from the first other, so an attribute with the same bytes there needs no decoding.
	copies bool
	// keyed makes the sites the keys that an ignore names, in place of the maps that hold them.
	keyed bool
	spell func(cty.Value) string
}

// try returns the edited object and the places that were set.
func (c *call) try(subject wire.Object, e edit) (wire.Object, []cty.Path) {
	editor := e.Editor
	editor.At = func(site normalize.Site) normalize.Change {
		if field, _ := c.Schema.At(site.Path); field != nil && field.WriteOnly {
			return normalize.Change{}
		}
		return e.At(site)
	}
	var changed []cty.Path
	for _, path := range e.verb.Paths {
		pattern := path.Pattern
		if e.keyed {
			pattern = pattern.Keys(e.verb.AcceptsKey)
		}
		for _, name := range path.Attributes {
			if subject.IsNull() || c.err != nil || e.copies && bytes.Equal(subject.Raw(name), e.others[0].Raw(name)) {
				continue
			}
			if change := pattern.Edit(c.root(name, subject, e), editor); change.Made() {
				subject, changed = c.with(subject, name, change.Value.GetAttr(name)), append(changed, change.Paths...)
			}
		}
	}
	return subject, changed
}

// repair is try for an edit that counts as the verb's having fired.
func (c *call) repair(subject wire.Object, e edit) wire.Object {
	edited, paths := c.try(subject, e)
	c.note(Repair{Verb: e.verb, Paths: paths})
	return edited
}

// root is the site of an object that has just the one attribute.
func (c *call) root(name string, subject wire.Object, e edit) normalize.Site {
	names := []string{name}
	site := normalize.Site{Declared: c.Schema.Only(names).Type(), Value: c.part(subject, names), Spell: e.spell}
	for _, other := range e.others {
		site.Others = append(site.Others, c.part(other, names))
	}
	return site
}

func (c *call) part(object wire.Object, names []string) cty.Value {
	value, err := object.Part(names)
	if c.fail(err); err != nil || object.IsNull() {
		return cty.NullVal(c.Schema.Only(names).Type())
	}
	return value
}

func (c *call) get(object wire.Object, name string) cty.Value {
	value, err := object.Get(name)
	c.fail(err)
	return value
}

func (c *call) with(object wire.Object, name string, value cty.Value) wire.Object {
	edited, err := object.With(name, value)
	c.fail(err)
	return edited
}

func (c *call) withRaw(object wire.Object, encoded map[string][]byte) wire.Object {
	edited, err := object.WithRaw(encoded)
	c.fail(err)
	return edited
}

// equal is core's test for a no-op. It decodes only attributes whose bytes differ, and stops at the first that does in value.
func (c *call) equal(a, b wire.Object) bool {
	if a.IsNull() || b.IsNull() || a.HasUnknown() || b.HasUnknown() {
		return false
	}
	names := a.Differing(b)
	slices.SortStableFunc(names, func(x, y string) int { return len(a.Raw(x)) - len(a.Raw(y)) })
	return !slices.ContainsFunc(names, func(name string) bool { return !value.Same(c.get(a, name), c.get(b, name)) })
}

// revised returns core's Plan request as it would have been with another prior state and configuration.
func (c *call) revised(request wire.Request, prior, config wire.Object) wire.Request {
	for _, name := range slices.Concat(prior.Differing(request.Prior), config.Differing(request.Config)) {
		if names := []string{name}; c.err == nil {
			proposed := contract.Proposed(c.Schema.Only(names), c.part(prior, names), c.part(config, names))
			request.Planned = c.with(request.Planned, name, proposed.GetAttr(name))
		}
	}
	request.Prior, request.Config = prior, config
	return request
}

// isField reports whether path is the whole of an attribute or block, not a key or an item of one.
func (c *call) isField(path cty.Path) bool {
	_, exact := c.Schema.At(path)
	return exact
}

// unset reports whether v stands for nothing at path: it is null or absent, or is no blocks.
func (c *call) unset(path cty.Path, v cty.Value) bool {
	if v.IsNull() {
		return true
	}
	field, exact := c.Schema.At(path)
	return exact && field.Block && value.IsContainer(v) && v.LengthInt() == 0
}
