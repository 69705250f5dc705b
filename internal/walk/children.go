package walk

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// router returns the edit for the child at a step, or nil to pass it over.
type router func(cty.PathStep) func(Site) Change

// Children applies edit to each key or item of the value here. Keys that only other values have are visited too,
// where the type allows them. Items are neither added nor removed. Null and unknown have no children.
func (s Site) Children(edit func(Site) Change) Change {
	return s.editChildren(func(cty.PathStep) func(Site) Change { return edit })
}

// EachChild is Children for looking. It changes nothing.
func (s Site) EachChild(look func(Site)) Change {
	return s.Children(func(child Site) Change {
		look(child)
		return Change{}
	})
}

func (s Site) editChildren(route router) Change {
	switch {
	case value.IsKeyed(s.Value):
		return s.editKeys(route)
	case value.IsSequence(s.Value):
		return s.editItems(route)
	default:
		return Change{}
	}
}

func (s *Site) child(next cty.PathStep, v cty.Value) Site {
	key, _ := value.StepKey(next)
	declared := s.Declared
	if actual := s.Value.Type(); actual.IsCollectionType() && !declared.IsObjectType() && !declared.IsTupleType() {
		declared = actual
	}
	if declared = value.ChildType(declared, key, value.StepIndex(next)); declared == cty.NilType {
		declared = s.Declared
	}
	child := *s
	child.Path, child.Declared, child.Value = append(slices.Clip(s.Path), next), declared, v
	child.Others, child.Holder, child.opened = make([]cty.Value, len(s.Others)), s, false
	return child
}

func (s Site) editKeys(route router) Change {
	values := map[string]cty.Value{}
	maps.Copy(values, s.Value.AsValueMap())
	keys := slices.Collect(maps.Keys(values))
	others := make([]map[string]cty.Value, len(s.Others))
	for i, other := range s.Others {
		others[i] = value.Entries(other)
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
		edit := route(next)
		if edit == nil {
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
	if !like.IsMapType() && s.Declared.IsObjectType() {
		for name, ty := range s.Declared.AttributeTypes() {
			if _, ok := values[name]; !ok {
				values[name] = cty.NullVal(ty)
			}
		}
	}
	return value.FromEntries(like, values)
}

func (s Site) editItems(route router) Change {
	var rows []*Row
	var items []cty.Value
	var paths []cty.Path
	for i := range s.Value.LengthInt() {
		edit := route(s.itemStep(i))
		if edit == nil {
			continue
		}
		if rows == nil {
			rows = s.Rows()
			for _, row := range rows[:s.Value.LengthInt()] {
				items = append(items, row.Own.Value)
			}
		}
		if change := s.EditRow(rows[i], edit); change.Made() && change.Value != cty.NilVal {
			items[i], paths = change.Value, append(paths, change.Paths...)
		}
	}
	if len(paths) == 0 {
		return Change{}
	}
	return s.rebuilt(value.FromItems(s.Value.Type(), items), paths)
}

// rebuilt drops an edit that left a collection with items of different types where the schema forbids that.
func (s Site) rebuilt(v cty.Value, paths []cty.Path) Change {
	if s.Declared.IsCollectionType() && !v.Type().IsCollectionType() {
		return Change{}
	}
	return Change{v, paths}
}
