package explain

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// replayed is a change under other rules. It runs the code that the plugin runs, with the trace for upstream.
type replayed struct {
	course
	repairs []repair.Repair
	// lack is the first thing that the rules needed and the trace does not have. From lackAt on, the course is a guess.
	lack   string
	lackAt stage
}

type replayer struct {
	replayed
	change *change
	fields schema.Object
	rules  []*rules.Rule
	known  *trace.Known
}

func (h *history) replay(c *change, bound []*rules.Rule) replayed {
	r := &replayer{change: c, fields: c.first().Schema, rules: bound, known: &h.known}
	for i, s := range c.steps {
		if s == nil {
			continue
		}
		at := stage(i)
		m := r.serve(at, r.request(at))
		if !accepted(m) || r.isNoOp(m) && !r.isNoOp(s.core) {
			break
		}
	}
	return r.replayed
}

func (r *replayer) isNoOp(m trace.Messages) bool {
	return m.Request.RPC == wire.Plan && actionOf(r.fields, m) == contract.NoOp
}

func (r *replayer) doubt(at stage, lack string) {
	if r.lack == "" {
		r.lack, r.lackAt = lack, at
	}
}

// request returns what core would have sent, given the replies that it has had in this replay.
func (r *replayer) request(at stage) wire.Request {
	request := r.change.steps[at].core.Request
	recorded := request.Prior
	request.Prior = r.carry(request.Prior, reading)
	switch {
	case request.Planned.IsNull():
	case at == applying && r.course[replanning] != nil:
		request.Planned, request.Private = r.carry(request.Planned, replanning), r.course[replanning].Reply.Private
	case at == applying && (len(r.rules) > 0 || r.change.steps[at].Request.Enveloped):
		r.doubt(at, "the plan that this Apply carried out")
	case at != applying:
		for _, name := range request.Prior.Differing(recorded) {
			names := []string{name}
			proposed := contract.Proposed(r.fields.Only(names), part(r.fields, request.Prior, names), part(r.fields, request.Config, names))
			request.Planned, _ = request.Planned.With(name, proposed.GetAttr(name))
		}
	}
	return request
}

// carry puts into an object what the replay changed in the reply that core made it from.
func (r *replayer) carry(object wire.Object, from stage) wire.Object {
	if r.course[from] == nil || object.IsNull() {
		return object
	}
	state, changed := r.course[from].Reply.State, map[string][]byte{}
	for _, name := range state.Differing(r.change.steps[from].core.Reply.State) {
		changed[name] = state.Raw(name)
	}
	object, _ = object.WithRaw(changed)
	return object
}

func (r *replayer) serve(at stage, request wire.Request) trace.Messages {
	resource := repair.Resource{
		Schema: r.fields, Rules: r.rules,
		Judge:    trace.Judge{Known: r.known, Doubt: func(lack string) { r.doubt(at, lack) }},
		Upstream: func(_ context.Context, request wire.Request) (wire.Reply, error) { return r.answer(at, request) },
	}
	outcome, err := resource.Serve(context.Background(), request)
	for _, rule := range outcome.Matched {
		for _, verb := range rule.Verbs {
			if at != planning && at != replanning && !verb.Mask.IsNull() && r.masks(verb, outcome.Reply.State) {
				r.doubt(at, "the values to compare with the mask of unreturned")
			}
		}
	}
	r.course[at] = &trace.Messages{Request: request, Reply: outcome.Reply, Err: err}
	r.repairs = append(r.repairs, outcome.Repairs...)
	return *r.course[at]
}

// masks reports whether the trace hides what a verb's paths can reach.
func (r *replayer) masks(verb *rules.Verb, state wire.Object) bool {
	return slices.ContainsFunc(verb.Paths, func(path rules.Path) bool { return trace.Masked(part(r.fields, state, path.Attributes)) })
}

// answer finds the call that upstream got. Failing that it guesses, so that the verbs still show what they would touch.
func (r *replayer) answer(at stage, request wire.Request) (wire.Reply, error) {
	prior, restore := trace.AsRecorded(r.fields, request.Prior)
	guess := trace.Messages{Reply: wire.Reply{State: request.Prior}}
	for _, made := range r.change.steps[at].upstream {
		if made.Request.RPC != request.RPC {
			continue
		}
		if sameObject(prior, made.Request.Prior) && sameObject(request.Config, made.Request.Config) && sameObject(request.Planned, made.Request.Planned) {
			made.Reply.State = restore(made.Reply.State)
			return made.Reply, made.Err
		}
		guess = made
	}
	r.doubt(at, unanswered(request.RPC))
	return guess.Reply, guess.Err
}

func unanswered(rpc wire.RPC) string {
	return "the provider's answer to the " + string(rpc) + " that the rules would send"
}

func sameObject(a, b wire.Object) bool {
	get := func(object wire.Object, name string) cty.Value {
		value, _ := object.Get(name)
		return value
	}
	return a.IsNull() == b.IsNull() && !slices.ContainsFunc(a.Differing(b), func(name string) bool { return !value.Identical(get(a, name), get(b, name)) })
}

// touches reports whether a repair was made at, above or below a path. Given drafts, only their verbs count.
func touches(repairs []repair.Repair, path cty.Path, drafts []draft) bool {
	return slices.ContainsFunc(repairs, func(repair repair.Repair) bool {
		apt := len(drafts) == 0 || slices.ContainsFunc(drafts, func(d draft) bool { return d.verb == repair.Verb.Name && d.spelling == repair.Verb.Spelling })
		return apt && slices.ContainsFunc(repair.Paths, func(repaired cty.Path) bool { return related(repaired, path) })
	})
}
