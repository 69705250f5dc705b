package model

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
)

// refresh starts a `terraform plan` or `apply`. It returns nil if that fails.
func (h *history) refresh() *change {
	h.server.defaults = h.defaultsIn(h.config)
	c := &change{
		setting: h.setting, config: flatten(h.root, h.config), applied: h.applied, forgotten: h.forgotten,
		remembered: h.inState(), refreshed: h.onServer(), creates: h.core.state.IsNull(),
	}
	// A value that has left the server is no longer the user's, should a controller write one in its place.
	maps.DeleteFunc(c.applied.at, func(path string, _ *fact) bool { return !c.refreshed.has(path) })
	if failure := h.core.refresh(); failure != nil {
		h.violation = violated(unexpected, "%v", failure)
		return nil
	}
	c.prior, c.before = h.inState(), c.refreshed
	holds := func(all facts) bool { return h.ignoring && (!h.conditional || all.value("mode") == modeOn) }
	// A manifest's when reads object, which no configuration sets.
	judgesConfig := !h.isManifest() || !h.conditional
	c.ruled, c.ruledNext = holds(c.prior) || judgesConfig && holds(c.config), holds(c.config)
	return c
}

// apply is one `terraform apply`, with others at work between its plan and its write.
func (h *history) apply(name string) {
	h.applies++
	h.settled = false
	h.tell("apply")
	c := h.refresh()
	if c == nil {
		return
	}
	first := h.config
	if h.dice.may(name+" unknown", 20) || h.reluctance.needsKnown() && h.dice.may(name+" unknown too", 50) {
		first, c.unknownKey = h.editor(user, name+" unknown").obscure(h.config)
		c.unknownInput, h.keyed = true, h.keyed && !c.unknownKey
		h.tell("  configured  %v", first)
	}
	askedToReplace := !c.creates && h.dice.may(name+" -replace", 4)
	if askedToReplace {
		h.tell("  with -replace")
	}
	plan := h.plan(c, first, askedToReplace)

	refreshed := h.server.object.clone()
	h.editServer(controller, name+" late controller", 20, 10)
	h.editServer(stranger, name+" late stranger", 4)
	if h.lag != "" {
		h.server.delay = h.dice.below(name+" lag", 5)
		h.tell("  %d reads lag", h.server.delay)
	}
	failure := plan.failure
	h.observe(c, func() {
		if failure == nil {
			// Where nothing has changed since the plan, the re-plan is the same call, and time is saved by seldom making it.
			again := c.unknownInput || !h.server.object.equal(refreshed) || h.reluctance != "" || h.dice.below(name+" again", 8) == 0
			h.changeRules(name)
			failure = h.carryOut(name, plan, again)
			h.restoreRules()
		}
	})
	if failure != nil {
		h.tell("  Error: %v", failure)
	}
	h.tell("  server      %v", h.server.object)
	if h.violation == nil && plan.failure == nil && h.server.fault == denial {
		h.violation = violated(errorHidden, "the plan passed")
	}
	if h.violation = cmp.Or(h.violation, h.core.leak, c.checkReplacement(askedToReplace), c.checkDigest()); h.violation == nil {
		h.judge(c, failure)
	}
}

// plan plans, and once more if the shim asks whose a value is and the user can say.
func (h *history) plan(c *change, config *node, askedToReplace bool) answer {
	plan := h.core.plan(h.core.config(config), askedToReplace)
	if h.told {
		h.tell("  prior       %v", h.core.tree(h.core.state))
	}
	if plan.failure != nil && stop(plan.failure.summary) == whoseValue && h.answerOwners(c) {
		plan = h.core.plan(h.core.config(config), askedToReplace)
	}
	planned := h.core.tree(plan.State)
	c.shown, c.replaces = flatten(h.root, planned), plan.replaces
	if plan.failure != nil {
		c.shown = c.prior
	} else {
		c.opensDigest = planned.get(digestName).hasUnknown()
		h.tell("  planned     %v", planned)
	}
	return plan
}

// carryOut applies a plan.
func (h *history) carryOut(name string, plan answer, again bool) *failure {
	config := h.core.config(h.config)
	switch {
	case !plan.replaces:
		return h.core.apply(plan, config, again)
	case h.dice.may(name+" create_before_destroy", 40):
		h.tell("  replace: create, then delete")
		return h.core.createThenDelete(plan, config)
	default:
		h.tell("  replace: delete, then create")
		return h.core.deleteThenCreate(plan, config)
	}
}

