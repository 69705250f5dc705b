package repair

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// resendForeign puts the live foreign values into an update, so that they survive a PUT or a replaced map, and takes
// those out that the server keeps by itself. intended is the plan as core was shown it, but for our unknowns.
func (c *call) resendForeign(request wire.Request, intended wire.Object) (wire.Request, Repairs, []wire.Diagnostic) {
	if len(c.verbs(rules.Ignore)) == 0 {
		return request, nil, nil
	}
	live, failures := c.readBeforeWrite(request, intended)
	if failures != nil || live.IsNull() && request.Prior.IsNull() {
		return request, nil, failures
	}

	before, opened := request, c.unknownCopies(request.Planned)
	request.Planned = c.withRaw(request.Planned, nulls(opened))
	theirs := c.withoutUsersKeys(live, intended)
	t := taking{
		beside:  beside{source: c.withLostDefaults(theirs, intended), prior: c.request.Prior, config: c.request.Config, planned: intended},
		anchors: true, ownText: true,
		removes: func(site walk.Site) bool { return site.Planned().IsNull() && value.Filled(site.Prior()) },
	}
	if slices.ContainsFunc(c.verbs(rules.Ignore), func(verb *rules.Verb) bool { return !c.resends(verb, nil) }) || len(c.byName[rules.Merged]) > 0 {
		t.leavesOut = c.isLeftOut
	}
	var altered []cty.Path
	isAltered := c.alteredInReading(live)
	t.wants = func(p place) bool {
		wanted := c.leftToOthers(p)
		if wanted && isAltered(p) && !c.isLeftOut(p) {
			altered = append(altered, p.Path)
		}
		return wanted
	}
	toConfig, toPlanned := then(walk.Config, certain), then(walk.Planned, aligned)
	own, toPrior, toLive := then(walk.Own, aligned), then(walk.Prior, certain), then(walk.Source, certain)

	t.pairing = c.line(walk.PriorConfig, toConfig, toPlanned, own, toPrior, toLive)
	t.shut = new([]cty.Path)
	planned, made := c.takeForeign(request.Planned, t)
	if len(*t.shut) > 0 {
		return request, nil, []wire.Diagnostic{notSent(fmt.Sprintf(
			"The server's document in %s holds more than state does, and yours cannot take that in: it has another shape, or one of the two is no object or array, or is past a limit. The update would delete what others own in it, so nothing was changed.\n\nFor a document with nothing of yours in it, write [] or {}.", c.some(*t.shut)))}
	}
	if refusals := t.pairing.refusals(); refusals != nil {
		return request, nil, refusals
	}
	if len(altered) > 0 {
		return request, nil, []wire.Diagnostic{notSent(fmt.Sprintf(
			"A value that others own at %s cannot go back byte for byte: it is masked, binary data, or text that is not in Unicode's form NFC. Sending it back would damage it. Nothing was changed.\n\nMove that value to an object that Terraform does not write, or use a resource that writes only your own keys.", c.some(altered)))}
	}
	t.source, t.ownText = theirs, false
	// SDKv2 would take a null there for no change.
	stillNull := slices.DeleteFunc(opened, func(name string) bool { return !planned.Lacks(name) })
	request.Planned = c.withRaw(planned, rawAttributes(before.Planned, stillNull))
	t.pairing = c.line(walk.PriorConfig, toConfig, toPlanned, toPrior, own, toLive)
	// The plan put a claimed item where the configuration has it. A provider that sends only differences must see where
	// the server has it.
	t.wants = func(p place) bool { return c.leftToOthers(p) || p.isClaimed() && p.Value != cty.NilVal }
	request.Prior = made.keep(c.takeForeign(request.Prior, t))
	t.pairing, t.configures = c.line(walk.Own, then(walk.Config, aligned), toPlanned, toPrior, toLive), true
	// It takes from the plan, since a provider that goes by index needs the items of both in one order.
	t.source, t.anchors, t.wants = planned, false, c.leftToOthers
	request.Config, _ = c.takeForeign(request.Config, t)

	request, failures = c.withFittingPrivate(request, before, made)
	return request, made, failures
}

// readBeforeWrite returns a null object if there is nothing to send.
func (c *call) readBeforeWrite(request wire.Request, intended wire.Object) (wire.Object, []wire.Diagnostic) {
	resent := c.resending(intended)
	switch {
	case len(resent) == 0:
		return wire.Object{}, nil
	case request.Prior.IsNull():
		return c.readBeforeCreate(resent, request.Planned)
	}
	live, failures := c.readForeign(resent, request.Prior, request.Planned)
	if live.IsNull() {
		return live, append(failures, notApplied(resent[0], failures))
	}
	return live, nil
}

// isLeftOut reports whether a write goes without a foreign value. One that the plan keeps is sent, unless a rule
// says that the server refuses it: if only Terraform owns it, a server that tracks owners would delete it.
func (c *call) isLeftOut(p place) bool {
	if slices.ContainsFunc(p.verbs, func(verb *rules.Verb) bool { return c.resends(verb, p.Path) }) {
		return false
	}
	return !c.isKept(p) || slices.ContainsFunc(p.verbs, func(verb *rules.Verb) bool { return verb.NeverResend })
}

