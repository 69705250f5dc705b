package generate

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// Mutate returns a resource's value with one random edit, at any depth, that keeps it well typed: a part becomes
// null, unknown or another value, or an element comes, goes or gets another key. Core may or may not mind.
func (g *Generator) Mutate(s schema.Object, value cty.Value) cty.Value {
	if len(split(value)) == 0 {
		return value
	}
	return g.mutatePart(schema.NestedBlock(schema.Single, s), value)
}

// Path returns a path into a resource's value that enters no set.
func (g *Generator) Path(value cty.Value) cty.Path {
	var path cty.Path
	for {
		ty, parts := value.Type(), split(value)
		if len(parts) == 0 || ty.IsSetType() || len(path) > 0 && g.Chance(40) {
			return path
		}
		at := g.rand.IntN(len(parts))
		value = parts[at].value
		switch {
		case ty.IsObjectType():
			path = path.GetAttr(parts[at].key)
		case ty.IsMapType():
			path = path.IndexString(parts[at].key)
		default:
			path = path.IndexInt(at)
		}
	}
}

func (g *Generator) mutate(field *schema.Field, value cty.Value) cty.Value {
	parts := split(value)
	resizable := value.IsKnown() && !value.IsNull() && value.CanIterateElements() &&
		(value.Type().IsCollectionType() || field.Type == cty.DynamicPseudoType)
	switch {
	case len(parts) > 0 && g.Chance(55):
		return g.mutatePart(field, value)
	case resizable && g.Chance(55):
		return assemble(value.Type(), g.resize(field, value.Type(), parts))
	case g.Chance(25):
		return cty.NullVal(field.Type)
	case g.Chance(20):
		return cty.UnknownVal(field.Type)
	case g.Chance(25):
		return g.unknownFor(g.known(field))
	default:
		return g.known(field)
	}
}

func (g *Generator) mutatePart(field *schema.Field, value cty.Value) cty.Value {
	parts := split(value)
	chosen := &parts[g.rand.IntN(len(parts))]
	chosen.value = g.mutate(partField(field, value.Type(), *chosen), chosen.value)
	return assemble(value.Type(), parts)
}

func (g *Generator) resize(field *schema.Field, ty cty.Type, parts []part) []part {
	const newKey = "new"
	switch {
	case len(parts) == 0 || g.Chance(40):
		return append(parts, part{newKey, g.known(partField(field, ty, part{}))})
	case (ty.IsMapType() || ty.IsObjectType()) && g.Chance(50):
		parts[0].key = newKey
		return parts
	default:
		at := g.rand.IntN(len(parts))
		return slices.Delete(parts, at, at+1)
	}
}

// partField describes one part of a field's value, whose actual type is ty.
func partField(field *schema.Field, ty cty.Type, p part) *schema.Field {
	switch {
	case isSingle(field):
		return field.Fields[p.key]
	case field.Nesting != "":
		return schema.NestedAttribute(schema.Single, field.Fields)
	case ty.IsCollectionType():
		return &schema.Field{Type: ty.ElementType()}
	case field.Type == cty.DynamicPseudoType:
		return field
	default:
		return &schema.Field{Type: p.value.Type()}
	}
}
