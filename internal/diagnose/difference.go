package diagnose

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Difference is a place where two objects disagree, as deep as the two can be followed side by side.
type Difference struct {
	Path          cty.Path
	Before, After cty.Value
	// config is what the user wrote here or, in a mirror, in the same place of what it mirrors.
	config cty.Value
	// Others has the comparison's other objects here.
	Others []cty.Value
	// mirror marks a computed attribute that repeats a configured one, as tags_all does tags, and object does manifest.
	mirror bool
	// written says that the user set this value, or may have.
	written bool
	// Held is what Terraform had here before it planned this, and so may have asked the server to remove.
	Held cty.Value
}

// Comparison finds differences. Core stops at a map or a set, but a rule must be narrower.
type Comparison struct {
	Fields                schema.Object
	Before, After, Config wire.Object
	Others                []wire.Object
	// filling lets after fill in the unknowns of before.
	filling bool
}

func (c Comparison) Differences() []Difference {
	if c.Before.IsNull() || c.After.IsNull() {
		return nil
	}
	var found []Difference
	for _, name := range c.After.Differing(c.Before) {
		if c.Fields[name] == nil {
			continue
		}
		get := func(object wire.Object) cty.Value {
			value, _ := object.Get(name)
			return value
		}
		site := normalize.Site{Path: cty.GetAttrPath(name), Declared: c.Fields[name].Type, Value: get(c.After), Others: []cty.Value{get(c.Before), get(c.Config)}}
		for _, other := range c.Others {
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
func (c Comparison) mirrored(name string, before, after cty.Value) (cty.Value, bool) {
	if !c.Fields[name].Computed || !c.Config.Lacks(name) || !value.IsKeyed(before) && !value.IsKeyed(after) {
		return cty.NilVal, false
	}
	keys := map[string]bool{}
	for _, side := range []cty.Value{before, after} {
		for key := range value.Entries(side) {
			keys[key] = true
		}
	}
	for _, other := range c.Fields.Names() {
		if ty := c.Fields[other].Type; c.Config.Lacks(other) || c.Fields[other].Block || ty != cty.DynamicPseudoType && !ty.IsMapType() {
			continue
		}
		source, _ := c.Config.Get(other)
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
func (c Comparison) below(site normalize.Site, unpaired bool) []Difference {
	before, after, config := site.Others[0], site.Value, site.Others[1]
	field, exact := c.Fields.At(site.Path)
	noBlocks := exact && field.Block && config.IsKnown() && value.BlockCount(config) == 0
	settable := field != nil && (field.Block || field.Optional || field.Required || field.Type == cty.DynamicPseudoType)
	here := []Difference{{
		Path: site.Path, Before: before, After: after, config: config, Others: site.Others[2:],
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
	var found []Difference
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
