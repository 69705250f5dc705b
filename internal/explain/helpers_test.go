package explain

import (
	"fmt"
	"time"

	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/lab/shop"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// walks alternate between plans and applies, and start with a plan.
type walks [][]wire.Messages

// created is a create with one configuration and one plan.
func created(config, planned, result string) walks {
	return walks{{shop.Plan("null", config, planned)}, {shop.Plan("null", config, planned), shop.Apply("null", config, planned, result)}}
}

func (w walks) then(more ...[]wire.Messages) walks { return append(w[:len(w):len(w)], more...) }

func (w walks) explain(rulesText string) Explanation {
	return w.explainWith(shop.Fields(), rulesText, Options{})
}

func (w walks) explainWith(fields schema.Object, rulesText string, options Options) Explanation {
	h := history.New()
	var processes []*history.Process
	for i, calls := range w {
		p := &history.Process{
			Process:    &trace.Process{Number: i + 1, Core: i + 1, Provider: shop.Provider, Start: time.Unix(int64(i), 0)},
			Configured: true, Planned: i%2 == 0, Applied: i%2 == 1 && len(calls) > 0,
		}
		for j, m := range calls {
			m.Request.Type = "shop_item"
			call := &trace.Call{Number: j + 1, RPC: m.Request.RPC, Type: m.Request.Type, Process: p.Process, Schema: fields, Upstream: []trace.UpstreamCall{{Same: true}}}
			p.Steps = append(p.Steps, h.NewStep(call, m, []wire.Messages{m}))
		}
		processes = append(processes, p)
	}
	h.Link(processes)
	return must(studyOf(h, must(rules.Parse("rules.hcl", []byte(rulesText))), options)).explain()
}

func (e Explanation) String() string {
	return fmt.Sprintf("%v\n%v\n%v\n%s", e.Findings, e.Changes, e.Notes, e.Rules)
}
