package contract_test

import (
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
)

func TestComputedBlocks(t *testing.T) {
	block := schema.NestedBlock(schema.List, schema.Object{"name": {Type: cty.String, Optional: true}})
	block.Computed = true
	s := schema.Object{"rule": block}
	with := func(blocks cty.Value) cty.Value { return cty.ObjectVal(map[string]cty.Value{"rule": blocks}) }
	one := with(cty.ListVal([]cty.Value{cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal("a")})}))
	null, unknown, none := with(cty.NullVal(block.Type)), with(cty.UnknownVal(block.Type)), cty.NullVal(s.Type())
	for name, test := range map[string]struct {
		got  []contract.Violation
		want []contract.Kind
	}{
		"the provider may plan blocks where none is configured": {contract.CheckPlan(s, none, null, one), nil},
		"it may leave them unknown":                             {contract.CheckPlan(s, none, null, unknown), nil},
		"but not where one is configured":                       {contract.CheckPlan(s, none, one, unknown), []contract.Kind{contract.BlockUnknown}},
		"unknown blocks may become any":                         {contract.CheckCompatible(s, unknown, one), nil},
		"but not null":                                          {contract.CheckCompatible(s, unknown, null), []contract.Kind{contract.BlockNull}},
	} {
		if !slices.EqualFunc(test.got, test.want, func(v contract.Violation, kind contract.Kind) bool { return v.Kind == kind }) {
			t.Errorf("%s: got %v", name, test.got)
		}
	}
	if proposed := contract.Proposed(s, one, null); !proposed.RawEquals(null) {
		t.Errorf("the prior blocks are proposed: %#v", proposed)
	}
}
