package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// unknownFor returns an unknown for a site. It keeps the value's type where the schema needs that, or where the type
// says no more than "a map of strings": the type of an object also says which attributes there will be.
func unknownFor(site normalize.Site) cty.Value {
	ty := site.Value.Type()
	if site.Declared == cty.DynamicPseudoType && (ty.IsObjectType() || ty.IsTupleType()) {
		return cty.DynamicVal
	}
	return cty.UnknownVal(ty)
}

// fillUnknowns replaces each unknown at or below a site with what the first other value has there, or with null.
func fillUnknowns(site normalize.Site) normalize.Change {
	switch known := site.Others[0]; {
	case site.Value.IsKnown():
		return site.Children(fillUnknowns)
	case known.IsNull() || !known.IsWhollyKnown():
		return site.Set(cty.NullVal(site.Value.Type()))
	default:
		return site.Set(known)
	}
}

// besideOther keeps an edit out of containers that the first other value does not have.
func besideOther(site normalize.Site) bool { return value.Filled(site.Others[0]) }

func always(normalize.Site) bool { return true }
