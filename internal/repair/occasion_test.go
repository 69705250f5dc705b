package repair_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

func TestOccasions(t *testing.T) {
	fields := schema.Object{
		"a": {Type: cty.String, Optional: true, Computed: true}, "b": {Type: cty.String, Optional: true},
		"block": schema.NestedBlock(schema.List, schema.Object{"c": {Type: cty.String, Optional: true}}),
	}
	// An object is written as "A, B" or "A, B, BLOCKS".
	object := func(text string) wire.Object {
		if text == "" {
			return wire.Object{}
		}
		expression, _ := hclsyntax.ParseExpression([]byte("["+text+", []]"), "", hcl.InitialPos)
		tuple, _ := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.UnknownVal(cty.String)}})
		parts := tuple.AsValueSlice()
		whole, _ := convert.Convert(cty.ObjectVal(map[string]cty.Value{"a": parts[0], "b": parts[1], "block": parts[2]}), fields.Type())
		encoded, err := wire.NewObject(fields, whole)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	const computed, equivalent, empty = "computed { paths = [a] }", `equivalent "case" { paths = [a] }`, "empty_blocks { paths = [block] }"
	const withInputs = "computed {\npaths = [a]\ninputs = [b]\n}"
	for _, test := range []struct {
		name, verb    string
		rpc           wire.RPC
		prior, config string
		want          normalize.Occasion
	}{
		{"computed, on an update with an unknown", computed, wire.Plan, `1, 1`, `1, unknown`, normalize.PlanUpdate},
		{"but not on a create", computed, wire.Plan, ``, `1, unknown`, ""},
		{"nor with known inputs", computed, wire.Plan, `1, 1`, `1, 2`, ""},
		{"computed with inputs, on an update of an input", withInputs, wire.Plan, `1, 1`, `1, 2`, normalize.PlanUpdate},
		{"but not of another value", withInputs, wire.Plan, `1, 1`, `1, 1, [{ c = unknown }]`, ""},
		{"stable, on an update", "stable { paths = [a] }", wire.Plan, `1, 1`, `1, 2`, normalize.PlanUpdate},
		{"but not with no change", "stable { paths = [a] }", wire.Plan, `1, 1`, `1, 1`, ""},
		{"equivalent, on a write of its value", equivalent, wire.Apply, `1, 1`, `2, 1`, normalize.Write},
		{"but not of another", equivalent, wire.Apply, `1, 1`, `1, 2`, ""},
		{"nor where it is not set", equivalent, wire.Apply, ``, `null, 2`, ""},
		{"and on a read of it", equivalent, wire.Read, `1, 1`, `1, 1`, normalize.Refresh},
		{"empty_blocks, on an update without the block", empty, wire.Apply, `1, 1`, `1, 2`, normalize.Update},
		{"but not with it", empty, wire.Apply, `1, 1`, `1, 2, [{ c = 1 }]`, ""},
		{"postpone, on an unknown input", `postpone { message = "x" }`, wire.Plan, ``, `1, unknown`, normalize.PlanCreate},
		{"but not on a known one", `postpone { message = "x" }`, wire.Plan, ``, `1, 1`, ""},
		{"ignore never", "ignore { paths = [a] }", wire.Read, `1, 1`, `1, 1`, ""},
	} {
		file, err := rules.Parse("rules", fmt.Appendf(nil, "provider \"a/b\" {\nresource \"b_c\" {\n%s\n}\n}\n", test.verb))
		if err != nil {
			t.Fatal(err)
		}
		verb := file.Select("h/a/b", "").For(schema.Resource, "b_c", fields)[0].Verbs[0]
		request := wire.Request{RPC: test.rpc, Prior: object(test.prior), Config: object(test.config), Planned: object(test.config)}
		arose := func(reply wire.Reply) []normalize.Occasion {
			return slices.DeleteFunc(verb.Occasions(), func(o normalize.Occasion) bool { return !repair.Arose(o, verb, fields, request, reply) })
		}
		if got := arose(wire.Reply{State: request.Planned}); fmt.Sprint(got) != "["+string(test.want)+"]" {
			t.Errorf("%s: got %v", test.name, got)
		}
		if got := arose(wire.Reply{State: request.Planned, Diagnostics: []wire.Diagnostic{{Severity: wire.Error}}}); len(got) > 0 {
			t.Errorf("%s: a failure counts as %v", test.name, got)
		}
	}
}
