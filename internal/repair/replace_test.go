package repair

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

func TestReplace(t *testing.T) {
	text := func() *schema.Field { return &schema.Field{Type: cty.String, Optional: true} }
	fields := schema.Object{
		"name": text(), "note": text(), "labels": {Type: cty.Map(cty.String), Optional: true},
		"disk": schema.NestedBlock(schema.Set, schema.Object{"size": text(), "note": text()}),
	}
	keepsPriorName := func(request wire.Request, reply wire.Reply) wire.Reply {
		reply.State, reply.Legacy = ok(reply.State.With("name", ok(request.Prior.Get("name")))), true
		return reply
	}
	replacesByItself := func(_ wire.Request, reply wire.Reply) wire.Reply {
		reply.RequiresReplace = []cty.Path{cty.GetAttrPath("name")}
		return reply
	}
	for name, test := range map[string]struct {
		config   string
		provider func(wire.Request, wire.Reply) wire.Reply
		want     contract.Action
		fires    bool
	}{
		"an unknown input":                      {`{ name = unknown }`, nil, contract.Replace, true},
		"a known input that changes":            {`{ name = "b" }`, nil, contract.Update, false},
		"an unknown elsewhere":                  {`{ note = unknown, labels = { other = unknown }, disk = [{ note = unknown }] }`, nil, contract.Update, false},
		"an unknown key that state lacks":       {`{ labels = { zone = unknown } }`, nil, contract.Replace, true},
		"an unknown around the input":           {`{ labels = unknown }`, nil, contract.Replace, true},
		"an unknown in an item of a set":        {`{ disk = [{ size = unknown }] }`, nil, contract.Replace, true},
		"a provider that plans the prior value": {`{ name = unknown }`, keepsPriorName, contract.Replace, true},
		"a provider that plans the replacement": {`{ name = unknown }`, replacesByItself, contract.Replace, false},
	} {
		w := newWorld(t, fields, `replace { if_unknown = [name, labels.zone, disk.size] }`)
		w.mustConverge(`{ name = "a" }`)
		if test.provider != nil {
			w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
				return test.provider(request, reply), nil
			}
		}
		fired := false
		w.served = func(_ wire.Request, outcome Outcome) { fired = len(outcome.Repairs) > 0 }
		config := w.value(test.config)
		plan := w.plan(config)
		if err := rejection(plan, contract.JudgePlan(fields, w.state, config, w.judged(plan))); err != nil || w.action(plan) != test.want || fired != test.fires {
			t.Errorf("%s: the action is %s, fired is %t, and the error is %v", name, w.action(plan), fired, err)
		}
	}
}
