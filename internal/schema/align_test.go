package schema

import (
	"reflect"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestAlign(t *testing.T) {
	computed := func(text string) *Field { return &Field{Type: typeOf(t, text), Computed: true} }
	const narrow, wide = "list(object({a=string}))", "list(object({a=string, b=bool}))"
	holdsSecret := NestedAttribute(List, Object{"a": {Type: cty.String, Sensitive: true}})
	holdsSecret.Computed = true
	x := []string{"x"}
	for name, test := range map[string]struct {
		data, resource     *Field
		added              *Field
		extra, conflicting []string
	}{
		"equal types need nothing":                    {data: computed("string"), resource: computed("string")},
		"a missing attribute is added as computed":    {resource: &Field{Type: cty.Bool, Required: true}, added: computed("bool")},
		"what only the data source has is extra":      {data: computed("string"), extra: x},
		"a computed attribute gains nested ones":      {data: computed(narrow), resource: computed(wide), added: computed(wide)},
		"so does one in a map":                        {data: computed("map(object({}))"), resource: computed("map(object({a=bool}))"), added: computed("map(object({a=bool}))")},
		"a widened attribute keeps its secret hidden": {data: holdsSecret, resource: computed(wide), added: &Field{Type: typeOf(t, wide), Computed: true, Sensitive: true}},
		"types that core can unify need nothing":      {data: computed("number"), resource: computed("string")},
		"types that do not unify conflict":            {data: computed("bool"), resource: computed("list(bool)"), conflicting: x},
		"an attribute that users set is never widened": {
			data: &Field{Type: typeOf(t, "object({a=bool})"), Optional: true, Computed: true}, resource: computed("object({a=bool, b=list(bool)})"), conflicting: x,
		},
		"an attribute never loses nested ones": {data: computed("object({a=bool, b=list(bool)})"), resource: computed("object({a=bool})"), conflicting: x},
	} {
		got := Align(withX(test.data), withX(test.resource))
		if want := (Alignment{withX(test.added), test.extra, test.conflicting}); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, with %+v added", name, got, got.Added["x"])
		}
		if got.Possible() != (test.extra == nil && test.conflicting == nil) {
			t.Errorf("%s: possible is %t", name, got.Possible())
		}
	}
}

// withX returns an object whose attribute x is field, or an empty object for nil.
func withX(field *Field) Object {
	if field == nil {
		return Object{}
	}
	return Object{"x": field}
}
