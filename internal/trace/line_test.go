package trace

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// throughLine writes a value and its schema as a line would have them, and reads them back.
func throughLine(object schema.Object, value cty.Value) (cty.Value, string) {
	var call, read Call
	e := mask.NewEncoder(testKey(), mask.NewType(object, nil), mask.Options{})
	call.fill(e, wire.Messages{Reply: wire.Reply{State: must(wire.NewObject(object, value))}})
	text := must(json.Marshal(call))
	var described fields
	must(0, json.Unmarshal(must(json.Marshal(encodeFields(object))), &described))
	must(0, json.Unmarshal(text, &read))
	read.Schema = must(described.decode())
	core, _, err := read.Decode()
	must(0, err)
	return must(core.Reply.State.Value()), string(text)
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
			masked, text := throughLine(s, v)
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
