package repair

import (
	"bytes"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// envelope records how the plan that core gets differs from the one that upstream's Apply must get.
func (c *call) envelope(a attempt, shown wire.Object) wire.Envelope {
	// A configured value that the provider forgot to plan is shown, so it must be sent.
	planned, _ := c.planUnreturned(a.reply.State, a)
	planned = c.withOwnInput(planned, shown, a.request.Config)
	edited := planned.Differing(shown)
	return wire.Envelope{
		Private: a.reply.Private,
		Prior:   rawAttributes(a.request.Prior, a.request.Prior.Differing(c.request.Prior)),
		Shown:   rawAttributes(shown, edited),
		Planned: rawAttributes(planned, edited),
	}
}

func rawAttributes(object wire.Object, names []string) map[string][]byte {
	raw := make(map[string][]byte, len(names))
	for _, name := range names {
		raw[name] = object.Raw(name)
	}
	return raw
}

// undo returns core's Apply request with our edits to the plan taken back.
func (c *call) undo(envelope wire.Envelope) wire.Request {
	request := c.request
	if !request.Prior.IsNull() {
		request.Prior = c.withRaw(request.Prior, envelope.Prior)
	}
	shown, upstreams := c.withRaw(request.Planned, envelope.Shown), c.withRaw(request.Planned, envelope.Planned)
	for name, planned := range envelope.Planned {
		switch {
		case c.Schema[name] == nil || envelope.Shown[name] == nil:
			c.fail(wire.ErrDamagedEnvelope)
		case bytes.Equal(request.Planned.Raw(name), shown.Raw(name)):
			request.Planned = c.withRaw(request.Planned, map[string][]byte{name: planned})
		default:
			merged := c.editWhole(upstreams, name, edit{beside: beside{source: request.Planned, planned: shown}, byPosition: true, at: keepCoresChanges})
			request.Planned = c.withRaw(request.Planned, map[string][]byte{name: merged.Raw(name)})
		}
	}
	return request
}

// keepCoresChanges edits upstream's plan, beside core's and the one that we showed. Where those two differ, core has
// changed the plan after our reply, as ignore_changes does, and its value wins.
func keepCoresChanges(site walk.Site) walk.Change {
	cores, shown := site.Source(), site.Planned()
	all := []cty.Value{site.Value, cores, shown}
	switch {
	case value.CanBecome(shown, cores) && value.CanBecome(cores, shown) && cores.IsKnown() == shown.IsKnown():
		return walk.Change{}
	case !slices.ContainsFunc(all, func(v cty.Value) bool { return !value.IsKeyed(v) }),
		!slices.ContainsFunc(all, func(v cty.Value) bool { return !value.IsOrdered(v) || v.LengthInt() != site.Value.LengthInt() }):
		return site.Children(keepCoresChanges)
	default:
		return site.Set(cores)
	}
}
