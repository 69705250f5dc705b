package value

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestRebuild(t *testing.T) {
	type entries = map[string]cty.Value
	type items = []cty.Value
	a, b, upperA, upperB := cty.StringVal("a"), cty.StringVal("b"), cty.StringVal("A"), cty.StringVal("B")
	mixed := cty.StringVal("becomes a bool")
	change := func(child Child) Child {
		child.Key = strings.ToUpper(child.Key)
		if child.Value.RawEquals(mixed) {
			child.Value = cty.True
		} else {
			child.Value = cty.StringVal(strings.ToUpper(child.Value.AsString()))
		}
		return child
	}
	for name, test := range map[string]struct{ from, want cty.Value }{
		"a list stays a list":                      {cty.ListVal(items{a, b}), cty.ListVal(items{upperA, upperB})},
		"a tuple stays a tuple":                    {cty.TupleVal(items{a, b}), cty.TupleVal(items{upperA, upperB})},
		"a set merges items that become equal":     {cty.SetVal(items{a, upperA}), cty.SetVal(items{upperA})},
		"a map takes new keys":                     {cty.MapVal(entries{"k": a}), cty.MapVal(entries{"K": upperA})},
		"an object stays an object":                {cty.ObjectVal(entries{"k": a}), cty.ObjectVal(entries{"K": upperA})},
		"a list of mixed types becomes a tuple":    {cty.ListVal(items{a, mixed}), cty.TupleVal(items{upperA, cty.True})},
		"a map of mixed types becomes an object":   {cty.MapVal(entries{"k": a, "l": mixed}), cty.ObjectVal(entries{"K": upperA, "L": cty.True})},
		"an empty list keeps the type of its item": {cty.ListValEmpty(cty.Bool), cty.ListValEmpty(cty.Bool)},
		"an empty set keeps the type of its item":  {cty.SetValEmpty(cty.Bool), cty.SetValEmpty(cty.Bool)},
		"an empty map keeps the type of its entry": {cty.MapValEmpty(cty.Bool), cty.MapValEmpty(cty.Bool)},
		"a null has no children":                   {cty.NullVal(cty.List(cty.String)), cty.NullVal(cty.List(cty.String))},
		"an unknown has no children":               {cty.UnknownVal(cty.Map(cty.String)), cty.UnknownVal(cty.Map(cty.String))},
		"a primitive has no children":              {a, a},
	} {
		if got := Rebuild(test.from, change); !got.RawEquals(test.want) {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}

func TestChildType(t *testing.T) {
	object, tuple := cty.Object(map[string]cty.Type{"a": cty.Bool}), cty.Tuple([]cty.Type{cty.Bool, cty.Number})
	for name, test := range map[string]struct {
		ty    cty.Type
		key   string
		index int
		want  cty.Type
	}{
		"a map has any key":             {cty.Map(cty.Bool), "x", NoIndex, cty.Bool},
		"an object has its attribute":   {object, "a", NoIndex, cty.Bool},
		"an object has no other":        {object, "b", NoIndex, cty.NilType},
		"a tuple goes by position":      {tuple, "", 1, cty.Number},
		"a tuple ends":                  {tuple, "", 2, cty.NilType},
		"a tuple has no key":            {tuple, "a", NoIndex, cty.NilType},
		"a dynamic type names no child": {cty.DynamicPseudoType, "a", 0, cty.NilType},
	} {
		if got := ChildType(test.ty, test.key, test.index); got != test.want {
			t.Errorf("%s: got %#v", name, got)
		}
	}
}
