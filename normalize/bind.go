package normalize

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Bind cuts each verb down to the paths that a resource type can hold. It returns nil for a verb that is left with nothing to do.
func Bind(fields Schema, verbs ...*Verb) []*Verb {
	ty, documents := fields.Type(), DocumentsOf(verbs)
	bound := make([]*Verb, len(verbs))
	for i, verb := range verbs {
		cut := verb.at(verb.bindPaths(verb.Paths, fields, ty, documents)...)
		lostPaths := len(verb.Paths) > 0 && len(cut.Paths) == 0
		cut.unbound, cut.Settings = verb, maps.Clone(verb.Settings)
		for name, setting := range verb.Settings {
			setting.Paths = verb.Plain().bindPaths(setting.Paths, fields, ty, nil)
			cut.Settings[name] = setting
			lostPaths = lostPaths || len(verb.Settings[name].Paths) > 0 && len(setting.Paths) == 0
		}
		// postpone still holds on a type that has nothing under replace_on or keep.
		if lostPaths && verb.Name != Postpone || verb.From != "" && fields[verb.From] == nil {
			continue
		}
		bound[i] = cut
	}
	return bound
}

// Unbound returns the verb that Bind made this one from, or else the verb itself.
func (v *Verb) Unbound() *Verb {
	if v.unbound == nil {
		return v
	}
	return v.unbound
}

// Plain returns a verb of no kind. It stands for v where the paths of a Setting are checked, which any value fits.
func (v *Verb) Plain() *Verb { return &Verb{Origin: v.Origin} }

func (v *Verb) bindPaths(paths []Path, fields Schema, ty cty.Type, documents []Path) []Path {
	var bound []Path
	for _, path := range paths {
		path.Attributes = nil
		for _, end := range v.Reach(path, ty, documents).Ends {
			if v.Misfit(fields, end) == "" {
				path.Attributes = append(path.Attributes, value.TopLevel(end.Path))
			}
		}
		if path.Attributes = slices.Compact(path.Attributes); len(path.Attributes) > 0 {
			bound = append(bound, path)
		}
	}
	return bound
}

// DocumentsOf returns the paths at which the verbs declare a document.
func DocumentsOf(verbs []*Verb) []Path {
	var paths []Path
	for _, verb := range verbs {
		if verb.Name == Document {
			paths = append(paths, verb.Paths...)
		}
	}
	return paths
}

// Reach follows one of the verb's paths through a resource's type, in which a declared document can hold anything.
func (v *Verb) Reach(path Path, ty cty.Type, documents []Path) walk.Reach {
	if len(documents) == 0 || !v.Name.Kind().EntersDocuments {
		return path.Reach(ty)
	}
	opened := ty
	for _, declared := range documents {
		// A document block is not its own reason to fit, but it may be for a string inside another block's document.
		if v.Name == Document && !path.GoesPast(declared.Pattern) {
			continue
		}
		for _, end := range declared.Reach(ty).Ends {
			opened = dynamicAt(opened, end.Path)
		}
	}
	return path.Reach(opened)
}

// dynamicAt makes the string at path dynamic, or the strings in the list there. In a map it does so for every key.
func dynamicAt(ty cty.Type, path cty.Path) cty.Type {
	switch rest := path[min(1, len(path)):]; {
	case ty == cty.String:
		return cty.DynamicPseudoType
	case ty.IsListType():
		return cty.List(dynamicAt(ty.ElementType(), rest))
	case ty.IsSetType():
		return cty.Set(dynamicAt(ty.ElementType(), rest))
	case len(path) > 0 && ty.IsMapType():
		return cty.Map(dynamicAt(ty.ElementType(), rest))
	case len(path) > 0 && ty.IsObjectType():
		name, _ := value.StepKey(path[0])
		attributes := maps.Clone(ty.AttributeTypes())
		attributes[name] = dynamicAt(attributes[name], rest)
		return cty.Object(attributes)
	default:
		return ty
	}
}

// Misfit says why the verb could do nothing at a place, as the rest of a sentence about that place. It is empty if the verb fits.
func (v *Verb) Misfit(fields Schema, at walk.End) string {
	field, exact := fields.At(at.Path)
	switch {
	case field != nil && field.WriteOnly:
		return "is write-only, so it is in no plan and no state"
	case at.Type == cty.DynamicPseudoType:
		return ""
	case !exact:
		field = nil
	}
	place := end{at.Type, field, value.IsItemStep(at.Path[len(at.Path)-1])}
	if misfit := v.Name.Kind().misfit; misfit != nil {
		if reason := misfit(v, place); reason != "" {
			return reason
		}
	}
	switch item := place.itemType(); {
	case v.hasWhere() && !place.isSequence():
		return place.is(", and where needs a list or a set")
	case !v.HasKeys() || item == cty.DynamicPseudoType:
		return ""
	case !item.IsMapType() && !item.IsObjectType():
		return place.is(", and keys need a map or an object. For the items of a list or a set, use where")
	default:
		return ""
	}
}

func (e end) is(rest string) string { return "is of type " + e.ty.FriendlyName() + rest }

func (e end) isSequence() bool { return e.ty.IsListType() || e.ty.IsSetType() || e.ty.IsTupleType() }

// itemType looks through a list or a set, as a path does.
func (e end) itemType() cty.Type {
	if e.ty.IsListType() || e.ty.IsSetType() {
		return e.ty.ElementType()
	}
	return e.ty
}
