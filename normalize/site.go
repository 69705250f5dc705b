package normalize

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/value"
)

// Site is one place in the value being edited, beside the same place in other values.
// cty.NilVal stands for a key or an item that is not there.
type Site struct {
	// Path never holds a value: the step to an item of a set has an unknown key.
	Path cty.Path
	// Declared is the type that a new value must have here. It is cty.DynamicPseudoType where any will do.
	Declared cty.Type
	Value    cty.Value
	// Others are unknown here when they are unknown further up.
	Others []cty.Value
	// Spell is passed to Pair for the sets and lists below. It may be nil.
	Spell func(primitive cty.Value) string
}

// Change is the outcome of an edit. The zero Change leaves the value as it is.
type Change struct {
	Value cty.Value
	// Paths are the places that were set.
	Paths []cty.Path
}

// Made reports whether anything changed.
func (c Change) Made() bool { return len(c.Paths) > 0 }

// Set puts v here; cty.NilVal removes the key, or makes it null where the type has no room for that.
// It makes no change if v is here already or cannot have the declared type.
func (s Site) Set(v cty.Value) Change {
	v, ok := s.fit(v)
	absent := v == cty.NilVal
	switch {
	case !ok, absent && s.Value == cty.NilVal:
		return Change{}
	case absent && s.Value.IsNull() && s.Declared != cty.DynamicPseudoType && s.isAttribute():
		return Change{}
	case !absent && s.Value != cty.NilVal && v.RawEquals(s.Value):
		return Change{}
	}
	return Change{v, []cty.Path{s.Path}}
}

// SetItems replaces the items of the list, set or tuple here. Where there is none, it makes one of like's kind.
func (s Site) SetItems(items []cty.Value, like cty.Type) Change {
	if value.IsSequence(s.Value) {
		like = s.Value.Type()
	}
	return s.Set(collectItems(like, items))
}

func (s Site) isAttribute() bool {
	if len(s.Path) == 0 {
		return false
	}
	_, ok := s.Path[len(s.Path)-1].(cty.GetAttrStep)
	return ok
}

func (s Site) fit(v cty.Value) (cty.Value, bool) {
	if v == cty.NilVal || len(v.Type().TestConformance(s.Declared)) == 0 {
		return v, true
	}
	converted, err := convert.Convert(v, s.Declared)
	return converted, err == nil
}

// Children applies edit to each key or item of the value here. Keys that only other values have are visited too,
// where the type allows them. Items are neither added nor removed.
func (s Site) Children(edit func(Site) Change) Change {
	return s.editChildren(func(cty.PathStep) bool { return true }, edit)
}

func (s Site) editChildren(wanted func(cty.PathStep) bool, edit func(Site) Change) Change {
	switch {
	case value.IsKeyed(s.Value):
		return s.editKeys(wanted, edit)
	case value.IsSequence(s.Value):
		return s.editItems(wanted, edit)
	default:
		return Change{}
	}
}

func (s Site) child(next cty.PathStep, v cty.Value) Site {
	declared, actual := s.Declared, s.Value.Type()
	key, _ := value.StepKey(next)
	switch {
	case declared.IsObjectType() && declared.HasAttribute(key):
		declared = declared.AttributeType(key)
	case declared.IsTupleType():
		declared = declared.TupleElementType(value.StepIndex(next))
	case actual.IsCollectionType():
		declared = actual.ElementType()
	}
	return Site{append(slices.Clip(s.Path), next), declared, v, make([]cty.Value, len(s.Others)), s.Spell}
}

