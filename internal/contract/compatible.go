package contract

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// CheckCompatible returns the ways in which later does more than fill in the unknowns of earlier. Between a plan and
// its re-plan they are the reasons for "inconsistent final plan"; between that and the result, for "inconsistent
// result after apply".
func CheckCompatible(s schema.Object, earlier, later cty.Value) []Violation {
	var f findings
	f.keptObject(nil, s, newNode(earlier), newNode(later))
	return f.violations
}

func (f *findings) keptObject(path cty.Path, s schema.Object, earlier, later *node) {
	subject := ""
	if len(path) == 0 {
		subject = "root object "
	}
	switch {
	case earlier.IsNull() && later.IsNull():
	case earlier.IsNull():
		f.add(path, ObjectPresent, "%shas appeared", subject)
	case later.IsNull():
		f.add(path, ObjectAbsent, "%sis gone", subject)
	default:
		for _, name := range s.Names() {
			if field := s[name]; field.Block {
				f.keptBlock(intoAttr(path, name), field, earlier.attr(name), later.attr(name))
			} else {
				f.keptValue(intoAttr(path, name), earlier.attr(name), later.attr(name))
			}
		}
	}
}

func (f *findings) keptBlock(path cty.Path, field *schema.Field, earlier, later *node) {
	keptItem := func(f *findings, path cty.Path, earlier, later *node) {
		f.keptObject(path, field.Fields, earlier, later)
	}
	switch {
	case field.Computed && field.Nesting != schema.Single && later.IsNull():
		f.add(path, BlockNull, "is a computed block, and is null where no blocks are meant")
	case field.Computed && !earlier.IsKnown():
		f.keptValue(path, earlier, later)
	case field.Nesting == schema.Single || field.Nesting == schema.Group:
		// An unknown block may turn out to be none.
		if earlier.IsKnown() || !later.IsNull() {
			keptItem(f, path, earlier, later)
		}
	case field.Nesting == schema.Map && earlier.present() && !later.IsKnown():
		f.add(path, BecameUnknown, "has become unknown")
	case !earlier.present() || !later.present():
		// Core compares collections of blocks only when it has both.
	case field.Nesting == schema.Set:
		f.keptSet(path, earlier, later, keptItem)
	case earlier.Type().IsObjectType():
		f.pairUp(path, earlier, later, func(path cty.Path, earlier, later *node) { keptItem(f, path, earlier, later) })
	case len(earlier.children()) != len(later.children()):
		f.add(path, BlockCountChanged, "has gone from %d blocks to %d", len(earlier.children()), len(later.children()))
	default:
		// In a map of blocks, core lets one key take the place of another.
		for _, item := range earlier.children() {
			if other := later.counterpart(item); other != nil {
				keptItem(f, earlier.into(path, item), item, other)
			}
		}
	}
}

func (f *findings) keptValue(path cty.Path, earlier, later *node) {
	if later.Type().TestConformance(earlier.Type()) != nil {
		f.add(path, TypeChanged, "has another type")
		return
	}
	f.keptContent(path, earlier, later)
}

// keptContent compares values whose types conform.
func (f *findings) keptContent(path cty.Path, earlier, later *node) {
	switch ty := earlier.Type(); {
	case ty == cty.DynamicPseudoType:
		// A value with no type promises nothing, even if it is null.
	case !earlier.IsKnown():
		if earlier.Range().Includes(later.Value).RawEquals(cty.False) {
			f.add(path, OutsideRefinement, "is outside the range that the plan promised")
		}
	case earlier.IsNull() && later.IsNull():
	case later.IsNull():
		f.add(path, ValueChanged, "has become null")
	case !later.IsKnown() && earlier.IsNull():
		f.add(path, BecameUnknown, "has gone from null to unknown")
	case !later.IsKnown():
		f.add(path, BecameUnknown, "has become unknown")
	case earlier.IsNull():
		f.add(path, ValueChanged, "is no longer null")
	case ty.IsPrimitiveType():
		if earlier.Equals(later.Value).False() {
			f.add(path, ValueChanged, "has another value")
		}
	case ty.IsSetType():
		f.keptSet(path, earlier, later, (*findings).keptContent)
	default:
		f.pairUp(path, earlier, later, f.keptContent)
	}
}

// keptSet wants a partner for each item of either set. Items may share a partner, since two unknowns can turn out
// equal; so a set may shrink, but not grow.
func (f *findings) keptSet(path cty.Path, earlier, later *node, keptItem func(*findings, cty.Path, *node, *node)) {
	fits := func(earlier, later *node) bool {
		var trial findings
		keptItem(&trial, path, earlier, later)
		return trial.violations == nil
	}
	before, after := earlier.children(), later.children()
	settled := settledAttributes(before)
	switch {
	case !allPartnered(before, after, settled, fits):
		f.add(path, SetMismatch, "has lost an item of the plan")
	case !allPartnered(after, before, settled, func(later, earlier *node) bool { return fits(earlier, later) }):
		f.add(path, SetMismatch, "has an item that the plan lacks")
	}
	if len(after) > len(before) {
		f.add(path, SetMismatch, "has grown from %d items to %d", len(before), len(after))
	}
}

// settledAttributes names the primitive attributes that every item knows. Partners must agree on them.
func settledAttributes(items []*node) []string {
	if len(items) == 0 || !items[0].Type().IsObjectType() {
		return nil
	}
	var names []string
	for name, ty := range items[0].Type().AttributeTypes() {
		if ty.IsPrimitiveType() && !slices.ContainsFunc(items, func(item *node) bool { return !item.attr(name).IsKnown() }) {
			names = append(names, name)
		}
	}
	return names
}

// allPartnered resumes each search where the last one ended. Both sets are sorted alike, so the partner is usually near.
func allPartnered(items, candidates []*node, settled []string, fits func(item, candidate *node) bool) bool {
	groups := groupByDigest(candidates, settled)
	resume := map[string]int{}
	for _, item := range items {
		key := item.digest(settled)
		group, tried := groups[key], 0
		for tried < len(group) && !fits(item, group[(resume[key]+tried)%len(group)]) {
			tried++
		}
		if tried == len(group) {
			return false
		}
		resume[key] = (resume[key] + tried) % len(group)
	}
	return true
}
