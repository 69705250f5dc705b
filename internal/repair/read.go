package repair

import (
	"bytes"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/tfshim/tfshim/internal/wire"
)

func (c *call) read() (wire.Reply, error) {
	prior := c.request.Prior
	reply, err := c.ask(c.request)
	if err != nil || reply.Failed() || reply.Deferred || reply.State.IsNull() {
		return reply, err
	}
	imported := c.looksImported(prior)
	if imported {
		c.match(reply.State)
	} else {
		c.match(prior)
	}
	reply.State = c.keepPrior(reply.State, imported)
	return reply, nil
}

// keepPrior repairs a state that says how the resource is now, not how a plan turned out.
func (c *call) keepPrior(state wire.Object, imported bool) wire.Object {
	prior := c.request.Prior
	state = c.typeNulls(state)
	state = c.hideForeign(state, imported)
	state = c.keepWritten(state, prior)
	return c.respellReply(state, prior)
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
	switch {
	case err != nil:
		return wire.Object{}, []wire.Diagnostic{{Severity: wire.Error, Summary: "The provider did not answer a Read", Detail: err.Error()}}
	case reply.Failed():
		return wire.Object{}, reply.Diagnostics
	default:
		return reply.State, nil
	}
}
