// Package schema is one model of a provider's attributes and blocks, whichever protocol described them.
package schema

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Object holds the attributes and blocks of a resource, of a block or of a nested attribute, by name.
type Object map[string]*Field

// Nesting says how the objects of a block or a nested attribute are collected. A plain attribute has none.
type Nesting string

// The nesting modes. Group is Single for a block that is never null.
const (
	Single Nesting = "single"
	Group  Nesting = "group"
	List   Nesting = "list"
	Set    Nesting = "set"
	Map    Nesting = "map"
)

// Field is a plain attribute, a nested attribute or a block.
type Field struct {
	// Type is the type of the whole value as it is encoded, for blocks and nested attributes too.
	Type    cty.Type `json:"type"`
	Block   bool     `json:"block,omitempty"`
	Nesting Nesting  `json:"nesting,omitempty"`
	Fields  Object   `json:"fields,omitempty"`
	// Once marks a list or a set of blocks that holds one at most.
	Once bool `json:"once,omitempty"`

	Required  bool `json:"required,omitempty"`
	Optional  bool `json:"optional,omitempty"`
	Computed  bool `json:"computed,omitempty"`
	Sensitive bool `json:"sensitive,omitempty"`
	WriteOnly bool `json:"write_only,omitempty"`
}

// NestedAttribute returns an attribute that collects objects. The caller sets its flags.
func NestedAttribute(nesting Nesting, fields Object) *Field {
	return &Field{Type: nesting.collect(fields.Type()), Nesting: nesting, Fields: fields}
}

// NestedBlock returns a block.
func NestedBlock(nesting Nesting, fields Object) *Field {
	field := NestedAttribute(nesting, fields)
	field.Block = true
	// Blocks that hold a dynamic attribute can differ in type, so core collects them in a tuple or an object.
	if (nesting == List || nesting == Map) && field.Type.HasDynamicTypes() {
		field.Type = cty.DynamicPseudoType
	}
	return field
}

func (n Nesting) collect(item cty.Type) cty.Type {
	switch n {
	case List:
		return cty.List(item)
	case Set:
		return cty.Set(item)
	case Map:
		return cty.Map(item)
	default:
		return item
	}
}

// Type returns the object type that values of o are encoded with.
func (o Object) Type() cty.Type {
	types := make(map[string]cty.Type, len(o))
	for name, field := range o {
		types[name] = field.Type
	}
	return cty.Object(types)
}

// Names returns the field names in order.
func (o Object) Names() []string {
	names := slices.AppendSeq(make([]string, 0, len(o)), maps.Keys(o))
	slices.Sort(names)
	return names
}

// Only returns the named fields, so that a caller can work on part of a resource without decoding the rest.
func (o Object) Only(names []string) Object {
	part := make(Object, len(names))
	for _, name := range names {
		if field, ok := o[name]; ok {
			part[name] = field
		}
	}
	return part
}
