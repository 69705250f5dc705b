package auto

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

const whyUnknown = "The provider plans a value here although it depends on an input that is not known yet."

// mendPlan adds unknowns only to a first plan that has an unknown input. The re-plan has none, so what is applied is
// upstream's own plan, and core checks the result against all of it.
func (c call) mendPlan(ruled repair.Outcome) repair.Outcome {
	if spared, outcome, ok := c.sparing(ruled); ok {
		c, ruled = spared, outcome
	}
	if !c.request.Config.HasUnknown() {
		return ruled
	}
	inputs := c.inputsPlannedAsKnown(ruled.Reply)
	mended := c.withUnknowns(ruled, inputs)
	if !c.canMove(mended.Reply.State) {
		return mended
	}
	misfits, names := c.Misfits(c.request, mended.Reply), c.Schema.Names()
	var moving []cty.Path
	for _, replan := range misfits {
		moving = append(moving, c.moving(c.beside(part(mended.Reply.State, names), replan, names))...)
	}
	for len(moving) > 0 {
		mended = c.withUnknowns(ruled, slices.Concat(inputs, moving))
		var left []contract.Violation
		for _, replan := range misfits {
			left = append(left, contract.CheckCompatible(c.Schema, part(mended.Reply.State, names), replan)...)
		}
		moving = c.widened(moving, attributesOf(left))
	}
	return mended
}

// withUnknowns serves the Plan again, with computed at some places beside the rules.
func (c call) withUnknowns(ruled repair.Outcome, places []cty.Path) repair.Outcome {
	if len(places) == 0 {
		return ruled
	}
	c.Rules = append(slices.Clip(c.Rules), c.rule(whyUnknown, derive(normalize.Computed, places)))
	outcome, err := c.underRules(c.request)
	if err != nil || outcome.Reply.Failed() {
		return ruled
	}
	return outcome
}

// inputsPlannedAsKnown returns the unknown inputs for which core would call the plan invalid.
func (c call) inputsPlannedAsKnown(plan wire.Reply) []cty.Path {
	names := slices.DeleteFunc(plan.State.Differing(c.request.Config), func(name string) bool { return !c.request.Config.HoldsUnknown(name) })
	if plan.Legacy || len(names) == 0 {
		return nil
	}
	names = attributesOf(contract.CheckPlan(c.Schema.Only(names), part(c.request.Prior, names), part(c.request.Config, names), part(plan.State, names)))
	var places []cty.Path
	var look func(walk.Site)
	look = func(site walk.Site) {
		if site.Config().IsKnown() {
			byPosition(site).EachChild(look)
		} else if site.Value.IsKnown() {
			places = append(places, site.Path)
		}
	}
	c.beside(part(plan.State, names), part(c.request.Config, names), names).EachChild(look)
	return places
}

// byPosition pairs the items of a list as core does between two plans, or between a plan and its configuration.
func byPosition(site walk.Site) walk.Site {
	if value.IsOrdered(site.Value) {
		site.Pairing = positions{site.Pairing}
	}
	return site
}

// positions leaves sets to another pairing.
type positions struct{ walk.Pairing }

// Rows implements walk.Pairing.
func (p positions) Rows(list walk.Site) []*walk.Row {
	if value.IsOrdered(list.Value) {
		return list.RowsByPosition()
	}
	return p.Pairing.Rows(list)
}

// canMove reports whether a plan has any value that auto could make unknown. If it has none, no rehearsal is worth its calls.
func (c call) canMove(planned wire.Object) bool {
	config := c.request.Config
	for name, field := range c.Schema {
		switch {
		case name == normalize.IDAttribute || field.WriteOnly || planned.IsUnknown(name):
		case config.HoldsUnknown(name) && string(config.Raw(name)) != string(planned.Raw(name)):
			return true
		case field.Computed && config.Lacks(name), !planned.Lacks(name) && hasComputed(field.Fields):
			return true
		}
	}
	return false
}

func hasComputed(fields schema.Object) bool {
	for _, field := range fields {
		if field.Computed || hasComputed(field.Fields) {
			return true
		}
	}
	return false
}

// moving returns the places where a re-plan, which is the site's model, has other values than the first plan.
// It leaves out what the provider does not compute. An unknown there would let through a re-plan that undoes the user's edit.
func (c call) moving(root walk.Site) []cty.Path {
	var places []cty.Path
	var look func(walk.Site)
	look = func(site walk.Site) {
		switch {
		case fits(site.Value, site.Model()) || isID(site.Path):
		case !site.Config().IsKnown():
			places = append(places, site.Path)
		case c.canNarrow(site):
			byPosition(site).EachChild(look)
		case c.Schema.InComputed(site.Path) && !c.isBlock(site.Path):
			places = append(places, site.Path)
		}
	}
	root.EachChild(look)
	return places
}

func isID(path cty.Path) bool { return len(path) == 1 && value.TopLevel(path) == normalize.IDAttribute }

// canNarrow reports whether an unknown can go inside a value. In a computed collection it cannot: that the keys stayed
// for a sample says nothing of the real input.
func (c call) canNarrow(site walk.Site) bool {
	first, later := site.Value, site.Model()
	field, exact := c.Schema.At(site.Path)
	switch {
	case field.Computed && field.Type.IsCollectionType() && exact && site.Config().IsNull():
		return false
	case value.IsKeyed(first) && value.IsKeyed(later):
		return slices.Equal(slices.Sorted(maps.Keys(first.AsValueMap())), slices.Sorted(maps.Keys(later.AsValueMap())))
	case value.IsSet(first) && field.Nesting == "":
		return false
	default:
		return value.IsSequence(first) && value.IsSequence(later) && first.LengthInt() == later.LengthInt()
	}
}

// widened moves the places in some attributes up one step, or returns nil if none can move. In a dynamic value an
// unknown keeps its type, so a re-plan with another type there needs what holds it unknown.
func (c call) widened(places []cty.Path, names []string) []cty.Path {
	var wider []cty.Path
	moved := false
	for _, path := range places {
		field, exact := c.Schema.At(path)
		isInDynamic := field.Type == cty.DynamicPseudoType && !exact
		if isInDynamic && c.Schema.InComputed(path) && slices.Contains(names, value.TopLevel(path)) {
			path, moved = path[:len(path)-1], true
		}
		wider = append(wider, path)
	}
	if !moved {
		return nil
	}
	return wider
}
