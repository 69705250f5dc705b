package diagnose

import (
	"cmp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// Comparison finds differences. Core stops at a map or a set, but a rule must be narrower.
type Comparison struct {
	Type
	Before, After, Config wire.Object
	Past                  Past[wire.Object]
	// InDocuments goes on inside the strings that the user wrote and that hold JSON or YAML. Not every verb can.
	InDocuments bool
	// filling lets After fill in the unknowns of Before.
	filling bool
}

// Differences returns none if either side is null.
func (c Comparison) Differences() []Difference {
	if c.Before.IsNull() || c.After.IsNull() {
		return nil
	}
	var found []Difference
	c.Pairing = c.pairing()
	for _, name := range c.After.Differing(c.Before) {
		if c.Fields[name] == nil {
			continue
		}
		before, after := attributeOf(c.Before, name), attributeOf(c.After, name)
		from := c.mirrored(name, before, after)
		site := walk.Site{
			Path: cty.GetAttrPath(name), Declared: c.Fields[name].Type, Value: after, Pairing: c.Pairing,
			// The two sides stand where a plan and its result would.
			Frame:  walk.Frame{Subject: walk.Result, Model: walk.Shown, Beside: []walk.View{walk.Shown, walk.Prior, walk.Config, walk.Planned}},
			Others: []cty.Value{before, attributeOf(c.Past.Stored, name), attributeOf(c.Config, cmp.Or(from, name)), attributeOf(c.Past.Planned, name)},
		}
		for _, d := range c.below(site, false) {
			d.From, d.WholeConfig = from, c.Config
			found = append(found, d)
		}
	}
	return found
}

// mirrored is MirroredBy where the values bear it out. Two dynamic attributes can be unrelated, as a request and its response are.
func (c Comparison) mirrored(name string, before, after cty.Value) string {
	from, entries := MirroredBy(c.Fields, name), [2]map[string]cty.Value{value.Entries(before), value.Entries(after)}
	if from == "" || !c.Config.Lacks(name) {
		return ""
	}
	// An unset map still has a mirror, for the provider's defaults. An unset dynamic attribute has nothing to repeat.
	if c.Fields[from].Type == cty.DynamicPseudoType && !c.Config.IsNull() && c.Config.Lacks(from) {
		return ""
	}
	for key := range value.Entries(attributeOf(c.Config, from)) {
		if entries[0][key] == cty.NilVal && entries[1][key] == cty.NilVal {
			return ""
		}
	}
	return from
}

// MirroredBy returns the configurable attribute that a computed one repeats, as tags_all does tags and object does manifest, or "".
func MirroredBy(fields schema.Object, name string) string {
	if fields[name] == nil || !fields[name].Computed {
		return ""
	}
	for _, other := range fields.Names() {
		source := fields[other]
		alike := source.Type == cty.DynamicPseudoType || source.Type.IsMapType() && strings.Contains(name, other)
		if other != name && alike && (source.Optional || source.Required) && source.Type.Equals(fields[name].Type) {
			return other
		}
	}
	return ""
}

// below returns the differences at and under a site. unpaired is set inside an item that matches no configured item.
func (c Comparison) below(site walk.Site, unpaired bool) []Difference {
	before, after, config := site.Model(), site.Value, site.Config()
	var found []Difference
	switch {
	case value.IsKeyed(before) && value.IsKeyed(after):
		site.Children(func(child walk.Site) walk.Change {
			found = append(found, c.below(child, unpaired)...)
			return walk.Change{}
		})
		return found
	case value.Identical(before, after) && (before == cty.NilVal) == (after == cty.NilVal), c.filling && value.CanBecome(before, after):
		return nil
	}
	field, exact := c.Fields.At(site.Path)
	noBlocks := exact && field.Block && config.IsKnown() && value.BlockCount(config) == 0
	settable := field != nil && (field.Block || field.Optional || field.Required || field.Type == cty.DynamicPseudoType)
	here := Difference{
		Path: site.Path, Before: before, After: after, Config: config, Past: Past[cty.Value]{site.Prior(), site.Planned()},
		Written: !config.IsNull() && !noBlocks || unpaired && settable,
	}
	if value.IsSequence(before) && value.IsSequence(after) {
		return c.inItems(site, here, unpaired)
	}
	if inside := c.inDocument(site, here); len(inside) > 0 {
		return inside
	}
	if before.IsNull() || after.IsNull() {
		here.OnlyBefore, here.OnlyAfter = value.Items(before), value.Items(after)
	}
	return []Difference{here}
}

// inItems returns the list itself if items came, went or moved, and then what differs inside those that both sides have.
func (c Comparison) inItems(list walk.Site, here Difference, unpaired bool) []Difference {
	rows := list.Rows()
	here.OnlyBefore, here.OnlyAfter = onlyOn(rows, walk.Shown, walk.Result), onlyOn(rows, walk.Result, walk.Shown)
	ordered := value.IsOrdered(here.Before) && value.IsOrdered(here.After)
	if len(here.OnlyBefore) > 0 && len(here.OnlyAfter) > 0 {
		if !ordered || len(here.OnlyBefore) != len(here.OnlyAfter) {
			return []Difference{here}
		}
		// A key may have been respelled. Core goes by position too.
		rows, here.OnlyBefore, here.OnlyAfter = list.RowsByPosition(), nil, nil
	}
	var inside []Difference
	moved := false
	for _, row := range rows {
		if row.Own.Value == cty.NilVal || row.Model().Value == cty.NilVal {
			continue
		}
		item := list.Row(row)
		found := c.below(item, unpaired || item.Config() == cty.NilVal && len(value.Items(here.Config)) > 0)
		if len(found) > 0 && !ordered && !value.IsContainer(item.Value) {
			// Two different strings in a set are two items, not one item that changed.
			here.OnlyBefore, here.OnlyAfter = append(here.OnlyBefore, item.Model()), append(here.OnlyAfter, item.Value)
			return []Difference{here}
		}
		for i := range found {
			found[i].AmongItems = found[i].AmongItems || len(rows) > 1
		}
		inside, moved = append(inside, found...), moved || ordered && row.Own.Index != row.Model().Index
	}
	here.Moved = moved && len(here.OnlyBefore)+len(here.OnlyAfter) == 0
	if here.Moved || len(here.OnlyBefore)+len(here.OnlyAfter) > 0 {
		return append([]Difference{here}, inside...)
	}
	return inside
}

// onlyOn returns the items that one view has and another lacks.
func onlyOn(rows []*walk.Row, has, lacks walk.View) []cty.Value {
	var items []cty.Value
	for _, row := range rows {
		if row.Of(has).Value != cty.NilVal && row.Of(lacks).Value == cty.NilVal {
			items = append(items, row.Of(has).Value)
		}
	}
	return items
}
