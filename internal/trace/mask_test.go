package trace

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

func testKey() key { return bytes.Repeat([]byte{7}, keySize) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// throughTrace writes a value and its schema as a line would have them, and reads them back.
func throughTrace(m masker, object schema.Object, value cty.Value) (cty.Value, string) {
	var call, read Call
	e := newEncoder(m, newRecordedType(object, nil))
	e.fill(&call.Exchange, wire.Messages{Reply: wire.Reply{State: must(wire.NewObject(object, value))}})
	text := must(json.Marshal(call))
	var described fields
	must(0, json.Unmarshal(must(json.Marshal(encodeFields(object))), &described))
	must(0, json.Unmarshal(text, &read))
	read.Schema = must(described.decode())
	core, _, err := read.Decode()
	must(0, err)
	return must(core.Reply.State.Value()), string(text)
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

func TestMaskingKeepsCoresVerdict(t *testing.T) {
	rejected := 0
	for seed := range uint64(500) {
		g := generate.New(seed)
		s := g.Schema()
		c := g.Change(s)
		if seed%2 == 0 {
			c.Result = g.Mutate(s, c.Result)
		}
		judge := func(see func(cty.Value) cty.Value) []contract.Violation {
			return contract.JudgeApply(s, see(c.Replan), contract.Reply{State: see(c.Result)}).Violations
		}
		want := judge(func(v cty.Value) cty.Value { return must(must(wire.NewObject(s, v)).Value()) })
		got := judge(func(v cty.Value) cty.Value {
			masked, text := throughTrace(newMasker(testKey()), s, v)
			if strings.Contains(strings.ReplaceAll(text, `"=0"`, ""), `"=`) {
				t.Fatalf("seed %d: a value was kept in %s", seed, text)
			}
			return masked
		})
		// A trace drops the refinements that hold values.
		if slices.ContainsFunc(want, func(v contract.Violation) bool { return v.Kind == contract.OutsideRefinement }) {
			continue
		}
		if (len(got) == 0) != (len(want) == 0) {
			t.Fatalf("seed %d: masked, the violations are %v; they were %v", seed, got, want)
		}
		rejected += min(1, len(want))
	}
	if rejected < 100 {
		t.Fatalf("only %d cases were rejected", rejected)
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
	if a, b := newMasker(testKey()).token("x"), newMasker(bytes.Repeat([]byte{8}, keySize)).token("x"); a == b {
		t.Fatalf("both keys give %s", a)
	}
}

func TestFindingsSayWhatTheValuesWould(t *testing.T) {
	s := schema.Object{"a": {Type: cty.String}}
	texts := []string{"", " ", "0", "0m", "1000m", "1", "1.0", "60s", "1m", "eu", "EU", " e u", "E  U", `{"a":1}`, `{ "a": 1.0 }`, "other"}
	for _, a := range texts {
		for _, b := range texts {
			var objects [2]wire.Object
			var masked [2]cty.Value
			for i, text := range []string{a, b} {
				value := cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal(text)})
				whole, _ := throughTrace(newMasker(testKey()), s, value)
				objects[i], masked[i] = must(wire.NewObject(s, value)), whole.GetAttr("a")
			}
			judge := Judge{Known: &Known{}, Doubt: func(lack string) { t.Errorf("doubt about %s", lack) }}
			e := newEncoder(newMasker(testKey()), newRecordedType(s, nil))
			e.fill(&Exchange{}, wire.Messages{Request: wire.Request{Planned: objects[0]}, Reply: wire.Reply{State: objects[1]}})
			judge.Known.Add(find(e, nil, nil))
			for _, kinds := range append(value.TextSpellings(), []value.Spelling{value.Empty}, []value.Spelling{value.Quantity, value.Order}) {
				want := value.Canonical(kinds, cty.StringVal(a)) == value.Canonical(kinds, cty.StringVal(b))
				if got := judge.Canonical(kinds, masked[0]) == judge.Canonical(kinds, masked[1]); got != want {
					t.Errorf("%q and %q as %v: alike is %t, want %t", a, b, kinds, got, want)
				}
			}
		}
	}
}

func TestAKindThatATraceDidNotLookForRaisesADoubt(t *testing.T) {
	all := value.TextSpellings()
	for i, kinds := range all {
		for _, sought := range []bool{true, false} {
			process, doubted := Process{Format: Format, Spellings: all}, false
			if !sought {
				process.Spellings = slices.Delete(slices.Clone(all), i, i+1)
			}
			judge := Judge{Known: &Known{}, Doubt: func(string) { doubted = true }}
			judge.Known.AddProcess(&process)
			judge.Canonical(kinds, cty.StringVal(newMasker(testKey()).standIn("x")))
			if doubted == sought {
				t.Errorf("%v: looked for is %t, and so is doubted", kinds, sought)
			}
		}
	}
}