func (s Site) editKeys(wanted func(cty.PathStep) bool, edit func(Site) Change) Change {
	values := map[string]cty.Value{}
	maps.Copy(values, s.Value.AsValueMap())
	keys := slices.Collect(maps.Keys(values))
	others := make([]map[string]cty.Value, len(s.Others))
	for i, other := range s.Others {
		if value.IsKeyed(other) {
			others[i] = other.AsValueMap()
		}
		if !s.Declared.IsObjectType() {
			keys = slices.AppendSeq(keys, maps.Keys(others[i]))
		}
	}
	slices.Sort(keys)

	var paths []cty.Path
	for _, key := range slices.Compact(keys) {
		var next cty.PathStep = cty.GetAttrStep{Name: key}
		if s.Value.Type().IsMapType() {
			next = cty.IndexStep{Key: cty.StringVal(key)}
		}
		if !wanted(next) {
			continue
		}
		child := s.child(next, values[key])
		for i, other := range s.Others {
			child.Others[i] = keyIn(other, others[i], key)
		}
		if change := edit(child); change.Made() {
			values[key], paths = change.Value, append(paths, change.Paths...)
		}
	}
	if len(paths) == 0 {
		return Change{}
	}
	maps.DeleteFunc(values, func(_ string, v cty.Value) bool { return v == cty.NilVal })
	return s.rebuilt(s.rebuildKeyed(s.Value.Type(), values), paths)
}

func keyIn(container cty.Value, children map[string]cty.Value, key string) cty.Value {
	switch ty := container.Type(); {
	case !container.IsKnown():
		return cty.DynamicVal
	case container.IsNull() && ty.IsObjectType() && ty.HasAttribute(key):
		return cty.NullVal(ty.AttributeType(key))
	default:
		return children[key]
	}
}

func (s Site) rebuildKeyed(like cty.Type, values map[string]cty.Value) cty.Value {
	switch {
	case like.IsMapType() && len(values) == 0:
		return cty.MapValEmpty(like.ElementType())
	case like.IsMapType() && cty.CanMapVal(values):
		return cty.MapVal(values)
	case s.Declared.IsObjectType():
		for name, ty := range s.Declared.AttributeTypes() {
			if _, ok := values[name]; !ok {
				values[name] = cty.NullVal(ty)
			}
		}
	}
	return cty.ObjectVal(values)
}

func (s Site) editItems(wanted func(cty.PathStep) bool, edit func(Site) Change) Change {
	items := s.Value.AsValueSlice()
	var others [][]cty.Value
	var paths []cty.Path
	for i, item := range items {
		next := cty.IndexStep{Key: cty.DynamicVal}
		if !s.Value.Type().IsSetType() {
			next.Key = cty.NumberIntVal(int64(i))
		}
		if !wanted(next) {
			continue
		}
		for _, other := range s.Others[len(others):] {
			others = append(others, s.counterparts(items, other))
		}
		child := s.child(next, item)
		for j := range others {
			child.Others[j] = others[j][i]
		}
		if change := edit(child); change.Made() && change.Value != cty.NilVal {
			items[i], paths = change.Value, append(paths, change.Paths...)
		}
	}
	if len(paths) == 0 {
		return Change{}
	}
	return s.rebuilt(collectItems(s.Value.Type(), items), paths)
}

// counterparts goes by index only in lists of one length: after an insertion, an index names another item.
func (s Site) counterparts(items []cty.Value, other cty.Value) []cty.Value {
	if !other.IsKnown() {
		return slices.Repeat([]cty.Value{cty.DynamicVal}, len(items))
	}
	found := make([]cty.Value, len(items))
	if !value.IsSequence(other) {
		return found
	}
	candidates := other.AsValueSlice()
	if len(candidates) == len(items) && !s.Value.Type().IsSetType() && !other.Type().IsSetType() {
		return candidates
	}
	for i, j := range Pair(items, candidates, s.Spell) {
		if j >= 0 {
			found[i] = candidates[j]
		}
	}
	return found
}

func collectItems(like cty.Type, items []cty.Value) cty.Value {
	switch {
	case like.IsListType() && len(items) == 0:
		return cty.ListValEmpty(like.ElementType())
	case like.IsSetType() && len(items) == 0:
		return cty.SetValEmpty(like.ElementType())
	case like.IsListType() && cty.CanListVal(items):
		return cty.ListVal(items)
	case like.IsSetType() && cty.CanSetVal(items):
		return cty.SetVal(items)
	default:
		return cty.TupleVal(items)
	}
}

// rebuilt drops an edit that left a collection with items of different types where the schema forbids that.
func (s Site) rebuilt(v cty.Value, paths []cty.Path) Change {
	if s.Declared.IsCollectionType() && !v.Type().IsCollectionType() {
		return Change{}
	}
	return Change{v, paths}
}
