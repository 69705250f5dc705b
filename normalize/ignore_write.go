package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// These are the steps of ignore before a write.

// resendForeign puts the live foreign values into a write, so that they survive a PUT or a replaced map. It takes out
// those that the server keeps by itself. The plan, the prior state and the configuration all get them.
func (a Applying) resendForeign(live Object) Request {
	c, request := a.c, a.sent
	theirs, opened := c.withoutUsersKeys(live, a.intended), c.unknownCopies(request.Proposed)
	resend := func(subject, model view, o order, choose func(place) choice) edited {
		all := views{walk.Config: c.Config, walk.Intended: a.intended, walk.Prior: c.Prior}.with(subject).with(model)
		return c.takeForeign(taking{
			sight:  sight{views: all, subject: subject.name, model: model.name, rigour: certain, ownText: subject.name == walk.Planned},
			choose: choose, drops: c.mayLeaveOut(), order: o,
			removes: func(site walk.Site) bool { return site.Intended().IsNull() && value.Filled(site.Prior()) },
		})
	}

	plan := resend(view{walk.Planned, request.Proposed.withNull(opened...)}, view{walk.Live, c.withLostDefaults(theirs, a.intended)}, behindNeighbours, inWrite)
	for _, stops := range [][]Note{noteAt(Unmergeable, plan.shut), plan.doubts, noteAt(Unsendable, c.alteredInReading(live, plan.taken))} {
		if len(stops) > 0 {
			return Request{Stops: stops}
		}
	}
	prior := resend(view{walk.SentPrior, request.Prior}, view{walk.Live, theirs}, behindNeighbours, inPriorOfWrite)
	// A provider that goes by index needs the items of the configuration and of the plan in one order.
	config := resend(view{walk.SentConfig, request.Config}, view{walk.Written, plan.Object}, atModelsIndex, inWrite)
	// SDKv2 would take a null copy for no change, so that copy stays unknown.
	planned := plan.Object.withAttrsOf(request.Proposed, those(opened, plan.Object.lacks)...)
	return Request{Change: Change{prior.Object, config.Object, planned}, Repairs: slices.Concat(plan.Repairs, prior.Repairs)}
}

// inWrite leaves a foreign place as the server has it.
func inWrite(p place) choice {
	if whose := ownerOf(p); whose.isForeign() || whose == pending && p.wouldBeOmitted() {
		return p.sentOrLeftOut()
	}
	return keepOwn
}

// inPriorOfWrite moves a claimed item too. The plan put that item where the configuration has it, and a provider
// that sends only differences must see where the server has it.
func inPriorOfWrite(p place) choice {
	if p.IsItem() && p.Value != cty.NilVal && ownerOf(p) == claimed {
		return p.sentOrLeftOut()
	}
	return inWrite(p)
}

// wouldBeOmitted reports whether the server has a value at an unknown place, which the provider would leave out of its write.
func (p place) wouldBeOmitted() bool {
	field := p.c.fieldAt(p.Path)
	settable := p.c.isInMirror(p.Site) || field != nil && field.Optional
	return settable && p.Holder.Intended().IsKnown() && !p.lacks(p.Frame.Model)
}

// sentOrLeftOut sends a value that the plan keeps, unless a rule says that the server refuses it. If only Terraform
// owns that value, a server that tracks owners would delete it.
func (p place) sentOrLeftOut() choice {
	if slices.ContainsFunc(p.verbs, func(verb *Verb) bool { return p.c.resends(verb, p.Path) }) {
		return takeModel
	}
	if p.isKept() && !slices.ContainsFunc(p.verbs, func(verb *Verb) bool { return verb.NeverResend }) {
		return takeModel
	}
	return drop
}

// isKept reports whether state holds a foreign value and the plan shows it.
func (p place) isKept() bool {
	return !p.isBlank(walk.Prior) && value.Filled(p.Intended()) && isForeign(p)
}

func (c *change) mayLeaveOut() bool {
	return c.has(Merged) || slices.ContainsFunc(c.byName[Ignore], func(verb *Verb) bool { return !c.resends(verb, nil) })
}

// resends reports whether a verb sends the live value at path. Where the server merges, that would make Terraform
// an owner of the value, and the next write of its true owner a conflict.
func (c *change) resends(verb *Verb, path cty.Path) bool {
	switch {
	case verb.EvenIfConfigured:
		return true
	case verb.Resend != nil:
		return *verb.Resend
	default:
		return !c.survivesOmission(path)
	}
}

// resending returns the verbs that may have something to send in a write.
func (c *change) resending(intended Object) []*Verb {
	if c.creates() && c.id == nil {
		return nil
	}
	return those(c.byName[Ignore], func(verb *Verb) bool {
		return c.mayResend(verb, intended) || !verb.NeverResend && c.keepsAny(verb, intended)
	})
}

func (c *change) mayResend(verb *Verb, intended Object) bool {
	if verb.EvenIfConfigured || verb.Resend != nil || !c.has(Merged) {
		return c.resends(verb, nil)
	}
	return slices.ContainsFunc(verb.Paths, func(path Path) bool { return !c.mergedThroughout(verb.at(path), intended) })
}

// keepsAny reports whether a plan keeps a foreign value that state holds and the verb names.
func (c *change) keepsAny(verb *Verb, intended Object) bool {
	sight := sight{views: views{walk.Intended: intended, walk.Prior: c.Prior, walk.Config: c.Config}, subject: walk.Intended, rigour: certain}
	return len(c.find([]*Verb{verb}, sight, place.isKept)) > 0
}
