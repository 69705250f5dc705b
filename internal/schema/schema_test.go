package schema

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// typeOf reads a type as a variable block has it.
func typeOf(t *testing.T, text string) cty.Type {
	t.Helper()
	expr, parsing := hclsyntax.ParseExpression([]byte(text), "type", hcl.InitialPos)
	ty, reading := typeexpr.TypeConstraint(expr)
	if all := parsing.Extend(reading); all.HasErrors() {
		t.Fatal(all)
	}
	return ty
}

func TestTheTypeOfWhatIsNested(t *testing.T) {
	plain, dynamic := Object{"a": {Type: cty.String}}, Object{"a": {Type: cty.DynamicPseudoType}}
	for name, test := range map[string]struct {
		field *Field
		want  string
	}{
		"a single block is an object":                     {NestedBlock(Single, plain), "object({a=string})"},
		"a group is an object":                            {NestedBlock(Group, plain), "object({a=string})"},
		"a list of blocks is a list":                      {NestedBlock(List, plain), "list(object({a=string}))"},
		"a set of blocks is a set":                        {NestedBlock(Set, plain), "set(object({a=string}))"},
		"a map of blocks is a map":                        {NestedBlock(Map, plain), "map(object({a=string}))"},
		"a dynamic attribute makes listed blocks dynamic": {NestedBlock(List, dynamic), "any"},
		"a dynamic attribute makes mapped blocks dynamic": {NestedBlock(Map, dynamic), "any"},
		"it does so from any depth":                       {NestedBlock(List, Object{"b": NestedBlock(Single, dynamic)}), "any"},
		"a single block stays an object around it":        {NestedBlock(Single, dynamic), "object({a=any})"},
		"a nested attribute stays a list around it":       {NestedAttribute(List, dynamic), "list(object({a=any}))"},
	} {
		if !test.field.Type.Equals(typeOf(t, test.want)) {
			t.Errorf("%s: got %s", name, typeexpr.TypeString(test.field.Type))
		}
	}
}

func TestOnlyLeavesOutWhatIsNotAskedForOrNotThere(t *testing.T) {
	whole := Object{"c": {Type: cty.Bool}, "a": {Type: cty.String}, "b": {Type: cty.Number}}
	if got := whole.Only([]string{"c", "missing", "a"}).Names(); !slices.Equal(got, []string{"a", "c"}) || len(whole) != 3 {
		t.Errorf("got %v, and the whole has %v", got, whole.Names())
	}
}