// observe notes in a change what an apply does to the server.
func (h *history) observe(c *change, apply func()) {
	h.server.beginApply()
	if h.server.fault != "" {
		h.tell("  %s", h.server.fault)
	}
	c.before, c.terraforms = h.onServer(), h.server.terraformsAlone()
	c.unassisted = flatten(h.root, h.server.unassisted(h.config, c.creates))
	owned, writes, deletes := h.server.terraforms, h.server.writes, h.server.deletes
	apply()
	h.server.catchUp()
	c.wroteTwice = h.server.writes > writes+1
	c.after, c.written = h.onServer(), flatten(h.root, h.server.written)
	c.wrote, c.deleted = h.server.writes > writes, h.server.deletes > deletes
	c.gained = keep(slices.Sorted(maps.Keys(h.server.terraforms)), func(path string) bool { return !owned[path] })
	h.servers = append(h.servers, inAnyOrder(h.root, h.server.object.clone()).String())
}

// inAnyOrder sorts the sets of a tree.
func inAnyOrder(f *field, n *node) *node {
	for _, inner := range f.fields {
		switch inner.kind {
		case set:
			inner.sort(n.get(inner.name).list())
		case object:
			inAnyOrder(inner, n.get(inner.name))
		}
	}
	return n
}

func (h *history) judge(c *change, failure *failure) {
	if c.replaces && (c.wrote || c.deleted) {
		c, h.forgotten = c.ofNewObject(), facts{}
	}
	// A create that fails leaves the object tainted or out of state, and so does an update that returns nothing. That is core's affair.
	h.abandoned = failure != nil && (c.creates || h.core.state.IsNull())
	if h.violation = c.checkAny(); h.violation != nil {
		return
	}
	switch {
	case h.server.fault == denial || h.reluctance == neverServed:
		if failure == nil || c.wrote || c.deleted {
			h.violation = violated(errorHidden, "the provider made no plan")
		}
	case c.wrote && !h.server.served:
		h.violation = violated(errorHidden, "the provider made no plan")
	case c.wrote && (h.server.fault == loss || h.server.fault == overdue):
		h.violation = h.checkNeverFound(failure)
	case failure == nil && c.replaces && !c.deleted:
		h.violation = violated(notDeleted, "the old object outlived its replacement")
	case failure == nil:
		h.violation, h.applied, h.settled = c.checkPassed(), c.config, !c.isDisturbed() && !c.uncoversForeignValues()
	case !c.wrote && failure.isStop():
		h.judgeStop(c, failure)
	case failure.summary == errWrite.Error():
	case h.server.fault == misplan && failure.verdict == contract.InvalidPlan:
	case (failure.isInconsistentResult() || h.lag == findsNothing && failure.lacksResult()) && c.isDisturbed():
		h.violation, h.applied = c.checkPassed(), c.config
	default:
		h.violation = violated(unexpected, "%v", failure)
	}
}

func (h *history) judgeStop(c *change, failure *failure) {
	cause := stop(failure.summary)
	switch {
	case !c.hasCause(cause):
		h.violation = violated(stoppedForNone, "%s", cause)
	case c.deleted && !c.unknownInput:
		h.violation = violated(lostObject, "the plan could have said: %s", cause)
	default:
		h.stop = cause
	}
}

func (h *history) checkSettled() {
	h.tell("plan")
	c := h.refresh()
	if c == nil {
		return
	}
	switch plan := h.plan(c, h.config, false); {
	case plan.failure != nil && plan.failure.isStop():
		h.tell("  Error: %v", plan.failure)
		h.judgeStop(c, plan.failure)
	case plan.failure != nil:
		h.violation = violated(unexpected, "%v", plan.failure)
	case !h.core.isNoOp(plan):
		h.violation = violated(unsettled, "%v differ", h.core.differing(plan))
	}
}

// destroy is `terraform destroy`, which no rule may stand in the way of.
func (h *history) destroy() {
	h.editServer(controller, "last controller", 50)
	h.tell("destroy")
	if h.refresh() == nil {
		return
	}
	writes := h.server.writes
	switch failure := h.core.destroy(); {
	case h.core.leak != nil:
		h.violation = h.core.leak
	case failure != nil:
		h.violation = violated(unexpected, "%v", failure)
	case h.server.object != nil || h.server.writes > writes:
		h.violation = violated(notDeleted, "the server holds %v", h.server.object)
	}
}
