package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/walk"
)

// unknownFor returns an unknown for a site. It keeps the value's type where the schema needs that, or where the type
// says no more than "a map of strings": the type of an object also says which attributes there will be.
func unknownFor(site walk.Site) cty.Value {
	ty := site.Value.Type()
	if site.Declared == cty.DynamicPseudoType && (ty.IsObjectType() || ty.IsTupleType()) {
		return cty.DynamicVal
	}
	return cty.UnknownVal(ty)
}

// unknownsAt returns the places that the verb names and that hold an unknown. Where an unknown is on the way to such
// a place, it returns the place of the unknown.
func (c *change) unknownsAt(verb *Verb, in view) []cty.Path {
	var found []cty.Path
	look := func(site walk.Site) walk.Change {
		if site.Value != cty.NilVal && !site.Value.IsWhollyKnown() {
			found = append(found, site.Path)
		}
		return walk.Change{}
	}
	if slices.ContainsFunc(attributesOf(verb), in.object.holdsUnknown) {
		c.edit(edit{verbs: []*Verb{verb}, sight: sight{views: views{}.with(in), subject: in.name}, way: walk.Editor{Unknown: look}, at: look})
	}
	return found
}

// fillUnknowns replaces each unknown at or below a site with what the model has there, or with null.
func fillUnknowns(site walk.Site) walk.Change {
	switch known := site.Model(); {
	case site.Value.IsKnown():
		return site.Children(fillUnknowns)
	case known.IsNull() || !known.IsWhollyKnown():
		return site.Set(cty.NullVal(site.Value.Type()))
	default:
		return site.Set(known)
	}
}
