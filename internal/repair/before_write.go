package repair

import (
	"encoding/json"
	"fmt"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// prepare reads what others own, and returns the write with those values in it and the private data that fits it.
func (c *call) prepare(applying normalize.Applying) (normalize.Request, []byte, []wire.Diagnostic) {
	probe, stops := applying.Probe()
	if len(stops) > 0 {
		return normalize.Request{}, nil, c.worded(stops)
	}
	live, failures := c.probe(probe)
	isGone := probe.IsNeeded() && live.IsNull() && !c.request.Prior.IsNull()
	if isGone || failures != nil {
		return normalize.Request{}, nil, append(failures, notRead(probe.Verbs[0], failures))
	}
	write := applying.Write(live)
	if len(write.Stops) > 0 {
		return write, nil, c.worded(write.Stops)
	}
	if !probe.IsNeeded() {
		// If this Read fails, the write goes out in the user's spellings, and at worst the server refuses it.
		live, _ = c.probe(applying.ProbeForSpellings())
	}
	return c.replanForPrivateData(applying, applying.InServersSpellings(write, live))
}

func notRead(verb *normalize.Verb, failures []wire.Diagnostic) wire.Diagnostic {
	cause := "failed"
	if len(failures) == 0 {
		cause = "did not find the resource"
	}
	return notSent(fmt.Sprintf("The rule ignore (%s) reads a resource before a write, so that the write does not delete values that others own. That Read %s, and nothing was changed.", verb.Origin, cause))
}

// rawValuesKey is where SDKv2 keeps, in a plan's private data, the configured value of each attribute with a StateFunc.
const rawValuesKey = "_new_extra_shim"

// cutRawValues returns a plan's private data without its raw values, and those values. They are nil unless SDKv2 made the plan.
func cutRawValues(private []byte) (rest []byte, raw json.RawMessage) {
	var parts map[string]json.RawMessage
	if json.Unmarshal(private, &parts) != nil || parts[rawValuesKey] == nil {
		return private, nil
	}
	raw = parts[rawValuesKey]
	delete(parts, rawValuesKey)
	rest, _ = json.Marshal(parts) // It came from JSON.
	return rest, raw
}

// replanForPrivateData gives an edited write the private data of an SDKv2 plan with the same edits.
func (c *call) replanForPrivateData(applying normalize.Applying, write normalize.Request) (normalize.Request, []byte, []wire.Diagnostic) {
	private := c.request.Private
	plan := c.request
	var raw json.RawMessage
	if plan.Private, raw = cutRawValues(private); raw == nil {
		return write, private, nil
	}
	plan.RPC = wire.Plan
	replanning := applying.Replan(write, string(raw) != "{}")
	for !replanning.IsDone {
		reply, err := c.ask(c.patchedRequest(plan, replanning.Request))
		if !hasState(reply, err) {
			return write, nil, append(failuresOf(wire.Plan, reply, err),
				notSent("tfshim put the values that others own into this update, and the provider could not plan it with them. Nothing was changed."))
		}
		replanning, private = replanning.After(c.view(reply.State)), reply.Private
	}
	if len(replanning.Differing) > 0 {
		return write, nil, []wire.Diagnostic{notSent(fmt.Sprintf(
			"With the values that others own put into this update, the provider's plan differs from the plan that you saw, at %s. The provider may keep only a digest of such a value, and a digest cannot be sent back. Nothing was changed.\n\nIf the server keeps what a write leaves out, set resend = false in the ignore rule.",
			c.some(replanning.Differing)))}
	}
	return replanning.Write, private, nil
}

// claimMoved makes the first of the two writes that it takes to remove a key which the server has moved.
func (c *call) claimMoved(applying normalize.Applying, write normalize.Request, private []byte) []wire.Diagnostic {
	if !applying.RemovesMoved() {
		return nil
	}
	notClaimed := notSent("A key that leaves stringData stays on the server unless Terraform first takes it over in data. That failed, and no value was changed.")
	live, failures := c.readLive(write.Prior, private)
	if live.IsNull() {
		return append(failures, notClaimed)
	}
	claim, isNeeded := applying.Claim(write, live)
	if !isNeeded {
		return nil
	}
	write.Proposed = claim
	reply, err := c.ask(c.applyRequest(write.Change, private))
	if failures := failuresOf(wire.Apply, reply, err); failures != nil {
		return append(failures, notClaimed)
	}
	return nil
}
