package generate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// prefix starts most strings. It ends where cty lets a refinement's prefix end.
const prefix = "p-"

// Value returns a wholly known value of a type, which may hold nulls but is not null.
func (g *Generator) Value(ty cty.Type) cty.Value {
	switch ty {
	case cty.DynamicPseudoType:
		return g.Value(pick(g, g.valueType(2), g.literalType(2)))
	case cty.String:
		return cty.StringVal(pick(g, prefix+"a", prefix+"b", prefix+"c", "q", ""))
	case cty.Number:
		return cty.NumberFloatVal(pick(g, 0, 1, 2, 2.5, -7))
	case cty.Bool:
		return cty.BoolVal(g.Chance(50))
	}
	var parts []part
	for _, slot := range g.slots(ty) {
		value := cty.NullVal(slot.ty)
		if !g.Chance(6) {
			value = g.Value(slot.ty)
		}
		parts = append(parts, part{slot.key, value})
	}
	return assemble(ty, parts)
}

// Obscure returns a value that a plan could show for a known one: it, or parts of it, become unknown.
func (g *Generator) Obscure(value cty.Value) cty.Value {
	parts := split(value)
	if len(parts) == 0 || g.Chance(45) {
		return g.unknownFor(value)
	}
	for i := range parts {
		if g.Chance(60) {
			parts[i].value = g.Obscure(parts[i].value)
		}
	}
	return assemble(value.Type(), parts)
}

// unknownFor returns an unknown that value may fill. Half of them are refined.
func (g *Generator) unknownFor(value cty.Value) cty.Value {
	unknown := cty.UnknownVal(value.Type())
	if value.IsNull() || !value.IsKnown() || g.Chance(50) {
		return unknown
	}
	refined := unknown.Refine()
	if g.Chance(70) {
		refined = refined.NotNull()
	}
	switch ty := value.Type(); {
	case ty == cty.String && len(value.AsString()) > len(prefix):
		refined = refined.StringPrefix(prefix)
	case ty == cty.Number:
		one := cty.NumberIntVal(1)
		refined = refined.NumberRangeLowerBound(value, true).NumberRangeUpperBound(value.Add(one), g.Chance(50))
	case ty.IsCollectionType():
		refined = refined.CollectionLengthLowerBound(value.LengthInt()).CollectionLengthUpperBound(value.LengthInt() + 1)
	}
	return refined.NewValue()
}

// part is an element or an attribute. Lists, sets and tuples ignore its key.
type part struct {
	key   string
	value cty.Value
}

type slot struct {
	key string
	ty  cty.Type
}

// slots lays out the parts of a new value of a compound type.
func (g *Generator) slots(ty cty.Type) []slot {
	var slots []slot
	switch {
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			slots = append(slots, slot{name, ty.AttributeType(name)})
		}
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			slots = append(slots, slot{ty: element})
		}
	default:
		for i := range g.count() {
			slots = append(slots, slot{key(i), ty.ElementType()})
		}
	}
	return slots
}

func (g *Generator) count() int {
	return pick(g, 0, 1, 1, 2, 2, 3)
}

func key(i int) string {
	return fmt.Sprintf("k%d", i)
}

func split(value cty.Value) []part {
	if value.IsNull() || !value.IsKnown() || !value.CanIterateElements() {
		return nil
	}
	var parts []part
	for name, element := range value.Elements() {
		p := part{value: element}
		if ty := value.Type(); ty.IsObjectType() || ty.IsMapType() {
			p.key = name.AsString()
		}
		parts = append(parts, p)
	}
	return parts
}

// assemble builds a value of the same kind as ty.
func assemble(ty cty.Type, parts []part) cty.Value {
	var elements []cty.Value
	byKey := map[string]cty.Value{}
	for _, p := range parts {
		elements, byKey[p.key] = append(elements, p.value), p.value
	}
	switch empty := len(parts) == 0; {
	case ty.IsObjectType():
		return cty.ObjectVal(byKey)
	case ty.IsTupleType():
		return cty.TupleVal(elements)
	case ty.IsListType() && empty:
		return cty.ListValEmpty(ty.ElementType())
	case ty.IsListType():
		return cty.ListVal(elements)
	case ty.IsSetType() && empty:
		return cty.SetValEmpty(ty.ElementType())
	case ty.IsSetType():
		return cty.SetVal(elements)
	case empty:
		return cty.MapValEmpty(ty.ElementType())
	default:
		return cty.MapVal(byKey)
	}
}
