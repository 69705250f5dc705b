package repair

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// A resource such as kubernetes_config_map_v1_data is some keys of an object that outlives it. Its delete clears those
// keys, and with them the foreign values that earlier writes merged in, which no plan shows.

// updateToForeignPart returns what takes the place of such a delete: an update to the foreign values alone. It returns
// a request with no plan where there are none, and upstream's own delete does no harm.
func (c *call) updateToForeignPart() (wire.Request, Repairs, []wire.Diagnostic) {
	parts := slices.Collect(maps.Keys(reaches(c.byName[rules.Part], true)))
	if len(parts) == 0 || len(c.byName[rules.Ignore]) == 0 {
		return wire.Request{}, nil, nil
	}
	emptied := c.request
	// In a replacement the private data is that of the new object's plan.
	emptied.Private, emptied.Config = nil, c.request.Prior
	for _, name := range parts {
		emptied.Config = c.with(emptied.Config, name, cty.MapValEmpty(cty.String))
	}
	emptied.Planned = emptied.Config
	updating := c.newCall(c.ctx, emptied)
	updating.selection, updating.err = c.selection, c.err
	// With no item left of the user's, none can be in doubt.
	intended, _ := updating.intended(emptied)
	update, made, failures := updating.resendForeign(emptied, intended)
	c.fail(updating.err)
	if !slices.ContainsFunc(parts, func(name string) bool { return !value.IsOmitted(c.get(update.Planned, name)) }) {
		return wire.Request{}, nil, failures
	}
	return update, made, failures
}
