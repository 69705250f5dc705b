package generate_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/lab/generate"
)

func TestValuesFitTheirSchema(t *testing.T) {
	for seed := range uint64(300) {
		g := generate.New(seed)
		s := g.Schema()
		c := g.Change(s)
		for _, value := range []cty.Value{c.Prior, c.Config, c.Plan, c.FinalConfig, c.Replan, c.Result, g.Mutate(s, c.Plan)} {
			if _, err := msgpack.Marshal(value, s.Type()); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
		if !cty.TupleVal([]cty.Value{c.Prior, c.FinalConfig, c.Result}).IsWhollyKnown() {
			t.Fatalf("seed %d: a state or a final configuration holds an unknown", seed)
		}
	}
}

func TestOneSeedGivesOneSequence(t *testing.T) {
	draw := func(seed uint64) cty.Value {
		g := generate.New(seed)
		s := g.Schema()
		return g.Mutate(s, g.Change(s).Plan)
	}
	for seed := range uint64(100) {
		if first, second := draw(seed), draw(seed); !first.RawEquals(second) {
			t.Fatalf("seed %d gave %#v, then %#v", seed, first, second)
		}
	}
}
