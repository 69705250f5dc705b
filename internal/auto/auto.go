// Package auto makes the repairs that need no claim from the user. A call goes through the rules first. Where core would
// still reject the reply, auto derives verbs from that very reply, and serves the call under those too.
//
// Beyond core's own call it asks upstream only to plan, to upgrade a state and to read. It never writes.
package auto

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Resource is one resource type under its rules, and under auto.
type Resource struct {
	repair.Resource
	// Provider is the address, for the rule in a warning.
	Provider string
	// ProviderConfig returns the provider's own configuration. It is nil where that is not known.
	ProviderConfig func() (cty.Value, error)
	// IsImport says that the call is the Read of an import's stub.
	IsImport bool
	// Misfits returns the re-plans that core would reject after a first plan, as far as a rehearsal can tell.
	Misfits func(wire.Request, wire.Reply) []cty.Value
}

// Serve is repair.Resource.Serve. Where auto has nothing to do, or cannot do it, the outcome is that of the rules.
func (r Resource) Serve(ctx context.Context, request wire.Request) (repair.Outcome, error) {
	if request.RPC == wire.Plan {
		r.Upstream = remembering(r.Upstream)
	}
	c := call{Resource: r, ctx: ctx, request: request}
	ruled, err := c.underRules(request)
	isDelete := request.RPC != wire.Read && request.Planned.IsNull()
	if err != nil || isDelete || ruled.Reply.State.IsNull() || ruled.Reply.Deferred {
		return ruled, err
	}
	// A fault of auto's must not fail a call that the user never asked it to look at.
	mended := ruled
	_ = panics.Catch(func() { mended = c.mend(ruled) })
	return mended, nil
}

// call is one of core's calls.
type call struct {
	Resource
	ctx     context.Context
	request wire.Request
}

func (c call) mend(ruled repair.Outcome) repair.Outcome {
	switch {
	case c.request.RPC == wire.Apply:
		return c.mendResult(ruled)
	case ruled.Reply.Failed():
		return ruled
	case c.request.RPC == wire.Plan:
		return c.mendPlan(ruled)
	default:
		return c.over(ruled, c.respellingsInRead(ruled.Reply.State)...)
	}
}

func (c call) underRules(request wire.Request) (repair.Outcome, error) {
	if len(c.Rules) > 0 || wire.IsEnvelope(request.Private) {
		return c.Resource.Resource.Serve(c.ctx, request)
	}
	reply, err := c.Upstream(c.ctx, request)
	return repair.Outcome{Reply: reply}, err
}

// over serves a Read or an Apply under derived verbs alone. To those verbs the rules are upstream, and the rules have
// answered core's call already, so nothing is written twice.
func (c call) over(ruled repair.Outcome, verbs ...*normalize.Verb) repair.Outcome {
	derived := c.rule("", verbs...)
	if len(derived.Verbs) == 0 {
		return ruled
	}
	layer := repair.Resource{Schema: c.Schema, Rules: []*rules.Rule{derived}, Judge: c.Judge}
	layer.Upstream = func(_ context.Context, request wire.Request) (wire.Reply, error) {
		if request.RPC == c.request.RPC {
			return ruled.Reply, nil
		}
		read, err := c.underRules(request)
		return read.Reply, err
	}
	request := c.request
	// Any envelope was for the rules.
	request.Private = nil
	outcome, err := layer.Serve(c.ctx, request)
	if err != nil {
		return ruled
	}
	outcome.Matched, outcome.Repairs = slices.Concat(ruled.Matched, outcome.Matched), slices.Concat(ruled.Repairs, outcome.Repairs)
	return outcome
}

// rule binds derived verbs to the type. It leaves out those that have no path.
func (c call) rule(reason string, verbs ...*normalize.Verb) *rules.Rule {
	verbs = slices.DeleteFunc(slices.Clone(verbs), func(verb *normalize.Verb) bool { return len(verb.Paths) == 0 })
	if len(verbs) > 0 {
		verbs = slices.DeleteFunc(normalize.Bind(c.Schema, verbs...), func(verb *normalize.Verb) bool { return verb == nil })
	}
	return &rules.Rule{Kind: schema.Resource, Types: normalize.Glob(c.request.Type), Origin: rules.AutoOrigin, Reason: reason, Verbs: verbs, Auto: true}
}

// derive leaves out a place that is too deep for a pattern.
func derive(name normalize.Name, places []cty.Path) *normalize.Verb {
	verb := &normalize.Verb{Name: name, Origin: rules.AutoOrigin, Layer: normalize.Preset}
	for _, text := range value.PathNames(places) {
		if path, err := normalize.ParsePath(text); err == nil {
			verb.Paths = append(verb.Paths, path)
		}
	}
	return verb
}
