package repair

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// load is a resource whose server has added a label and respelled each item of a set, and the rules for it.
type load struct {
	verbs              string
	items, text, label int
	// document is the size, in bytes, of a JSON text that stands in for text.
	document int
}

func (l load) value(protocol, foreign string) cty.Value {
	items, labels := make([]cty.Value, max(1, l.items)), map[string]cty.Value{"mine": cty.StringVal("a")}
	for i := range items {
		items[i] = cty.ObjectVal(map[string]cty.Value{"port": cty.StringVal(fmt.Sprint(i)), "protocol": cty.StringVal(protocol)})
	}
	for i := range l.label {
		labels[fmt.Sprint(foreign, i)] = cty.StringVal("b")
	}
	text := []byte(strings.Repeat("x", l.text))
	if l.document > 0 {
		text = fmt.Appendf(nil, `[{"name": "mine", "protocol": %q}`, protocol)
		for i := 0; len(text) < l.document; i++ {
			text = fmt.Appendf(text, `, {"name": "n%d", "ports": [1, 2], %s}`, i, fmt.Sprintf("%-24s", map[bool]string{true: `"theirs": 1,`}[foreign == "theirs too"])+`"on": true`)
		}
		text = append(text, ']')
	}
	return cty.ObjectVal(map[string]cty.Value{"labels": cty.MapVal(labels), "rule": cty.SetVal(items), "text": cty.StringVal(string(text))})
}

// refreshAndPlan returns the shim's work on a Read and on the Plan of an update, from bytes to bytes.
func (l load) refreshAndPlan(b *testing.B) func() {
	text := &schema.Field{Type: cty.String, Optional: true}
	w := newWorld(b, schema.Object{
		"labels": {Type: cty.Map(cty.String), Optional: true}, "text": text,
		"rule": schema.NestedBlock(schema.Set, schema.Object{"port": text, "protocol": text}),
	}, l.verbs)
	prior, live := w.object(l.value("tcp", "theirs")).Bytes(), w.object(l.value("TCP", "theirs too")).Bytes()
	config := w.object(within("labels", null)(l.value("tcp", ""))).Bytes()
	parse := func(data []byte) wire.Object { return ok(wire.ParseObject(w.schema, data)) }
	resource := Resource{Schema: w.schema, Rules: w.rules, Upstream: func(_ context.Context, request wire.Request) (wire.Reply, error) {
		if request.RPC == wire.Read {
			return wire.Reply{State: parse(live)}, nil
		}
		return wire.Reply{State: parse(request.Planned.Bytes())}, nil
	}}
	return func() {
		read := ok(resource.Serve(b.Context(), wire.Request{RPC: wire.Read, Prior: parse(prior)}))
		plan := ok(resource.Serve(b.Context(), wire.Request{RPC: wire.Plan, Prior: parse(prior), Config: parse(config), Planned: parse(config)}))
		if len(read.Repairs) == 0 || len(read.Reply.State.Bytes()) == 0 || len(plan.Reply.State.Bytes()) == 0 || plan.Reply.Failed() {
			b.Fatal("nothing was repaired")
		}
	}
}

// BenchmarkGrowth reports the time of ten times the work over that of the work, in turns. ns/op is the larger's.
func BenchmarkGrowth(b *testing.B) {
	const label = "ignore {\npaths = [labels]\nkeys = [\"theirs*\"]\nowner = \"others\"\n}\n"
	inDocument := func(format string) string {
		return "document \"" + format + "\" { paths = [text] }\nignore { paths = [text.theirs] }\nequivalent \"case\" { paths = [text.protocol] }"
	}
	for _, growth := range []struct {
		name string
		size int
		load func(size int) load
	}{
		{"rules", 10, func(n int) load { return load{verbs: strings.Repeat(label, n), label: 1} }},
		{"rules for as many labels", 50, func(n int) load {
			var verbs strings.Builder
			for i := range n {
				fmt.Fprintf(&verbs, "ignore {\npaths = [labels]\nkeys = [\"theirs%d\", \"theirs too%[1]d\"]\nowner = \"others\"\n}\n", i)
			}
			return load{verbs: verbs.String(), label: n}
		}},
		{"a JSON document", 100_000, func(n int) load { return load{verbs: inDocument("json"), document: n} }},
		{"a YAML document", 100_000, func(n int) load { return load{verbs: inDocument("yaml"), document: n} }},
		{"foreign labels", 100, func(n int) load { return load{verbs: label, label: n} }},
		{"text beside a label", 100_000, func(n int) load { return load{verbs: label, label: 1, text: n} }},
		{"set items beside a label", 500, func(n int) load { return load{verbs: label, label: 1, items: n} }},
		{"set items respelled", 100, func(n int) load { return load{verbs: `equivalent "case" { paths = [rule.protocol] }`, items: n} }},
		{"set items ignored", 100, func(n int) load {
			return load{verbs: "ignore {\npaths = [rule]\nwhere = item.protocol == \"TCP\"\n}", items: n}
		}},
	} {
		b.Run(fmt.Sprintf("%s from %d", growth.name, growth.size), func(b *testing.B) {
			works := []func(){growth.load(growth.size).refreshAndPlan(b), growth.load(10 * growth.size).refreshAndPlan(b)}
			var took [2]time.Duration
			for b.Loop() {
				for i, work := range works {
					start := time.Now()
					work()
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[1].Nanoseconds())/float64(b.N), "ns/op")
			b.ReportMetric(float64(took[1])/float64(took[0]), "x")
		})
	}
}
