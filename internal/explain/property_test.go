package explain

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/wire"
)

// On any schema and any replies: a failure gets a rule or advice, the rule loads, and writing it leaves nothing to add.
func TestDraftsSettle(t *testing.T) {
	seen := map[Status]int{}
	for seed := range uint64(300) {
		g := generate.New(seed)
		s := g.Schema()
		c := g.Change(s)
		mutated := []*cty.Value{&c.Plan, &c.Replan, &c.Result}[seed%3]
		*mutated = g.Mutate(s, *mutated)
		messages := func(rpc wire.RPC, config, planned, state cty.Value) wire.Messages {
			encode := func(v cty.Value) wire.Object { return must(wire.NewObject(s, v)) }
			return wire.Messages{
				Request: wire.Request{RPC: rpc, Prior: encode(c.Prior), Config: encode(config), Planned: encode(planned)},
				Reply:   wire.Reply{State: encode(state), Legacy: seed%5 == 0},
			}
		}
		w := walks{{messages(wire.Plan, c.Config, c.Config, c.Plan)}, {messages(wire.Plan, c.FinalConfig, c.FinalConfig, c.Replan)}}
		if seed%3 == 2 {
			w[1] = append(w[1], messages(wire.Apply, c.FinalConfig, c.Replan, c.Result))
		}
		got := w.explainWith(s, "", Options{})
		for _, f := range got.Findings {
			seen[f.Status]++
			if len(f.Rules)+len(f.Advice) == 0 {
				t.Fatalf("seed %d: neither a rule nor advice: %v", seed, got)
			}
		}
		if again := w.explainWith(s, got.Rules, Options{}); again.Rules != "" || again.OK != got.OK && !anyHas(got.Findings, Unproven) {
			t.Fatalf("seed %d: first %v\nthen %v", seed, got, again)
		}
	}
	if seen[Proven] < 20 || seen[Fails] < 20 {
		t.Fatalf("too few cases of a kind: %v", seen)
	}
}
