package repair

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// Core plans the new half of a replacement as a create, and a provider cannot tell the two apart. During the apply, core
// deletes the old object before it plans the new one again. That delete carries the create's envelope, so the delete
// is where a postponed replacement is checked. Under create_before_destroy the create comes first, and needs no check here.

// postponedEnvelope marks a plan as one that upstream did not make. Such a plan is never undone, so the envelope of a create
// holds what a delete needs instead: the configuration, and the plan where that differs from the configuration.
func (c *call) postponedEnvelope(envelope wire.Envelope, shown wire.Object) wire.Envelope {
	envelope.Postponed = true
	if c.request.Prior.IsNull() {
		config := c.withWriteOnlyUnknown(c.request.Config)
		envelope.Config = rawAttributes(config, c.Schema.Names())
		envelope.Shown, envelope.Planned = rawAttributes(shown, shown.Differing(config)), nil
	}
	return envelope
}

// withWriteOnlyUnknown keeps write-only values out of the plan file. An unknown still tells upstream that one is set.
func (c *call) withWriteOnlyUnknown(config wire.Object) wire.Object {
	var hide func(walk.Site) walk.Change
	hide = func(site walk.Site) walk.Change {
		switch field, exact := c.Schema.At(site.Path); {
		case field == nil || site.Value.IsNull():
			return walk.Change{}
		case exact && field.WriteOnly:
			return site.Set(cty.UnknownVal(field.Type))
		case field.Fields == nil:
			return walk.Change{}
		default:
			return site.Children(hide)
		}
	}
	for name := range c.Schema {
		config = c.editWhole(config, name, edit{at: hide})
	}
	return config
}

// deleteForPostponed deletes the old object only once upstream has a plan for the new one, and that plan fits the one shown.
func (c *call) deleteForPostponed(envelope wire.Envelope) (wire.Reply, Repairs, error) {
	if len(envelope.Config) != len(c.Schema) {
		return c.refusal(c.notDeleted("The saved plan does not describe the new object. Plan again.")), nil, nil
	}
	// The prior state gives only the form: every attribute is replaced.
	config := c.withRaw(c.request.Prior, envelope.Config)
	creating := c.newCall(c.ctx, c.request.Creating(config, c.withRaw(config, envelope.Shown)))
	creating.err = c.err
	creating.matchChange()
	plan, _, failures := creating.fittingPlan()
	c.fail(creating.err)
	if failures != nil || c.err != nil {
		return c.refusal(append(failures, c.notDeleted(waysToReplace))...), nil, nil
	}
	// Core gives a delete the private data of the new object's plan, where SDKv2 keeps its timeouts.
	planned, err := wire.OpenEnvelope(plan.Private)
	c.fail(err)
	c.request.Private = planned.Private
	return c.delete()
}

const waysToReplace = "If the new object needs an input or a definition that this apply makes, apply that first with -target, or set create_before_destroy."

func (c *call) notDeleted(advice string) wire.Diagnostic {
	return wire.Diagnostic{Severity: wire.Error, Summary: "tfshim did not delete this object", Detail: fmt.Sprintf(
		"This %s is to be replaced, and the provider has not confirmed the postponed plan of the new one. The old one is as it was.\n\n%s", c.request.Type, advice)}
}
