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
