package repair

import (
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// attempt is a Plan request as upstream got it, with upstream's answer or the fallback in its place.
type attempt struct {
	wire.Messages
	plan normalize.Plan
}

func (c *call) plan() (wire.Reply, normalize.Repairs, error) {
	if c.request.Planned.IsNull() {
		reply, err := c.ask(c.request)
		return reply, nil, err
	}
	c.matchChange()
	change := c.views(c.request)
	live, failures := c.probe(c.engine.ProbeBeforePlan(change))
	if failures != nil {
		return c.refuse(failures)
	}

	var attempts []attempt
	planning := c.engine.Plan(change, live)
	for !planning.IsDone() {
		a := c.attemptPlan(planning)
		attempts, planning = append(attempts, a), planning.After(a.plan)
	}
	a := attempts[planning.Basis()]
	if !hasState(a.Reply, a.Err) {
		return a.Reply, nil, a.Err
	}

	shown := planning.Shown()
	if stops := shown.Stops(); len(stops) > 0 {
		return c.refuse(c.worded(stops))
	}
	reply := a.Reply
	reply.State, reply.RequiresReplace, reply.Legacy = c.patched(shown.Object, reply.State), shown.RequiresReplace, shown.Legacy
	reply.Private = c.sealed(a, shown, reply.State)
	return withDiagnostics(reply, c.worded(shown.Notes)...), shown.Repairs, nil
}

func (c *call) attemptPlan(planning normalize.Planning) attempt {
	request := c.patchedRequest(c.request, planning.Request)
	reply, err := c.ask(request)
	a := attempt{Messages: wire.Messages{Request: request, Reply: reply, Err: err}}
	if hasState(reply, err) {
		a.plan = normalize.Plan{Planned: c.view(reply.State), RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy}
		return a
	}
	return c.fallBack(planning, a)
}
