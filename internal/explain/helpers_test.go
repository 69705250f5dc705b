package explain

import (
	"fmt"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

const testProvider = "example.com/acme/shop"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func testFields() schema.Object {
	return schema.Object{
		"id":       {Type: cty.String, Computed: true},
		"name":     {Type: cty.String, Optional: true},
		"size":     {Type: cty.Number, Optional: true},
		"public":   {Type: cty.Bool, Optional: true},
		"etag":     {Type: cty.String, Computed: true},
		"tags":     {Type: cty.Map(cty.String), Optional: true},
		"tags_all": {Type: cty.Map(cty.String), Computed: true},
		"ports":    {Type: cty.Set(cty.String), Optional: true},
		"manifest": {Type: cty.DynamicPseudoType, Optional: true},
		"object":   {Type: cty.DynamicPseudoType, Computed: true},
	}
}

// object reads the inside of an HCL object, in which unknown is a variable. "null" is no object.
func object(text string) wire.Object {
	if text == "null" {
		return wire.Object{}
	}
	expression, diagnostics := hclsyntax.ParseExpression([]byte("{"+text+"}"), "", hcl.InitialPos)
	given, more := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	if diagnostics = append(diagnostics, more...); diagnostics.HasErrors() {
		panic(diagnostics)
	}
	values := map[string]cty.Value{}
	for name, field := range testFields() {
		if values[name] = cty.NullVal(field.Type); given.Type().HasAttribute(name) {
			values[name] = must(convert.Convert(given.GetAttr(name), field.Type))
		}
	}
	return must(wire.NewObject(testFields(), cty.ObjectVal(values)))
}

func read(prior, state string) trace.Messages {
	return trace.Messages{Request: wire.Request{RPC: wire.Read, Prior: object(prior)}, Reply: wire.Reply{State: object(state)}}
}

func plan(prior, config, planned string) trace.Messages {
	return trace.Messages{
		Request: wire.Request{RPC: wire.Plan, Prior: object(prior), Config: object(config), Planned: object(config)},
		Reply:   wire.Reply{State: object(planned)},
	}
}

func apply(prior, config, planned, result string) trace.Messages {
	m := plan(prior, config, result)
	m.Request.RPC, m.Request.Planned = wire.Apply, object(planned)
	return m
}

func legacy(m trace.Messages) trace.Messages {
	m.Reply.Legacy = true
	return m
}

func replacing(name string, m trace.Messages) trace.Messages {
	m.Reply.RequiresReplace = []cty.Path{cty.GetAttrPath(name)}
	return m
}

// walks alternate between plans and applies, and start with a plan.
type walks [][]trace.Messages

// created is a create with one configuration and one plan.
func created(config, planned, result string) walks {
	return walks{{plan("null", config, planned)}, {plan("null", config, planned), apply("null", config, planned, result)}}
}

func (w walks) then(more ...[]trace.Messages) walks { return append(w[:len(w):len(w)], more...) }

func (w walks) explain(rulesText string) Explanation { return w.explainWith(testFields(), rulesText) }

func (w walks) explainWith(fields schema.Object, rulesText string) Explanation {
	var processes []*process
	for i, calls := range w {
		p := &process{
			Process:    &trace.Process{Number: i + 1, Core: i + 1, Provider: testProvider, Start: time.Unix(int64(i), 0)},
			configured: true, planned: i%2 == 0, applied: i%2 == 1 && len(calls) > 0,
		}
		for j, m := range calls {
			m.Request.Type = "shop_item"
			call := &trace.Call{Number: j + 1, RPC: m.Request.RPC, Type: m.Request.Type, Process: p.Process, Schema: fields}
			p.steps = append(p.steps, &step{Call: call, core: m, upstream: []trace.Messages{m}})
		}
		processes = append(processes, p)
	}
	h := newHistory()
	h.link(processes)
	return must(h.study(must(rules.Parse("rules.hcl", []byte(rulesText))))).explain(true)
}

func (e Explanation) String() string { return fmt.Sprintf("%v\n%v\n%s", e.Findings, e.Notes, e.Rules) }
