package rules

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// misfit says why the verb could do nothing at end, as the rest of a sentence about it, or nothing when it could.
func (v *Verb) misfit(fields schema.Object, end walk.End) string {
	ty := end.Type
	switch field, exact := fields.At(end.Path); {
	case field != nil && field.WriteOnly:
		return "is write-only, so it is in no plan and no state"
	case v.Name == Computed && exact && field.Block && field.Nesting == schema.Map && ty != cty.DynamicPseudoType:
		return "is a map of blocks, and Terraform crashes on one that is unknown. Name the attributes in it"
	case ty == cty.DynamicPseudoType:
		return ""
	}
	is := "is of type " + ty.FriendlyName()
	switch {
	case v.Name == EmptyBlocks && !itemType(ty).IsObjectType():
		return is + `, not a block. For values, use equivalent "empty"`
	case v.Name == Document && itemType(ty) != cty.String:
		return is + ", and a document is a string. For every key of a map, end the path with [*]"
	case v.Name == TypedNulls && !ty.HasDynamicTypes():
		return is + ", and only a dynamically typed value can hold an untyped null"
	case v.Name == Equivalent && !holds(ty, v.Spelling.AppliesTo):
		return is + ", and holds nothing that can differ by " + string(v.Spelling.Label())
	case v.Spelling == value.Omitted && !v.Spelling.AppliesTo(ty):
		return is + ", which is never empty"
	case v.Where != nil && !isSequence(ty):
		return is + ", and where needs a list or a set"
	case v.Name == Items && (!isSequence(ty) || itemType(ty).IsPrimitiveType()):
		return is + ", and items needs a list or a set of objects"
	case v.HasKeys() && itemType(ty) != cty.DynamicPseudoType && !itemType(ty).IsMapType() && !itemType(ty).IsObjectType():
		return is + ", and keys need a map or an object. For the items of a list or a set, use where"
	case v.Name == Ignore && !v.HasKeys() && v.Where == nil && value.IsItemStep(end.Path[len(end.Path)-1]):
		return "is an item, whose position can change. Name the list or set, and choose its items with where"
	default:
		return ""
	}
}

// holds reports whether ty, or a type below it, is wanted or could be.
func holds(ty cty.Type, wanted func(cty.Type) bool) bool {
	switch {
	case ty == cty.DynamicPseudoType || wanted(ty):
		return true
	case ty.IsCollectionType():
		return holds(ty.ElementType(), wanted)
	case ty.IsTupleType():
		return slices.ContainsFunc(ty.TupleElementTypes(), func(item cty.Type) bool { return holds(item, wanted) })
	case ty.IsObjectType():
		for _, attribute := range ty.AttributeTypes() {
			if holds(attribute, wanted) {
				return true
			}
		}
	}
	return false
}

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }

func itemType(ty cty.Type) cty.Type {
	if ty.IsListType() || ty.IsSetType() {
		return ty.ElementType()
	}
	return ty
}
