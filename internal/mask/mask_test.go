package mask

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// throughTrace writes a value as a line would have it, and reads it back.
func throughTrace(m masker, object schema.Object, v cty.Value) (cty.Value, string) {
	e := NewEncoder(nil, NewType(object, nil), Options{})
	e.masker = m
	text := must(json.Marshal(e.Object(must(wire.NewObject(object, v)))))
	var read Object
	must(0, json.Unmarshal(text, &read))
	return must(must(NewDecoder(object, nil).Object(read)).Value()), string(text)
}

func TestKeptValuesComeBackAsTheyWere(t *testing.T) {
	for seed := range uint64(300) {
		g := generate.New(seed)
		s := g.Schema()
		want := must(must(wire.NewObject(s, g.Change(s).Result)).Value())
		if got, text := throughTrace(masker{}, s, want); !got.RawEquals(want) {
			t.Fatalf("seed %d: %s came back as %#v, want %#v", seed, text, got, want)
		}
	}
}

func TestWithValuesTheSchemasSecretsStayMasked(t *testing.T) {
	inner := schema.Object{"open": {Type: cty.DynamicPseudoType}, "hidden": {Type: cty.String, Sensitive: true}}
	plain := schema.Object{"open": {Type: cty.String}, "hidden": {Type: cty.List(cty.String), WriteOnly: true}}
	item := cty.ObjectVal(map[string]cty.Value{"open": cty.StringVal("shown"), "hidden": cty.StringVal("canary")})
	plainItem := cty.ObjectVal(map[string]cty.Value{"open": cty.StringVal("shown"), "hidden": cty.ListVal([]cty.Value{cty.StringVal("canary")})})
	for name, test := range map[string]struct {
		field *schema.Field
		value cty.Value
	}{
		"in a single block":                    {schema.NestedBlock(schema.Single, inner), item},
		"in blocks that make a tuple":          {schema.NestedBlock(schema.List, inner), cty.TupleVal([]cty.Value{item})},
		"in blocks that make an object":        {schema.NestedBlock(schema.Map, inner), cty.ObjectVal(map[string]cty.Value{"open": item})},
		"in a set of blocks":                   {schema.NestedBlock(schema.Set, plain), cty.SetVal([]cty.Value{plainItem})},
		"in a map of objects, under their key": {schema.NestedAttribute(schema.Map, plain), cty.MapVal(map[string]cty.Value{"open": plainItem})},
	} {
		m := newMasker(testKey())
		m.values = true
		_, text := throughTrace(m, schema.Object{"a": test.field}, cty.ObjectVal(map[string]cty.Value{"a": test.value}))
		if strings.Contains(text, "canary") || !strings.Contains(text, "=shown") {
			t.Errorf("%s: %s", name, text)
		}
	}
}

func TestDigestsDependOnTheKey(t *testing.T) {
	if a, b := newMasker(testKey()).token("x"), newMasker(bytes.Repeat([]byte{8}, KeySize)).token("x"); a == b {
		t.Fatalf("both keys give %s", a)
	}
}
