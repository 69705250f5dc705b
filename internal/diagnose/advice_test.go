package diagnose

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab/generate"
	"github.com/tfshim/tfshim/internal/lab/shop"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
)

// The checks here skip attributes by their bytes. They must still agree with the whole check, which agrees with core.
func TestSkippingAttributesKeepsTheVerdict(t *testing.T) {
	seen := map[contract.Failure]int{}
	for seed := range uint64(1500) {
		g := generate.New(seed)
		s := g.Schema()
		c := g.Change(s)
		mutated := []*cty.Value{&c.Plan, &c.Replan, &c.Result}[seed%3]
		*mutated = g.Mutate(s, *mutated)
		encode := func(v cty.Value) wire.Object { return must(wire.NewObject(s, v)) }
		decoded := func(v cty.Value) cty.Value { return must(encode(v).Value()) }
		isLegacy := seed%5 == 0
		messages := func(rpc wire.RPC, config, planned, state cty.Value) wire.Messages {
			return wire.Messages{
				Request: wire.Request{RPC: rpc, Type: "shop_item", Prior: encode(c.Prior), Config: encode(config), Planned: encode(planned)},
				Reply:   wire.Reply{State: encode(state), Legacy: isLegacy},
			}
		}
		reply := func(v cty.Value) contract.Reply { return contract.Reply{State: decoded(v), Legacy: isLegacy} }
		first, final := messages(wire.Plan, c.Config, c.Config, c.Plan), messages(wire.Plan, c.FinalConfig, c.FinalConfig, c.Replan)
		result := messages(wire.Apply, c.FinalConfig, c.Replan, c.Result)

		for at, pair := range []struct {
			got  *Failure
			want contract.Verdict
		}{
			{Type{Fields: s}.judgePlan(first, Planning), contract.JudgePlan(s, decoded(c.Prior), decoded(c.Config), reply(c.Plan))},
			{Type{Fields: s}.JudgeReplan(first, final), contract.JudgeReplan(s, decoded(c.Prior), decoded(c.FinalConfig), reply(c.Plan), reply(c.Replan))},
			{Type{Fields: s}.judgeApply(result), contract.JudgeApply(s, decoded(c.Replan), reply(c.Result))},
		} {
			var got contract.Failure
			if pair.got != nil {
				got = pair.got.Failure
			}
			seen[got]++
			if got != pair.want.Failure {
				t.Fatalf("seed %d, %s: got %q, want %v", seed, Planning+Stage(at), got, pair.want)
			}
		}
		for _, m := range []wire.Messages{first, result} {
			if advice := Advise(shop.Provider, s, m.Request, m.Reply); advice != nil {
				_, text, _ := strings.Cut(advice.Detail, ".tfshim.hcl:")
				if _, err := rules.Parse("advice", []byte(text)); err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
			}
		}
	}
	for _, failure := range []contract.Failure{"", contract.InvalidPlan, contract.InconsistentPlan, contract.InconsistentResult, contract.InvalidResult} {
		if seen[failure] < 50 {
			t.Errorf("only %d cases ended in %q", seen[failure], failure)
		}
	}
}

func TestAdviceHoldsNoValue(t *testing.T) {
	m := shop.Apply("null", `ports = ["canary"]`, `ports = ["canary"], etag = "canary"`, `ports = ["canary", "canary-added"], etag = "canary-new"`)
	advice := Advise(shop.Provider, shop.Fields(), m.Request, m.Reply)
	if advice == nil || !strings.Contains(advice.Detail, "ports: item count changed") || strings.Contains(advice.Detail, "canary") {
		t.Fatalf("got %+v", advice)
	}
}

func TestAdviceNamesNoKeyInADocumentOrASensitiveMap(t *testing.T) {
	fields := shop.Fields()
	fields["tags"].Sensitive = true
	const config = `name = "{a: 1}", tags = {a = "1"}`
	m := shop.Apply("null", config, config, `name = "{a: 1, canary: 2}", tags = {a = "1", canary = "2"}`)
	advice := Advise(shop.Provider, fields, m.Request, m.Reply)
	if advice == nil || strings.Count(advice.Detail, ": something in it has appeared") != 2 || strings.Contains(advice.Detail, "canary") {
		t.Fatalf("got %+v", advice)
	}
}

// BenchmarkAdvise is the cost on a reply that core accepts, as the map in it grows.
func BenchmarkAdvise(b *testing.B) {
	for _, keys := range []int{10, 10000} {
		var tags strings.Builder
		for i := range keys {
			fmt.Fprintf(&tags, `k%d = "v",`, i)
		}
		config := "tags = {" + tags.String() + "}"
		m := shop.Apply("null", config, config+", id = unknown", config+`, id = "1"`)
		fields := shop.Fields()
		b.Run(fmt.Sprint(keys), func(b *testing.B) {
			for b.Loop() {
				if Advise(shop.Provider, fields, m.Request, m.Reply) != nil {
					b.Fatal("the reply was rejected")
				}
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
