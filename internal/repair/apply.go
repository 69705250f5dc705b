package repair

import (
	"slices"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
)

func (c *call) apply(envelope wire.Envelope) (wire.Reply, Repairs, error) {
	c.matchChange()
	if envelope.Postponed {
		return c.applyPostponed(envelope)
	}
	if c.request.Planned.IsNull() {
		// The delete half of a replacement carries the create half's envelope, whose values are not for it.
		return c.delete()
	}
	request := c.undo(envelope)
	promised := request.Planned
	request.Planned = c.withMirrorsFilled(request.Planned)
	intended, doubts := c.intended(request)
	if doubts != nil {
		return c.refusal(doubts...), nil, nil
	}
	request, made, failures := c.resendForeign(request, intended)
	if failures == nil {
		failures = c.claimMoved(request)
	}
	if failures != nil {
		return c.refusal(failures...), nil, nil
	}
	request.Planned, _ = c.takeRemovedKeys(request.Planned, wire.Object{})
	reply, err := c.write(request)
	if err != nil || reply.State.IsNull() {
		return reply, made, err
	}

	reply, readBack := c.readBack(withDiagnostics(reply, c.unremovedMoved(reply)...))
	made = append(made, readBack...)
	state := made.keep(c.typeNulls(reply.State))
	state = made.keep(c.keepPlannedForeign(state, intended, reply.Failed()))
	if reply.Failed() {
		state = made.keep(c.respellReply(state, c.request.Planned))
		state = made.keep(c.keepPriorAfterFailure(state))
		reply.State = made.keep(c.keepPriorUnreturned(state))
		return reply, made, nil
	}
	state = made.keep(c.keepWritten(state, c.request.Planned))
	if slices.ContainsFunc(made, func(repair Repair) bool { return repair.Verb.Name == rules.Unreturned && repair.Verb.Where != nil }) {
		// Foreign items went to their planned indexes in a list that lacked these.
		state = made.keep(c.keepPlannedForeign(state, intended, false))
	}
	reply.State = made.keep(c.respellReply(state, c.request.Planned))
	return withDiagnostics(reply, append(c.unremovedWarnings(reply.State), c.untaken(reply.State, promised)...)...), made, nil
}

func (c *call) delete() (wire.Reply, Repairs, error) {
	update, made, failures := c.updateToForeignPart()
	if failures != nil {
		return c.refusal(failures...), nil, nil
	}
	if !update.Planned.IsNull() {
		// With an error and no state, core keeps the prior object. Without an error, the object leaves state.
		reply, err := c.ask(update)
		return wire.Reply{State: c.request.Planned, Diagnostics: reply.Diagnostics}, made, err
	}
	reply, err := c.write(c.request)
	if err != nil || reply.State.IsNull() {
		return reply, nil, err
	}
	reply.State, made = c.keepPrior(reply.State)
	return reply, made, nil
}

func (c *call) write(request wire.Request) (wire.Reply, error) {
	reply, err := c.ask(request)
	if err == nil {
		c.applied = new(reply)
		afterApply()
	}
	return reply, err
}

// intended returns upstream's plan as core was shown it, but without the unknowns of computed. A list that was unknown
// then can raise a doubt now.
func (c *call) intended(request wire.Request) (wire.Object, []wire.Diagnostic) {
	if len(c.byName[rules.Ignore]) == 0 {
		return request.Planned, nil
	}
	planned, _ := c.respellAsPrior(request.Planned, request.Prior)
	planned, _, pairs := c.keepForeignInPlan(c.withRaw(planned, nulls(c.unknownCopies(planned))))
	return planned, pairs.refusals()
}
