package repair

import "github.com/tfshim/tfshim/internal/wire"

func (c *call) apply(envelope wire.Envelope) (wire.Reply, error) {
	request := c.request
	// The delete half of a replacement carries the create half's envelope, whose values are not for it.
	deletes := request.Planned.IsNull()
	c.matchChange()
	if !deletes {
		var failures []wire.Diagnostic
		if request, failures = c.resendForeign(c.undo(envelope)); failures != nil {
			return c.refusal(failures...), nil
		}
	}

	reply, err := c.ask(request)
	if err != nil {
		return reply, err
	}
	c.applied = new(reply)
	afterApply()

	switch {
	case reply.State.IsNull():
	case deletes:
		reply.State = c.keepPrior(reply.State, false)
	default:
		reply = c.repairResult(reply)
	}
	return reply, nil
}

func (c *call) repairResult(reply wire.Reply) wire.Reply {
	reply = c.readBack(reply)
	planned := c.request.Planned
	// After an error there is no telling whether the planned value was written.
	written := planned
	if reply.Failed() {
		written = c.request.Prior
	}
	state := c.typeNulls(reply.State)
	state = c.keepPlannedForeign(state)
	state = c.keepWritten(state, written)
	reply.State = c.respellReply(state, planned)
	return reply
}
