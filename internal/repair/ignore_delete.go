package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// A resource such as kubernetes_config_map_v1_data is some keys of an object that outlives it. Its delete clears those
// keys, and with them the foreign values that earlier writes merged in, which no plan shows.

// deleteOwnPart deletes such a resource by an update to the foreign values alone. It returns false where there are
// none, and upstream's own delete does no harm.
func (c *call) deleteOwnPart() (wire.Reply, Repairs, bool, error) {
	parts := reaches(c.byName[rules.Part], true)
	if len(parts) == 0 || len(c.byName[rules.Ignore]) == 0 {
		return wire.Reply{}, nil, false, nil
	}
	// In a replacement the private data is that of the new object's plan.
	c.request.Private, c.request.Config = nil, c.request.Prior
	for name := range parts {
		c.request.Config = c.with(c.request.Config, name, cty.MapValEmpty(cty.String))
	}
	c.request.Planned = c.request.Config
	update, made, failures := c.resendForeign(c.request, c.intended(c.request))
	if failures != nil {
		return c.refusal(failures...), nil, true, nil
	}
	keepsAny := func(name string) bool { return parts[name] != nil && !value.IsOmitted(c.get(update.Planned, name)) }
	if !slices.ContainsFunc(c.Schema.Names(), keepsAny) {
		return wire.Reply{}, nil, false, nil
	}
	// With an error and no state, core keeps the prior object. Without an error, it is deleted.
	reply, err := c.ask(update)
	return wire.Reply{State: c.nullObject(), Diagnostics: reply.Diagnostics, Legacy: reply.Legacy}, made, true, err
}

func (c *call) nullObject() wire.Object {
	null, err := wire.NewObject(c.Schema, cty.NullVal(c.Schema.Type()))
	c.fail(err)
	return null
}
