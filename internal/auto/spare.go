package auto

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// sparing keeps auto's own respelling from destroying an object. State may hold null where the server has false, and
// the user may then write false in an attribute that forces a replacement. Such a change is planned against what the
// provider reads. It returns the call to go on with, and that plan, or false if the change is any other.
func (c call) sparing(ruled repair.Outcome) (call, repair.Outcome, bool) {
	if !c.isReplacedForBlanks(ruled.Reply) {
		return c, ruled, false
	}
	reading := call{Resource: c.Resource, ctx: c.ctx, request: c.request.Reading(c.request.Prior, c.request.Private)}
	read, err := reading.underRules(reading.request)
	if err != nil || read.Reply.Failed() || read.Reply.State.IsNull() {
		return c, ruled, false
	}
	respelt := reading.over(repair.Outcome{Reply: read.Reply}, reading.respellingsInRead(read.Reply.State)...)
	// An attribute that has drifted in any other way stays as core has it.
	asRead := map[string][]byte{}
	for _, name := range respelt.Reply.State.Differing(read.Reply.State) {
		if names := []string{name}; value.Same(part(respelt.Reply.State, names), part(c.request.Prior, names)) {
			asRead[name] = read.Reply.State.Raw(name)
		}
	}
	spared := c
	spared.Upstream = againstPrior(c.Upstream, asRead)
	outcome, err := spared.underRules(c.request)
	if len(asRead) == 0 || err != nil || outcome.Reply.Failed() {
		return c, ruled, false
	}
	outcome.Matched, outcome.Repairs = slices.Concat(outcome.Matched, respelt.Matched), slices.Concat(outcome.Repairs, respelt.Repairs)
	return spared, outcome, true
}

// isReplacedForBlanks reports whether an attribute that forces a replacement changes how it spells nothing.
func (c call) isReplacedForBlanks(plan wire.Reply) bool {
	if c.request.Prior.IsNull() || plan.Legacy || len(plan.RequiresReplace) == 0 {
		return false
	}
	names := slices.DeleteFunc(plan.State.Differing(c.request.Prior), func(name string) bool {
		return !slices.ContainsFunc(plan.RequiresReplace, func(path cty.Path) bool { return value.TopLevel(path) == name })
	})
	found := false
	var look func(walk.Site)
	look = func(site walk.Site) {
		found = found || c.blankKind(site) != ""
		site.EachChild(look)
	}
	c.beside(part(plan.State, names), part(c.request.Prior, names), names).EachChild(look)
	return found
}

// againstPrior has upstream plan against a prior state with some attributes replaced. Core would judge the places that
// force a replacement by its own prior state, so those that did not change for upstream are left out.
func againstPrior(ask upstream, attributes map[string][]byte) upstream {
	return func(ctx context.Context, request wire.Request) (wire.Reply, error) {
		if request.RPC != wire.Plan {
			return ask(ctx, request)
		}
		var err error
		if request.Prior, err = request.Prior.WithRaw(attributes); err != nil {
			return wire.Reply{}, err
		}
		reply, err := ask(ctx, request)
		reply.RequiresReplace = slices.DeleteFunc(slices.Clone(reply.RequiresReplace), func(path cty.Path) bool {
			names := []string{value.TopLevel(path)}
			return attributes[names[0]] != nil && value.Same(value.At(part(request.Prior, names), path), value.At(part(reply.State, names), path))
		})
		return reply, err
	}
}
