package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// difference is a place where two objects disagree, as deep as the two can be followed side by side.
type difference struct {
	path          cty.Path
	before, after cty.Value
	// config is what the user wrote here or, in a mirror, in the same place of what it mirrors.
	config cty.Value
	// others has the comparison's other objects here.
	others []cty.Value
	// mirror marks a computed attribute that repeats a configured one, as tags_all does tags, and object does manifest.
	mirror bool
	// written says that the user set this value, or may have.
	written bool
	// held is what Terraform had here before it planned this, and so may have asked the server to remove.
	held cty.Value
}

// comparison finds differences. Core stops at a map or a set, but a rule must be narrower.
type comparison struct {
	fields                schema.Object
	before, after, config wire.Object
	others                []wire.Object
	// filling lets after fill in the unknowns of before.
	filling bool
}

func (c comparison) differences() []difference {
	if c.before.IsNull() || c.after.IsNull() {
		return nil
	}
	var found []difference
	for _, name := range c.after.Differing(c.before) {
		if c.fields[name] == nil {
			continue
		}
		get := func(object wire.Object) cty.Value {
			value, _ := object.Get(name)
			return value
		}
		site := normalize.Site{Path: cty.GetAttrPath(name), Declared: c.fields[name].Type, Value: get(c.after), Others: []cty.Value{get(c.before), get(c.config)}}
		for _, other := range c.others {
			site.Others = append(site.Others, get(other))
		}
		source, mirror := c.mirrored(name, site.Others[0], site.Value)
		if mirror {
			site.Others[1] = source
		}
		for _, d := range c.below(site, false) {
			d.mirror = mirror
			found = append(found, d)
		}
	}
	return found
}

// mirrored returns the configured value whose keys are all in a computed attribute.
func (c comparison) mirrored(name string, before, after cty.Value) (cty.Value, bool) {
	if !c.fields[name].Computed || !c.config.Lacks(name) || !value.IsKeyed(before) && !value.IsKeyed(after) {
		return cty.NilVal, false
	}
	keys := map[string]bool{}
	for _, side := range []cty.Value{before, after} {
		for key := range value.Entries(side) {
			keys[key] = true
		}
	}
	for _, other := range c.fields.Names() {
		if ty := c.fields[other].Type; c.config.Lacks(other) || c.fields[other].Block || ty != cty.DynamicPseudoType && !ty.IsMapType() {
			continue
		}
		source, _ := c.config.Get(other)
		contained := value.IsKeyed(source) && source.LengthInt() > 0
		for key := range value.Entries(source) {
			contained = contained && keys[key]
		}
		if contained {
			return source, true
		}
	}
	return cty.NilVal, false
}

// below has unpaired set inside an item that could not be paired with any of the configured ones.
func (c comparison) below(site normalize.Site, unpaired bool) []difference {
	before, after, config := site.Others[0], site.Value, site.Others[1]
	field, exact := c.fields.At(site.Path)
	noBlocks := exact && field.Block && config.IsKnown() && value.BlockCount(config) == 0
	settable := field != nil && (field.Block || field.Optional || field.Required || field.Type == cty.DynamicPseudoType)
	here := []difference{{
		path: site.Path, before: before, after: after, config: config, others: site.Others[2:],
		written: !config.IsNull() && !noBlocks || unpaired && settable,
	}}

	inStep := value.IsKeyed(before) && value.IsKeyed(after) || value.IsSequence(before) && value.IsSequence(after) && before.LengthInt() == after.LengthInt()
	switch {
	case value.IsKeyed(before) && value.IsKeyed(after):
	case value.Identical(before, after) && (before == cty.NilVal) == (after == cty.NilVal), c.filling && value.CanBecome(before, after):
		return nil
	case !inStep || reordered(before, after):
		return here
	}
	var found []difference
	whole := false
	site.Children(func(child normalize.Site) normalize.Change {
		whole = whole || value.IsSequence(after) && (child.Others[0] == cty.NilVal || after.Type().IsSetType() && !value.IsContainer(child.Value))
		strange := value.IsSequence(after) && child.Others[1] == cty.NilVal && len(value.Children(config)) > 0
		found = append(found, c.below(child, unpaired || strange)...)
		return normalize.Change{}
	})
	if whole {
		return here
	}
	return found
}

// reordered reports whether two lists have the same items in another order.
func reordered(before, after cty.Value) bool {
	items := func(list cty.Value) []string {
		var texts []string
		for _, item := range value.Children(list) {
			texts = append(texts, spelled(item, exactly))
		}
		slices.Sort(texts)
		return texts
	}
	return value.IsSequence(before) && value.IsSequence(after) && !before.Type().IsSetType() && before.LengthInt() > 1 &&
		before.LengthInt() == after.LengthInt() && !value.Identical(before, after) && slices.Equal(items(before), items(after))
}

// firstAt returns the first value at path that is not empty, in whichever item.
func firstAt(object wire.Object, path cty.Path) cty.Value {
	var find func(v cty.Value, rest cty.Path) cty.Value
	find = func(v cty.Value, rest cty.Path) cty.Value {
		switch {
		case len(rest) == 0:
			return v
		case !isItem(rest[0]):
			return find(value.Entries(v)[keyOf(rest[0])], rest[1:])
		}
		for _, item := range value.Children(v) {
			if found := find(item, rest[1:]); !isEmpty(found) {
				return found
			}
		}
		return cty.NilVal
	}
	attribute, _ := object.Get(keyOf(path[0]))
	return find(attribute, path[1:])
}

// related reports whether one path leads to the other. It passes over items, which two walks may number differently.
func related(a, b cty.Path) bool {
	a, b = withoutItems(a), withoutItems(b)
	shared := min(len(a), len(b))
	return slices.EqualFunc(a[:shared], b[:shared], func(x, y cty.PathStep) bool { return keyOf(x) == keyOf(y) })
}

// withoutItems gives the path that a rule should have: a name looks through lists and sets, and an index can change.
func withoutItems(path cty.Path) cty.Path {
	return slices.DeleteFunc(slices.Clone(path), isItem)
}

func isItem(next cty.PathStep) bool {
	index, ok := next.(cty.IndexStep)
	return ok && index.Key.Type() != cty.String
}

// keyOf is for a step that is not an item.
func keyOf(next cty.PathStep) string {
	if name, ok := next.(cty.GetAttrStep); ok {
		return name.Name
	}
	return next.(cty.IndexStep).Key.AsString()
}
