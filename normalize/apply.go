package normalize

import (
	"slices"

	"github.com/tfshim/tfshim/internal/walk"
)

// IDAttribute is where a provider keeps its id for an object.
const IDAttribute = "id"

// Applying is one create or update on its way. In order, the caller asks it for its Probe, its Write, and what
// to make of the result.
type Applying struct {
	c *change
	// doubts forbid the write. A list that was unknown in the plan can raise one now.
	doubts []Note
	// sent is the request for upstream before any live value goes in.
	sent Change
	// promised is upstream's plan. intended is that plan as core was shown it, without the unknowns of computed.
	promised, intended Object
}

// Request is an Apply request for upstream. If it has Stops, nothing else in it counts.
type Request struct {
	Change
	Repairs Repairs
	Stops   []Note
}

// Apply starts on core's request. sentPrior is the prior state that upstream planned against, and planned is Shown.ForApply.
func (r *Resource) Apply(core Change, sentPrior, planned Object, dialect Dialect) Applying {
	c := &change{r, core, dialect}
	a := Applying{c: c, sent: Change{sentPrior, core.Config, c.withMirrorsFilled(planned)}, promised: planned}
	if a.intended = a.sent.Proposed; c.has(Ignore) {
		respelt := c.respellAsPrior(a.intended, sentPrior).Object
		kept := c.keepForeignInPlan(respelt.withNull(c.unknownCopies(respelt)...))
		a.intended, a.doubts = kept.Object, kept.doubts
	}
	return a
}

// Dialect returns upstream's, as far as the call knows it.
func (a Applying) Dialect() Dialect { return a.c.dialect }

// In returns the same call in the dialect that the result has shown, if no plan has shown one.
func (a Applying) In(dialect Dialect) Applying {
	if a.c.dialect != UnknownDialect {
		return a
	}
	return a.c.Apply(a.c.Change, a.sent.Prior, a.promised, dialect)
}

// Probe looks for the foreign values that the write must send. For a create it reads by the id. Its notes forbid the write.
func (a Applying) Probe() (Probe, []Note) {
	if len(a.doubts) > 0 {
		return Probe{}, a.doubts
	}
	verbs := a.c.resending(a.intended)
	if len(verbs) == 0 || !a.c.creates() {
		return a.c.probe(verbs, a.sent.Prior, a.sent.Proposed), nil
	}
	planned := a.sent.Proposed.Known()
	state, ok := a.c.withID(planned)
	if !ok {
		return Probe{}, []Note{{Kind: NoID}}
	}
	return a.c.probe(verbs, state, planned), nil
}

// withID gives a state the id that the rules work out from it. It returns false if no rule gives an id, or if that id
// reads a value which the state lacks.
func (r *Resource) withID(state Object) (Object, bool) {
	if r.id == nil {
		return state, false
	}
	id, ok := r.id.ID(state.only(r.id.Names...).AsValueMap())
	if !ok {
		return state, false
	}
	return state.with(IDAttribute, id), true
}

// Write returns the request for upstream. live is from the Probe, or null if that was not needed or a create found nothing.
func (a Applying) Write(live Object) Request {
	write := Request{Change: a.sent}
	if findsNothing := a.c.creates() && live.IsNull(); a.c.has(Ignore) && !findsNothing {
		write = a.resendForeign(live)
	}
	write.Proposed = a.c.takeRemovedKeys(view{walk.Written, write.Proposed}, Object{}).Object
	return write
}

// Applied repairs the result of a write that succeeded.
func (a Applying) Applied(result Object) Result {
	c, shown := a.c, view{walk.Shown, a.c.Proposed}
	done := c.run(received, step{state: result}).Result
	// Foreign items go to their planned indexes, so the unreturned items must be back first.
	done.add(c.run(refilled, step{state: done.Object, earlier: shown}))
	done.add(a.hideInResult(done.Object, false))
	done.add(c.run(replied, step{state: done.Object, earlier: shown}))
	done.add(c.respellReply(done.Object, shown))
	done.Notes = slices.Concat(c.notRemoved(done.Object), c.notTaken(done.Object, a.promised))
	return done
}
