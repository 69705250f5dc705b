package schema

import "github.com/zclconf/go-cty/cty"

// At returns the innermost field that holds path, or nil. It is exact when path is that field's whole value,
// not a key or an item of it.
func (o Object) At(path cty.Path) (field *Field, exact bool) {
	for len(path) > 0 {
		name, ok := path[0].(cty.GetAttrStep)
		if !ok || o[name.Name] == nil {
			return field, false
		}
		field, path = o[name.Name], path[1:]
		if len(path) == 0 {
			return field, true
		}
		if field.Nesting == List || field.Nesting == Set || field.Nesting == Map {
			path = path[1:]
		}
		o = field.Fields
	}
	return field, false
}

// InComputed reports whether path is at or inside an attribute that the provider can fill in.
func (o Object) InComputed(path cty.Path) bool {
	return o.within(path, func(f *Field) bool { return f.Computed })
}

// InSensitive reports whether path is at or inside an attribute that the schema calls sensitive.
func (o Object) InSensitive(path cty.Path) bool {
	return o.within(path, func(f *Field) bool { return f.Sensitive })
}

func (o Object) within(path cty.Path, wanted func(*Field) bool) bool {
	for i := range path {
		if field, exact := o.At(path[:i+1]); exact && wanted(field) {
			return true
		}
	}
	return false
}

// Showable cuts path at the first sensitive attribute on it. Core prints no key of such a value, so neither may we.
func (o Object) Showable(path cty.Path) cty.Path {
	for i := range path {
		if field, exact := o.At(path[:i+1]); exact && field.Sensitive {
			return path[:i+1]
		}
	}
	return path
}

// Provider gives the schemas of a provider's types, each parsed when it is first asked for.
type Provider interface {
	// Types lists the resource types, or the data source types, in order.
	Types(kind Kind) []string
	// Type returns nil for a type that the provider does not have.
	Type(kind Kind, name string) (Object, error)
}

// Kind tells a resource from a data source, in the words of the rules file.
type Kind string

// The kinds of type that rules can name.
const (
	Resource Kind = "resource"
	Data     Kind = "data"
)