func (c *call) isKept(p place) bool {
	return !c.isBlank(p.Path, p.Prior()) && value.Filled(p.Planned()) && c.unset(p.Path, p.Config()) && c.unchanged(p)
}

// leftToOthers reports whether an update must leave a place as the server has it.
func (c *call) leftToOthers(p place) bool {
	switch {
	case !p.Planned().IsKnown():
		// The provider would leave it out of its write.
		field, exact := c.Schema.At(p.Path)
		settable := c.mirrors(p.Site) || exact && field.Optional
		theirs := c.unconfigured(p) || c.unset(p.Path, p.Config()) && p.followsServer(walk.Prior)
		return settable && p.Holder.Planned().IsKnown() && theirs && !c.unset(p.Path, p.Source())
	case p.followsServer(walk.Prior) && !p.isNewTo(walk.Source):
		return c.unchanged(p)
	default:
		return c.unset(p.Path, p.Config()) && (c.unchanged(p) || c.defaulted(p)) && !c.copiesConfigured(p)
	}
}

// defaulted reports whether the plan's value in a new item is only how SDKv2 spells one that is not set.
func (c *call) defaulted(p place) bool {
	return p.isNewTo(walk.Prior) && !p.IsItem() && value.OnlyZeros(p.Planned()) && !c.unset(p.Path, p.Source())
}

// resends reports whether a verb sends the live value at path. Where the server merges, that would make Terraform
// an owner of the value, and the next write of its true owner a conflict.
func (c *call) resends(verb *rules.Verb, path cty.Path) bool {
	switch {
	case verb.EvenIfConfigured:
		return true
	case verb.Resend != nil:
		return *verb.Resend
	default:
		return !c.survivesOmission(path)
	}
}

// survivesOmission reports whether the facts say that the server keeps what is at path when a write leaves it out.
func (c *call) survivesOmission(path cty.Path) bool {
	for i := 1; i < len(path); i++ {
		// A document is one string to the server.
		if holder := path[:i]; c.named(rules.Atomic, holder) || c.named(rules.Document, holder) || value.IsItemStep(path[i]) && !c.named(rules.Merged, holder) {
			return false
		}
	}
	return len(path) > 1 && c.named(rules.Merged, path[:1])
}

// resending returns the verbs that may have something to send in a write of planned.
func (c *call) resending(planned wire.Object) []*rules.Verb {
	if c.request.Prior.IsNull() && c.identifiedBy() == nil {
		return nil
	}
	mayResend := func(verb *rules.Verb) bool {
		if verb.EvenIfConfigured || verb.Resend != nil || len(c.byName[rules.Merged]) == 0 {
			return c.resends(verb, nil)
		}
		return slices.ContainsFunc(verb.Paths, func(path rules.Path) bool { return !c.mergedThroughout(planned, *verb, path) })
	}
	return slices.DeleteFunc(c.verbs(rules.Ignore), func(verb *rules.Verb) bool {
		return !mayResend(verb) && (verb.NeverResend || !c.keepsAny(verb, planned))
	})
}

// keepsAny reports whether a plan keeps a foreign value that state holds and the verb names.
func (c *call) keepsAny(verb *rules.Verb, planned wire.Object) bool {
	found := false
	c.take(planned, taking{
		verbs: []*rules.Verb{verb}, beside: beside{prior: c.request.Prior, config: c.request.Config, planned: planned},
		pairing: c.line(walk.PriorConfig, then(walk.Config, certain), then(walk.Planned, aligned), then(walk.Own, aligned), then(walk.Prior, certain)),
		wants: func(p place) bool {
			found = found || c.isKept(p)
			return false
		},
	})
	return found
}

// mergedThroughout is false for a path that planned lacks, since only the server knows what is on the way there.
func (c *call) mergedThroughout(planned wire.Object, verb rules.Verb, path rules.Path) bool {
	var found, replaced bool
	verb.Paths = []rules.Path{path}
	c.visit(planned, edit{verbs: []*rules.Verb{&verb}, holders: true}, func(site walk.Site) {
		at := site.Path
		switch {
		case verb.Where != nil || verb.HasKeys() && value.IsSequence(site.Value):
			at = at.Index(cty.DynamicVal)
		case verb.HasKeys():
			at = at.IndexString("")
		}
		found, replaced = true, replaced || !c.survivesOmission(at)
	})
	return found && !replaced
}

func notApplied(verb *rules.Verb, failures []wire.Diagnostic) wire.Diagnostic {
	cause := "failed"
	if len(failures) == 0 {
		cause = "did not find the resource"
	}
	return notSent(fmt.Sprintf("The rule ignore (%s) reads a resource before a write, so that the write does not delete values that others own. That Read %s, and nothing was changed.", verb.Origin, cause))
}

func notSent(detail string) wire.Diagnostic {
	return wire.Diagnostic{Severity: wire.Error, Summary: "tfshim did not apply this update", Detail: detail}
}
