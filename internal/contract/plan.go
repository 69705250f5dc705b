package contract

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// CheckPlan returns the reasons for "Provider produced invalid plan". The prior state is null on create.
// legacy_type_system waives all of them but WriteOnlyReturned.
func CheckPlan(s schema.Object, prior, config, planned cty.Value) []Violation {
	var f findings
	plan := newNode(planned)
	f.writeOnly(nil, s, plan)
	f.plannedObject(nil, s, newNode(prior), newNode(config), plan)
	return f.violations
}

func (f *findings) plannedObject(path cty.Path, s schema.Object, prior, config, planned *node) {
	if !f.plannedToExist(path, config, planned) {
		return
	}
	for _, name := range s.Names() {
		check := f.plannedAttribute
		if s[name].Block {
			check = f.plannedBlock
		}
		check(intoAttr(path, name), s[name], prior.attr(name), config.attr(name), planned.attr(name))
	}
}

// plannedToExist reports whether both sides have the object, and finds fault if only one has.
func (f *findings) plannedToExist(path cty.Path, config, planned *node) bool {
	switch {
	case config.IsNull() == planned.IsNull():
		return !config.IsNull()
	case planned.IsNull():
		f.add(path, ObjectAbsent, "is configured, and missing from the plan")
	default:
		f.add(path, ObjectPresent, "is in the plan, and not configured")
	}
	return false
}

func (f *findings) plannedAttribute(path cty.Path, field *schema.Field, prior, config, planned *node) {
	providerDecides := field.Computed && (config.IsNull() || !field.Optional)
	switch {
	case providerDecides, field.WriteOnly, same(planned, config):
	case !config.IsNull() && !prior.IsNull() && same(planned, prior):
		// Keeping the prior value is how a provider says that the configured one means the same.
	case config.IsNull() && !planned.IsNull():
		f.add(path, NotComputed, "is planned although it is neither configured nor computed")
	case field.Nesting != "":
		f.plannedNested(path, field, prior, config, planned)
	case prior.IsNull():
		f.add(path, DiffersFromConfig, "is not planned as it is configured")
	default:
		f.add(path, DiffersFromConfig, "is planned as neither the configuration nor the state has it")
	}
}

func (f *findings) plannedNested(path cty.Path, field *schema.Field, prior, config, planned *node) {
	switch {
	case !f.plannedToExist(path, config, planned):
	case !planned.IsKnown():
		f.add(path, DiffersFromConfig, "is configured, and planned as unknown")
	case field.Nesting == schema.Single:
		f.plannedObject(path, field.Fields, prior, config, planned)
	case field.Nesting == schema.Set:
		// Items have no identity, so only their number is checked; unknowns in them make that a range.
		if planned.Length().Range().Includes(config.Length()).RawEquals(cty.False) {
			f.add(path, DiffersFromConfig, "is planned with another number of items than is configured")
		}
	case !config.IsKnown() || len(planned.children()) != len(config.children()):
		f.add(path, DiffersFromConfig, "is planned with another number of items than is configured")
	default:
		f.plannedItems(path, field, prior, config, planned)
	}
}

func (f *findings) plannedBlock(path cty.Path, field *schema.Field, prior, config, planned *node) {
	switch {
	case field.Computed && config.IsNull():
		// The provider decides, and need not know yet.
	case !config.IsKnown():
		if !planned.RawEquals(config.Value) {
			f.add(path, DiffersFromConfig, "is planned although its blocks are not known yet")
		}
	case !planned.IsKnown():
		f.add(path, BlockUnknown, "is a block, and is planned as unknown")
	case field.Nesting == schema.Single || field.Nesting == schema.Group:
		f.plannedObject(path, field.Fields, prior, config, planned)
	case planned.IsNull():
		if !config.IsNull() {
			f.add(path, BlockNull, "is planned as null where no blocks are meant")
		}
	case field.Nesting == schema.Set:
		// Core trusts everything else about a set of blocks, even their number.
		if hasUnknownItem(planned) && !same(planned, config) {
			f.add(path, BlockUnknown, "is a block, and is planned as unknown")
		}
	case len(planned.children()) != len(config.children()) && !planned.Type().IsObjectType():
		f.add(path, BlockCountChanged, "has %d blocks in the plan and %d in the configuration",
			len(planned.children()), len(config.children()))
	default:
		f.plannedItems(path, field, prior, config, planned)
	}
}

func (f *findings) plannedItems(path cty.Path, field *schema.Field, prior, config, planned *node) {
	f.pairUp(path, config, planned, func(path cty.Path, configItem, plannedItem *node) {
		if field.Block && !plannedItem.IsKnown() && configItem.IsKnown() {
			f.add(path, BlockUnknown, "is a block, and is planned as unknown")
			return
		}
		priorItem := prior.counterpart(configItem)
		if priorItem == nil {
			priorItem = newNode(cty.NullVal(cty.DynamicPseudoType))
		}
		f.plannedObject(path, field.Fields, priorItem, configItem, plannedItem)
	})
}

func hasUnknownItem(collection *node) bool {
	for _, item := range collection.children() {
		if !item.IsKnown() {
			return true
		}
	}
	return false
}
