package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/answer"
	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// replayed is a change under other rules. It runs the code that the plugin runs, with the trace for upstream.
type replayed struct {
	diagnose.Course
	repairs []normalize.Repair
	// lack is the first thing that the rules needed and the trace does not have. From lackAt on, the course is a guess.
	lack   string
	lackAt diagnose.Stage
}

type replayer struct {
	replayed
	change *history.Change
	fields schema.Object
	rules  []*rules.Rule
	known  *answer.Known
	spells func(word string) bool
	// through serves a call under the rules.
	through func(repair.Resource, context.Context, wire.Request) (repair.Outcome, error)
	// wrote says that the Apply has gone to upstream.
	wrote bool
}

func (s *study) replay(c *history.Change, bound []*rules.Rule) replayed {
	return s.replayer(c, bound).replay()
}

func (s *study) replayer(c *history.Change, bound []*rules.Rule) *replayer {
	return &replayer{change: c, fields: c.First().Schema, rules: bound, known: &s.Known, spells: s.Spells, through: repair.Resource.Serve}
}

func (r *replayer) replay() replayed {
	for i, step := range r.change.Steps {
		if step == nil {
			continue
		}
		at := diagnose.Stage(i)
		m := r.serve(at, r.request(at))
		if !m.Accepted() || r.isNoOp(m) && !r.isNoOp(step.Core()) {
			break
		}
	}
	return r.replayed
}

func (r *replayer) isNoOp(m wire.Messages) bool {
	return m.Request.RPC == wire.Plan && diagnose.ActionOf(r.fields, m) == contract.NoOp
}

func (r *replayer) doubt(at diagnose.Stage, lack string) {
	if r.lack == "" {
		r.lack, r.lackAt = lack, at
	}
}

// request returns what core would have sent, given the replies that it has had in this replay.
func (r *replayer) request(at diagnose.Stage) wire.Request {
	request := r.change.Steps[at].Core().Request
	recorded := request.Prior
	request.Prior = r.carry(request.Prior, diagnose.Reading)
	switch {
	case request.Planned.IsNull():
	case at == diagnose.Applying && r.Course[diagnose.Replanning] != nil:
		request.Planned, request.Private = r.carry(request.Planned, diagnose.Replanning), r.Course[diagnose.Replanning].Reply.Private
	case at == diagnose.Applying && (len(r.rules) > 0 || r.change.Steps[at].Enveloped):
		r.doubt(at, "the plan that this Apply carried out")
	case at != diagnose.Applying:
		for _, name := range request.Prior.Differing(recorded) {
			names := []string{name}
			proposed := contract.Proposed(r.fields.Only(names), diagnose.Part(r.fields, request.Prior, names), diagnose.Part(r.fields, request.Config, names))
			request.Planned, _ = request.Planned.With(name, proposed.GetAttr(name))
		}
	}
	return request
}

// carry copies the replay's edits of an earlier reply into an object that core built from that reply.
func (r *replayer) carry(object wire.Object, from diagnose.Stage) wire.Object {
	if r.Course[from] == nil || object.IsNull() {
		return object
	}
	state, changed := r.Course[from].Reply.State, map[string][]byte{}
	for _, name := range state.Differing(r.change.Steps[from].Core().Reply.State) {
		changed[name] = state.Raw(name)
	}
	object, _ = object.WithRaw(changed)
	return object
}

func (r *replayer) serve(at diagnose.Stage, request wire.Request) wire.Messages {
	resource := repair.Resource{
		Schema: r.fields, Rules: r.rules, Nonce: mask.Nonce, ProviderUnknown: r.change.Steps[at].Process.ProviderUnknown,
		Judge:    answer.Judge{Known: r.known, Doubt: func(lack string) { r.doubt(at, lack) }},
		Upstream: func(_ context.Context, request wire.Request) (wire.Reply, error) { return r.answer(at, request) },
	}
	var outcome repair.Outcome
	var err error
	through := r.through
	if at == diagnose.Reading && r.change.Steps[at].Auto {
		through = throughAuto(r.change)
	}
	if fault := panics.Catch(func() { outcome, err = through(resource, context.Background(), request) }); fault != nil {
		r.doubt(at, "a replay that ends: there was "+fault.Error())
	}
	for _, rule := range outcome.Matched {
		for _, verb := range rule.Verbs {
			if lack := r.masked(verb, at); lack != "" {
				r.doubt(at, lack)
			}
		}
	}
	r.Course[at] = &wire.Messages{Request: request, Reply: outcome.Reply, Err: err}
	r.repairs = append(r.repairs, outcome.Repairs...)
	return *r.Course[at]
}

// answer finds the call that upstream got. Failing that it guesses, so that the verbs still show what they would touch.
func (r *replayer) answer(at diagnose.Stage, request wire.Request) (wire.Reply, error) {
	r.wrote = r.wrote || request.RPC == wire.Apply
	guess := wire.Messages{Reply: wire.Reply{State: request.Prior}}
	// Of two equal calls the later counts: it is a fresh process's answer, after postpone has restarted upstream.
	for _, made := range slices.Backward(r.change.Steps[at].Made()) {
		if made.Request.RPC != request.RPC {
			continue
		}
		if request.Prior.Identical(made.Request.Prior) && request.Config.Identical(made.Request.Config) && request.Planned.Identical(made.Request.Planned) {
			return made.Reply, made.Err
		}
		if guess.Request.RPC == "" {
			guess = made
		}
	}
	if last, found := r.lastRead(at); found && request.RPC == wire.Read && at != diagnose.Reading {
		return last, nil
	}
	r.doubt(at, unanswered(request.RPC))
	return guess.Reply, guess.Err
}

// lastRead stands in for an extra Read. Before the write that is the plan's own Read. After the write it is the Read
// with which the shim ended the Apply, since an id that is made from stand-ins matches no request, or else the next plan's.
func (r *replayer) lastRead(at diagnose.Stage) (wire.Reply, bool) {
	c := r.change
	if at == diagnose.Applying && r.wrote {
		if made := c.Steps[at].Made(); len(made) > 1 && made[len(made)-1].Request.RPC == wire.Read {
			return made[len(made)-1].Reply, made[len(made)-1].Err == nil
		}
		c = c.Later
	}
	if c == nil || c.Steps[diagnose.Reading] == nil {
		return wire.Reply{}, false
	}
	made := c.Steps[diagnose.Reading].Made()
	if len(made) == 0 || !made[0].Accepted() {
		return wire.Reply{}, false
	}
	return made[0].Reply, true
}

// unanswered names a call that the rules would make, and that the recorded run did not.
func unanswered(rpc wire.RPC) string {
	call := map[wire.RPC]string{wire.Read: "read", wire.Plan: "plan", wire.Apply: "write"}[rpc]
	return "the provider's answer to a " + cmp.Or(call, string(rpc)) + " that tfshim makes only under these rules"
}

// touches reports whether a repair was made at, above or below a path. Given drafts, only their verbs count.
func touches(repairs []normalize.Repair, path cty.Path, drafts []diagnose.Draft) bool {
	return slices.ContainsFunc(repairs, func(repair normalize.Repair) bool {
		apt := len(drafts) == 0 || slices.ContainsFunc(drafts, func(d diagnose.Draft) bool { return d.IsLike(repair.Verb) })
		return apt && slices.ContainsFunc(repair.Paths, func(repaired cty.Path) bool { return diagnose.Related(repaired, path) })
	})
}
