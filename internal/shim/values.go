package shim

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

// In this file a value can be cty.NilVal, for a key that is not there. It counts as null.

func filled(v cty.Value) bool { return v.IsKnown() && !v.IsNull() }

func isKeyed(v cty.Value) bool { return filled(v) && (v.Type().IsObjectType() || v.Type().IsMapType()) }

func isOrdered(v cty.Value) bool {
	return filled(v) && (v.Type().IsListType() || v.Type().IsTupleType())
}

func isSequence(v cty.Value) bool { return isOrdered(v) || filled(v) && v.Type().IsSetType() }

func isContainer(v cty.Value) bool { return isKeyed(v) || isSequence(v) }

func isPrimitive(v cty.Value) bool { return filled(v) && v.Type().IsPrimitiveType() }

func itemsOf(v cty.Value) []cty.Value {
	if !isSequence(v) {
		return nil
	}
	return v.AsValueSlice()
}

// same reports whether a and b are known and equal.
func same(a, b cty.Value) bool {
	if a.IsNull() || b.IsNull() {
		return a.IsNull() && b.IsNull()
	}
	equal := a.Equals(b)
	return equal.IsKnown() && equal.True()
}

// canBecome reports whether later is earlier with at most its unknowns filled in.
func canBecome(earlier, later cty.Value) bool {
	if !earlier.IsKnown() || earlier.IsNull() || later.IsNull() {
		return !earlier.IsKnown() || same(earlier, later)
	}
	const name = "value"
	wrap := func(v cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{name: v}) }
	return len(contract.CheckCompatible(schema.Object{name: {Type: cty.DynamicPseudoType}}, wrap(earlier), wrap(later))) == 0
}

// includes reports whether whole has all that part sets. Whole may have more keys, at any depth.
func includes(whole, part cty.Value) bool {
	switch {
	case part.IsNull():
		return true
	case isKeyed(whole) && isKeyed(part):
		children := whole.AsValueMap()
		for key, child := range part.AsValueMap() {
			if !includes(children[key], child) {
				return false
			}
		}
		return true
	case isSequence(whole) && isSequence(part):
		return slices.EqualFunc(whole.AsValueSlice(), part.AsValueSlice(), includes)
	case isPrimitive(whole) && isPrimitive(part):
		converted, err := convert.Convert(part, whole.Type())
		return err == nil && same(whole, converted)
	default:
		return false
	}
}

// valueAt takes a name for a key and a key for a name, as providers do in requires_replace.
func valueAt(v cty.Value, path cty.Path) cty.Value {
	for _, step := range path {
		if !filled(v) {
			return v
		}
		key := cty.DynamicVal
		switch step := step.(type) {
		case cty.GetAttrStep:
			key = cty.StringVal(step.Name)
		case cty.IndexStep:
			key = step.Key
		}
		switch {
		case v.Type().IsObjectType() && key.Type() == cty.String:
			v = v.AsValueMap()[key.AsString()]
		case v.Type().IsSetType() || !key.IsKnown():
			return v
		default:
			v, _ = cty.IndexStep{Key: key}.Apply(v)
		}
	}
	return v
}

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
func besideOther(site normalize.Site) bool { return filled(site.Others[0]) }

func always(normalize.Site) bool { return true }

func topLevel(path cty.Path) string {
	if len(path) == 0 {
		return ""
	}
	step, _ := path[0].(cty.GetAttrStep)
	return step.Name
}

// Names returns the paths as a rule would have them, in order and each once.
func Names(paths []cty.Path) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = normalize.Format(path)
	}
	slices.Sort(names)
	return slices.Compact(names)
}
