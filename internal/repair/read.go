package repair

import (
	"bytes"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
)

func (c *call) read() (wire.Reply, Repairs, error) {
	reply, err := c.ask(c.request)
	if err != nil || reply.Failed() || reply.Deferred || reply.State.IsNull() {
		return reply, nil, err
	}
	judged := c.request.Prior
	if c.looksImported(judged) {
		judged = reply.State
	}
	c.match(judged)
	state, made := c.keepPrior(reply.State)
	if c.dropLapsedIgnores(state) {
		state, made = c.keepPrior(reply.State)
	}
	reply.State = state
	return reply, made, nil
}

// keepPrior repairs a state that says how the resource is now, not how a plan turned out.
func (c *call) keepPrior(state wire.Object) (wire.Object, Repairs) {
	var made Repairs
	state = made.keep(c.typeNulls(state))
	state = made.keep(c.hideForeign(state))
	state = made.keep(c.keepWritten(state, c.request.Prior))
	state = made.keep(c.respellReply(state, c.request.Prior))
	state = made.keep(c.keepLayoutAroundForeign(state))
	return state, made
}

// dropLapsedIgnores takes ignore out of the rules whose when fails for the new state, and reports whether there were any.
// An update is judged by that state, and so might not send back what they hid.
func (c *call) dropLapsedIgnores(state wire.Object) bool {
	lapsed := false
	for _, rule := range c.matched {
		isIgnore := func(verb *rules.Verb) bool { return verb.Name == rules.Ignore }
		if slices.ContainsFunc(rule.Verbs, isIgnore) && !c.holds(rule, state) {
			lapsed = true
			c.byName[rules.Ignore] = slices.DeleteFunc(c.byName[rules.Ignore], func(verb *rules.Verb) bool { return slices.Contains(rule.Verbs, verb) })
		}
	}
	return lapsed
}

// looksImported recognises the stub that an import leaves for Read to fill in: it lacks a required attribute,
// or has an identifier and nothing else. Going by the state itself needs no memory of the import.
func (c *call) looksImported(state wire.Object) bool {
	set := 0
	for name, field := range c.Schema {
		raw := state.Raw(name)
		switch {
		case state.Lacks(name) && field.Required && !field.WriteOnly:
			return true
		case state.Lacks(name) || bytes.Equal(raw, []byte{msgpcode.FixedArrayLow}) || bytes.Equal(raw, []byte{msgpcode.FixedMapLow}):
		case name != "id" && name != "timeouts":
			set++
		}
	}
	return set == 0
}

// readLive makes one more Read, and returns a null state with errors if that fails.
func (c *call) readLive(state wire.Object, private []byte) (wire.Object, []wire.Diagnostic) {
	reply, err := c.ask(c.request.Reading(state, private))
	if failures := failuresOf(wire.Read, reply, err); failures != nil {
		return wire.Object{}, failures
	}
	return reply.State, nil
}
