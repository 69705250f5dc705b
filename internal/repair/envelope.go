package repair

import (
	"bytes"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// sealed returns a plan's private data. An envelope in it records how the plan that core gets differs from the plan
// that upstream's Apply must get.
func (c *call) sealed(a attempt, shown normalize.Shown, state wire.Object) []byte {
	if shown.IsNoOp || len(shown.Repairs) == 0 && !c.needsDialect() {
		return a.Reply.Private
	}
	planned := c.patched(shown.ForApply, state)
	edited := planned.Differing(state)
	envelope := wire.Envelope{
		Private: a.Reply.Private,
		Prior:   rawAttributes(a.Request.Prior, a.Request.Prior.Differing(c.request.Prior)),
		Shown:   rawAttributes(state, edited),
		Planned: rawAttributes(planned, edited),
		Exact:   c.needsDialect() && !a.plan.Legacy,

		Postponed: a.plan.IsPostponed(),
	}
	if envelope.Postponed && c.request.Prior.IsNull() {
		// A postponed plan is never undone. The envelope of a create holds what the delete of a replacement needs instead:
		// the configuration, and the plan where that differs from the configuration.
		config := c.patched(c.engine.WithWriteOnlyUnknown(c.view(c.request.Config)), c.request.Config)
		envelope.Config = rawAttributes(config, c.Schema.Names())
		envelope.Shown, envelope.Planned = rawAttributes(state, state.Differing(config)), nil
	}
	return envelope.Seal()
}

// needsDialect reports whether the Apply of this change must know the dialect without upstream's word. ignore may edit
// the write before upstream answers, and read_again may get an answer with no result, which shows no dialect.
func (c *call) needsDialect() bool {
	editsWrite := len(c.engine.Verbs(normalize.Ignore)) > 0 && (!c.request.Prior.IsNull() || c.identifiedBy() != nil)
	return editsWrite || len(c.engine.Verbs(normalize.ReadAgain)) > 0
}

// opened starts on core's Apply request, with our edits to the plan taken back.
func (c *call) opened(envelope wire.Envelope) normalize.Applying {
	prior, cores := c.request.Prior, c.request.Planned
	if !prior.IsNull() {
		prior = c.withRaw(prior, envelope.Prior)
	}
	var changedByCore []string
	for name := range envelope.Planned {
		if c.Schema[name] == nil || envelope.Shown[name] == nil {
			c.fail(wire.ErrDamagedEnvelope)
		} else if !bytes.Equal(cores.Raw(name), envelope.Shown[name]) {
			changedByCore = append(changedByCore, name)
		}
	}
	planned := c.engine.WithCoresChanges(c.view(c.withRaw(cores, envelope.Planned)), c.view(c.withRaw(cores, envelope.Shown)), c.view(cores), changedByCore...)
	dialect := normalize.UnknownDialect
	if c.needsDialect() {
		dialect = normalize.DialectOf(!envelope.Exact)
	}
	return c.engine.Apply(c.views(c.request), c.view(prior), planned, dialect)
}
