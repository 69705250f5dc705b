package contract_test

import (
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/schema"
)

// The values here are wilder than core can be shown: any of them in any role, with null items and unknown priors.
func TestAnyWellTypedValueGetsAVerdict(t *testing.T) {
	for seed := range uint64(1000) {
		g := generate.New(seed)
		s := g.Schema()
		change := g.Change(s)
		wild := func() cty.Value {
			switch {
			case g.Chance(20):
				return g.Value(s.Type())
			case g.Chance(20):
				return g.Obscure(change.Result)
			default:
				return g.Mutate(s, g.Mutate(s, g.Mutate(s, change.Plan)))
			}
		}
		a, b, c := wild(), wild(), wild()
		if violations := contract.CheckCompatible(s, a, a); violations != nil {
			t.Errorf("seed %d: a value is not compatible with itself: %v", seed, violations)
		}
		if left := contract.CheckResult(a); (left == nil) != a.IsWhollyKnown() {
			t.Errorf("seed %d: found %v in %#v", seed, left, a)
		}
		for _, value := range []cty.Value{contract.Proposed(s, a, b), contract.Prior(s, a)} {
			if errs := value.Type().TestConformance(s.Type()); errs != nil {
				t.Errorf("seed %d: %v", seed, errs)
			}
		}
		contract.CheckPlan(s, a, b, c)
		contract.CheckCompatible(s, b, c)
		contract.PlanAction(s, a, b, []cty.Path{g.Path(c)})
	}
}

func TestAPartIsJudgedAsInTheWhole(t *testing.T) {
	for seed := range uint64(500) {
		g := generate.New(seed)
		s := g.Schema()
		change := g.Change(s)
		planned := g.Mutate(s, change.Plan)
		judge := func(s schema.Object, cut func(cty.Value) cty.Value) int {
			return len(contract.CheckPlan(s, cut(change.Prior), cut(change.Config), cut(planned))) +
				len(contract.CheckCompatible(s, cut(planned), cut(change.Result)))
		}
		inParts := 0
		for name := range s {
			inParts += judge(s.Only([]string{name}), func(whole cty.Value) cty.Value {
				return cty.ObjectVal(map[string]cty.Value{name: whole.GetAttr(name)})
			})
		}
		if inWhole := judge(s, func(whole cty.Value) cty.Value { return whole }); inParts != inWhole {
			t.Errorf("seed %d: %d violations in the parts, %d in the whole", seed, inParts, inWhole)
		}
	}
}

func BenchmarkSetOfBlocks(b *testing.B) {
	s := resource().Only([]string{"set"})
	for _, size := range []int{1000, 10000} {
		build := func(id func(int) cty.Value) cty.Value {
			items := make([]cty.Value, size)
			for i := range items {
				items[i] = cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal(fmt.Sprint(i)), "id": id(i)})
			}
			return cty.ObjectVal(map[string]cty.Value{"set": cty.SetVal(items)})
		}
		config := build(func(int) cty.Value { return cty.NullVal(cty.String) })
		planned := build(func(int) cty.Value { return cty.UnknownVal(cty.String) })
		actual := build(func(i int) cty.Value { return cty.StringVal(fmt.Sprint(i * 7919 % size)) })
		b.Run(fmt.Sprintf("compatible/%d", size), func(b *testing.B) {
			for b.Loop() {
				if violations := contract.CheckCompatible(s, planned, actual); violations != nil {
					b.Fatal(violations)
				}
			}
		})
		b.Run(fmt.Sprintf("proposed/%d", size), func(b *testing.B) {
			for b.Loop() {
				contract.Proposed(s, actual, config)
			}
		})
	}
}
