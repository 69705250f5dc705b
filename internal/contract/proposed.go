package contract

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// Proposed returns the proposed new state that core sends to Plan: the configuration, with the prior value of each
// computed attribute, but not block, that it leaves null. It is null if the configuration is.
func Proposed(s schema.Object, prior, config cty.Value) cty.Value {
	return proposedObject(s, newNode(prior), newNode(config))
}

func proposedObject(s schema.Object, prior, config *node) cty.Value {
	if !config.present() {
		return config.Value
	}
	attrs := make(map[string]cty.Value, len(s))
	for name, field := range s {
		attrs[name] = proposedField(field, prior.attr(name), config.attr(name))
	}
	return cty.ObjectVal(attrs)
}

func proposedField(field *schema.Field, prior, config *node) cty.Value {
	switch {
	case field.Computed && !field.Block && config.IsNull():
		// If only a user can have set part of the prior value, that user has now removed the attribute.
		if field.Optional && holdsConfigured(field, prior) {
			return config.Value
		}
		return prior.Value
	case field.Nesting == "" || !config.present():
		return config.Value
	case field.Nesting == schema.Single || field.Nesting == schema.Group:
		return proposedObject(field.Fields, prior, config)
	}
	priorOf := prior.counterpart
	if field.Nesting == schema.Set {
		priorOf = priorItemFinder(field.Fields, prior)
	}
	return mapItems(config, func(item *node) cty.Value {
		if priorItem := priorOf(item); priorItem != nil {
			return proposedObject(field.Fields, priorItem, item)
		}
		return item.Value
	})
}

// holdsConfigured reports whether a nested attribute holds a value for an attribute that is not computed.
func holdsConfigured(field *schema.Field, value *node) bool {
	if field.Nesting == "" {
		return false
	}
	objects := []*node{value}
	if field.Nesting != schema.Single {
		objects = value.children()
	}
	for _, object := range objects {
		for name, inner := range field.Fields {
			if attr := object.attr(name); !attr.IsNull() && (!inner.Computed || holdsConfigured(inner, attr)) {
				return true
			}
		}
	}
	return false
}

// priorItemFinder returns a function that gives each configured item of a set the first prior item that may have
// come from it and is not yet taken, or nil.
func priorItemFinder(s schema.Object, prior *node) func(*node) *node {
	configured := slices.DeleteFunc(s.Names(), func(name string) bool { return s[name].Computed })
	groups := groupByDigest(prior.children(), configured)
	return func(config *node) *node {
		key := config.digest(configured)
		group := groups[key]
		at := slices.IndexFunc(group, func(item *node) bool { return objectCameFrom(s, item, config) })
		if at < 0 {
			return nil
		}
		found := group[at]
		copy(group[1:], group[:at])
		groups[key] = group[1:]
		return found
	}
}

// objectCameFrom reports whether prior holds nothing but config's values and computed ones. Like core, it does not
// ask whether prior holds all of config's nested objects.
func objectCameFrom(s schema.Object, prior, config *node) bool {
	for _, attr := range prior.children() {
		field := s[attr.name]
		if field == nil || config.IsNull() || !fieldCameFrom(field, attr, config.attr(attr.name)) {
			return false
		}
	}
	return true
}

func fieldCameFrom(field *schema.Field, prior, config *node) bool {
	switch {
	case same(prior, config):
		return true
	case config.Type().IsSetType():
		return false
	case field.Nesting == "":
		return field.Computed && config.IsNull()
	case field.Nesting == schema.Single || field.Nesting == schema.Group:
		return objectCameFrom(field.Fields, prior, config)
	}
	for _, item := range prior.children() {
		if other := config.counterpart(item); other == nil || !objectCameFrom(field.Fields, item, other) {
			return false
		}
	}
	return true
}

// mapItems rebuilds a collection from its edited items. It keeps the original if they no longer share a type.
func mapItems(collection *node, edit func(*node) cty.Value) cty.Value {
	var items []cty.Value
	byName := map[string]cty.Value{}
	for _, item := range collection.children() {
		edited := edit(item)
		items, byName[item.name] = append(items, edited), edited
	}
	switch ty := collection.Type(); {
	case len(items) == 0:
		return collection.Value
	case ty.IsTupleType():
		return cty.TupleVal(items)
	case ty.IsObjectType():
		return cty.ObjectVal(byName)
	case !cty.CanListVal(items):
		return collection.Value
	case ty.IsMapType():
		return cty.MapVal(byName)
	case ty.IsSetType():
		return cty.SetVal(items)
	default:
		return cty.ListVal(items)
	}
}
