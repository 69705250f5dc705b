package answer

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// replayed masks an object and reads it back.
func replayed(e *mask.Encoder, fields schema.Object, v cty.Value) cty.Value {
	encoded := e.Object(must(wire.NewObject(fields, v)))
	return must(must(mask.NewDecoder(fields, nil).Object(encoded)).Value())
}

func TestFindingsSayWhatTheValuesWould(t *testing.T) {
	s := schema.Object{"a": {Type: cty.String}}
	texts := []string{"", " ", "0", "0m", "1000m", "1", "1.0", "60s", "1m", "eu", "EU", " e u", "E  U", `{"a":1}`, `{ "a": 1.0 }`, "other"}
	for _, a := range texts {
		for _, b := range texts {
			e := mask.NewEncoder(testKey(), mask.NewType(s, nil), mask.Options{})
			var masked [2]cty.Value
			for i, text := range []string{a, b} {
				value := cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal(text)})
				masked[i] = replayed(e, s, value).GetAttr("a")
			}
			judge := Judge{Known: &Known{}, Doubt: func(lack string) { t.Errorf("doubt about %s", lack) }}
			judge.Known.Add(Find(e, nil, nil, nil))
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
			spellings, doubted := all, false
			if !sought {
				spellings = slices.Delete(slices.Clone(all), i, i+1)
			}
			judge := Judge{Known: &Known{}, Doubt: func(string) { doubted = true }}
			judge.Known.AddProcess("", spellings)
			judge.Canonical(kinds, cty.StringVal(mask.NewEncoder(testKey(), mask.Type{}, mask.Options{}).StandIn("x")))
			if doubted == sought {
				t.Errorf("%v: looked for is %t, and so is doubted", kinds, sought)
			}
		}
	}
}
