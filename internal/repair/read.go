package repair

import (
	"bytes"
	"crypto/rand"
	"slices"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

func (c *call) read() (wire.Reply, normalize.Repairs, error) {
	reply, err := c.ask(c.request)
	if !hasState(reply, err) {
		return reply, nil, err
	}
	judged := c.request.Prior
	if c.LooksImported(judged) {
		judged = reply.State
	}
	holding := c.match(judged)
	repaired, made := c.refreshed(reply)

	// An update is judged by the new state, so where a when fails for that state, the update might not send back what was hidden.
	hasLapsed := func(rule *rules.Rule) bool {
		return slices.ContainsFunc(rule.Verbs, isIgnore) && !c.holds(rule, repaired.State)
	}
	if slices.ContainsFunc(holding, hasLapsed) {
		for i, rule := range holding {
			if hasLapsed(rule) {
				holding[i] = narrowed(rule, func(verb *normalize.Verb) bool { return !isIgnore(verb) })
			}
		}
		c.engine = c.engineFor(holding)
		repaired, made = c.refreshed(reply)
	}
	return repaired, made, nil
}

func (c *call) refreshed(reply wire.Reply) (wire.Reply, normalize.Repairs) {
	result := c.engine.Refreshed(c.view(c.request.Prior), c.view(reply.State))
	reply.State = c.patched(result.Object, reply.State)
	return reply, result.Repairs
}

// LooksImported recognises the stub that an import leaves for Read to fill in: it lacks a required attribute,
// or has an identifier and nothing else. Going by the state itself needs no memory of the import.
func (r Resource) LooksImported(state wire.Object) bool {
	set := 0
	for name, field := range r.Schema {
		raw := state.Raw(name)
		switch {
		case state.Lacks(name) && field.Required && !field.WriteOnly:
			return true
		case state.Lacks(name) || bytes.Equal(raw, []byte{msgpcode.FixedArrayLow}) || bytes.Equal(raw, []byte{msgpcode.FixedMapLow}):
		case name != normalize.IDAttribute && name != "timeouts":
			set++
		}
	}
	return set == 0
}

// readLive makes a Read of our own. It returns a null object if the resource is gone, with errors if the Read failed.
func (c *call) readLive(state normalize.Object, private []byte) (normalize.Object, []wire.Diagnostic) {
	reply, err := c.ask(c.request.Reading(c.patched(state, wire.Object{}), private))
	if failures := failuresOf(wire.Read, reply, err); failures != nil {
		return c.view(wire.Object{}), failures
	}
	return c.view(reply.State), nil
}

// probe makes the one or two Reads of a probe. It returns a null object if the probe is not needed, and else as readLive.
func (c *call) probe(p normalize.Probe) (live normalize.Object, failures []wire.Diagnostic) {
	if !p.IsNeeded() {
		return c.view(wire.Object{}), nil
	}
	nonce := c.Nonce
	if nonce == "" {
		nonce = "tfshim-" + rand.Text()
	}
	for p = p.Start(nonce); p.IsNeeded(); live, p = p.After(live) {
		live, failures = c.readLive(p.State, c.request.Private)
	}
	return live, failures
}
