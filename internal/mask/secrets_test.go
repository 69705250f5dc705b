package mask

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

func TestTheKeysOfASensitiveValueAreDigests(t *testing.T) {
	tokens := cty.MapVal(map[string]cty.Value{"canary": cty.StringVal("admin")})
	object := cty.ObjectVal(map[string]cty.Value{"canary": cty.NullVal(cty.Object(map[string]cty.Type{"canary": cty.Bool}))})
	inner := schema.Object{"open": {Type: tokens.Type()}, "hidden": {Type: tokens.Type(), Sensitive: true}}
	open := cty.MapVal(map[string]cty.Value{"shown": cty.StringVal("x")})
	for name, test := range map[string]struct {
		field *schema.Field
		value cty.Value
	}{
		"a map":                         {&schema.Field{Type: tokens.Type(), Sensitive: true}, tokens},
		"a dynamic value, and its type": {&schema.Field{Type: cty.DynamicPseudoType, Sensitive: true}, cty.ListVal([]cty.Value{object})},
		"a map in a set of blocks":      {schema.NestedBlock(schema.Set, inner), cty.SetVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"open": open, "hidden": tokens})})},
	} {
		s := schema.Object{"a": test.field, "b": {Type: open.Type()}}
		got, text := throughTrace(newMasker(testKey()), s, cty.ObjectVal(map[string]cty.Value{"a": test.value, "b": open}))
		if strings.Contains(text, "canary") || !strings.Contains(text, "shown") || !hasMaskedKeysAnywhere(got) {
			t.Errorf("%s: %s", name, text)
		}
	}

	m, s := newMasker(testKey()), schema.Object{"a": {Type: tokens.Type(), Sensitive: true}}
	masked, _ := throughTrace(m, s, cty.ObjectVal(map[string]cty.Value{"a": tokens}))
	if path := m.maskPath(s, cty.GetAttrPath("a").IndexString("canary")); value.At(masked, path).IsNull() {
		t.Errorf("the path %s leads nowhere in %#v", value.PathName(path), masked)
	}
}

func TestARecordingKeepsNothingOfAWriteOnlyValue(t *testing.T) {
	for _, ty := range []cty.Type{cty.String, cty.DynamicPseudoType} {
		inner := schema.Object{"password": {Type: ty, WriteOnly: true}}
		s := schema.Object{"login": schema.NestedBlock(schema.Single, inner)}
		recorded := func(password cty.Value) string {
			object := must(wire.NewObject(s, cty.ObjectVal(map[string]cty.Value{"login": cty.ObjectVal(map[string]cty.Value{"password": password})})))
			must(0, NewType(s, nil).BlankWriteOnly(&object))
			return string(object.Bytes())
		}
		if one := recorded(cty.StringVal("one")); one != recorded(cty.StringVal("two")) || one == recorded(cty.NullVal(ty)) {
			t.Errorf("%#v: recorded as %q", ty, one)
		}
	}
}

func hasMaskedKeysAnywhere(v cty.Value) bool {
	return HasMaskedKeys(v) || slices.ContainsFunc(value.Children(v), hasMaskedKeysAnywhere)
}
