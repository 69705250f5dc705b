package repair

import (
	"slices"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

func (c *call) apply(envelope wire.Envelope) (wire.Reply, normalize.Repairs, error) {
	c.matchChange()
	switch {
	case envelope.Postponed:
		return c.applyPostponed(envelope)
	case c.request.Planned.IsNull():
		// The delete half of a replacement carries the create half's envelope, whose values are not for the delete.
		return c.delete()
	}
	applying := c.opened(envelope)
	write, private, failures := c.prepare(applying)
	if failures == nil {
		failures = c.claimMoved(applying, write, private)
	}
	if failures != nil {
		return c.refuse(failures)
	}
	reply, err := c.write(c.applyRequest(write.Change, private))
	if err != nil {
		return reply, write.Repairs, err
	}
	reply, readAgain := c.readAgain(applying, reply, private)
	if reply.State.IsNull() {
		return reply, write.Repairs, nil
	}

	if !reply.Failed() {
		applying = applying.In(normalize.DialectOf(reply.Legacy))
		reply = withDiagnostics(reply, c.worded(applying.StillStored(c.view(reply.State)))...)
	}
	reply, readBack := c.readBack(applying, reply)
	var result normalize.Result
	if reply.Failed() {
		live, _ := c.probe(applying.ProbeAfterFailure())
		result = applying.Failed(readBack.Object, live)
	} else {
		result = applying.Applied(readBack.Object)
	}
	reply.State = c.patched(result.Object, reply.State)
	return withDiagnostics(reply, c.worded(result.Notes)...), slices.Concat(write.Repairs, readAgain, readBack.Repairs, result.Repairs), nil
}

func (c *call) applyRequest(change normalize.Change, private []byte) wire.Request {
	request := c.patchedRequest(c.request, change)
	request.Private = private
	return request
}

func (c *call) write(request wire.Request) (wire.Reply, error) {
	reply, err := c.ask(request)
	if err == nil {
		c.applied = new(reply)
		afterApply()
	}
	return reply, err
}

func (c *call) delete() (wire.Reply, normalize.Repairs, error) {
	if emptying, isPart := c.engine.Emptying(c.view(c.request.Prior)); isPart {
		// In a replacement the private data is that of the new object's plan.
		updating := *c
		updating.request.Private = nil
		write, private, failures := updating.prepare(emptying)
		if failures != nil {
			return c.refuse(failures)
		}
		if emptying.KeepsPart(write) {
			// With an error and no state, core keeps the prior object. Without an error, the object leaves state.
			reply, err := c.ask(c.applyRequest(write.Change, private))
			return wire.Reply{State: c.request.Planned, Diagnostics: reply.Diagnostics}, write.Repairs, err
		}
	}
	reply, err := c.write(c.request)
	if err != nil || reply.State.IsNull() {
		return reply, nil, err
	}
	reply, made := c.refreshed(reply)
	return reply, made, nil
}
