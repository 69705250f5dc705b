package model

import (
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/wire"
)

// script says which history to play, and how.
type script struct {
	seed    uint64
	omitted []string
	// reversed turns the rules round, and bare leaves them out.
	reversed, bare bool
	// flawless takes out of the setting all that would need a rule.
	flawless bool
	// told keeps the story, and calls adds each call that the provider gets.
	told, calls bool
}

// result is how a history went.
type result struct {
	violation *violation
	applies   int
	// stop is the summary of the error with which it stopped before a write, and keyed says that all items had a known key.
	stop  string
	keyed bool
	// servers is the server's object after each apply.
	servers []string
	taken   []string
	story   []string
}

// ending is the kind of violation or of stop, or "".
func (r result) ending() string {
	if r.violation != nil {
		return r.violation.kind
	}
	return r.stop
}

// history is a resource's life: a create, then rounds of edits that each end in an apply.
type history struct {
	script
	result
	*setting
	dice   *dice
	server *server
	core   *core

	config  *node
	applied facts
	last    int
	// settled says that the last apply left nothing to do.
	settled  bool
	imported bool
}

func play(s script) (r result) {
	d := &dice{seed: s.seed, omitted: s.omitted}
	h := &history{script: s, dice: d, setting: newSetting(d)}
	defer func() {
		if cause := recover(); cause != nil {
			h.violation = violated(panicked, "%v\n%s", cause, debug.Stack())
		}
		h.taken = d.taken
		r = h.result
	}()
	h.begin()
	h.apply("create")
	for i, percent := range []uint64{100, 100, 25} {
		if name := "round " + strconv.Itoa(i); !h.isOver() && d.may(name, percent) {
			h.round(name)
		}
	}
	if h.settled && !h.isOver() && d.may("last plan", 50) {
		h.checkSettled()
	}
	return r
}

func (h *history) isOver() bool { return h.violation != nil || h.stop != "" || h.server.object == nil }

func (h *history) tell(format string, arguments ...any) {
	if h.told {
		h.story = append(h.story, fmt.Sprintf(format, arguments...))
	}
}

func (h *history) begin() {
	if h.flawless {
		h.needNoRule()
	}
	verbs := h.verbs(h.dice)
	if h.reversed {
		slices.Reverse(verbs)
	}
	if h.bare {
		verbs = nil
	}
	h.tell("%v", h.setting)
	for _, verb := range verbs {
		h.tell("  %s", strings.ReplaceAll(h.when(verb)+verb, "\n", " "))
	}
	h.server = newServer(h.setting)
	h.core = newCore(h.server, h.rulesFile(verbs))
	if h.calls {
		h.core.watch = h.tellCall
	}
	h.keyed = !h.root.contains(func(f *field) bool { return f.keyless })
	h.config = h.editor(user, "first").first(h.root)
	h.tell("the user writes  %v", h.config)
}

func (h *history) tellCall(request wire.Request, reply wire.Reply) {
	tree := func(o wire.Object) *node { return h.core.tree(h.core.decoder.object(o)) }
	h.tell("      upstream %s\n        prior   %v\n        planned %v\n        reply   %v", request.RPC, tree(request.Prior), tree(request.Planned), tree(reply.State))
}

func (h *history) editor(who actor, name string) editor {
	return editor{h.setting, h.dice, who, name, &h.last}
}

func (h *history) round(name string) {
	h.editServer(controller, name+" controller", 75, 55, 30)
	h.editServer(stranger, name+" stranger", 15)
	for i, percent := range []uint64{90, 50, 25} {
		if edit := name + " user " + strconv.Itoa(i); h.dice.may(edit, percent) {
			h.editor(user, edit).edit(h.config)
		}
	}
	h.tell("the user writes  %v", h.config)
	// A manifest's provider would import a mask as the value, and send it back, with no shim too.
	importsMask := h.isManifest() && h.root.contains(func(f *field) bool { return f.mask != "" })
	if !importsMask && h.dice.may(name+" import", h.importPercent()) {
		h.tell("state is lost, and the object is imported")
		h.core.reimport()
		h.applied, h.imported = facts{}, true
	}

	switch {
	case h.dice.may(name+" refusal", 10):
		h.server.fault = refusal
	case h.dice.may(name+" timeout", 4):
		h.server.fault = timeout
	case h.provider == frameworkProvider && h.dice.may(name+" misplan", 8):
		h.server.fault = misplan
	case h.provider == frameworkProvider && h.dice.may(name+" denial", 5):
		h.server.fault = denial
	}
	h.apply(name)
	// After a refusal the user may as well go on editing. A write that may have landed has to be finished first.
	fault := h.server.fault
	h.server.fault = ""
	if !h.isOver() && (fault == timeout || fault != "" && h.dice.may(name+" retry", 70)) {
		h.apply(name + " retry")
	}
}

// importPercent is higher for a manifest, as an import is how foreign values come to be in its state.
func (h *history) importPercent() uint64 {
	if h.isManifest() {
		return 12
	}
	return 4
}

func (h *history) editServer(who actor, name string, percents ...uint64) {
	for i, percent := range percents {
		if edit := name + " " + strconv.Itoa(i); h.server.object != nil && h.dice.may(edit, percent) {
			before := h.onServer()
			h.editor(who, edit).edit(h.server.object)
			h.server.noteController(before, h.onServer())
			h.tell("%s makes  %v", map[actor]string{controller: "the controller", stranger: "a stranger"}[who], h.server.object)
		}
	}
}

func (h *history) onServer() facts { return flatten(h.root, h.server.object) }

func (h *history) inState() facts { return flatten(h.root, h.core.tree(h.core.state)) }

// apply is one `terraform apply`, with others at work between its plan and its write.
func (h *history) apply(name string) {
	h.applies++
	h.settled = false
	c := &change{config: flatten(h.root, h.config), applied: h.applied, remembered: h.inState(), refreshed: h.onServer(), imported: h.imported}
	h.tell("apply")
	if failure := h.core.refresh(); failure != nil {
		h.violation = violated(unexpected, "%v", failure)
		return
	}
	c.prior = h.inState()

	first, keyUnknown := h.config, false
	if h.dice.may(name+" unknown", 20) || h.reluctance.needsKnown() && h.dice.may(name+" unknown too", 50) {
		first, keyUnknown = h.editor(user, name+" unknown").obscure(h.config)
		h.tell("  configured  %v", first)
	}
	h.keyed = h.keyed && !keyUnknown
	plan := h.core.plan(h.core.config(first))
	c.shown = flatten(h.root, h.core.tree(plan.State))
	if h.told {
		h.tell("  prior       %v\n  planned     %v", h.core.tree(h.core.state), h.core.tree(plan.State))
	}

	refreshed := h.server.object.clone()
	h.editServer(controller, name+" late controller", 20, 10)
	h.editServer(stranger, name+" late stranger", 4)
	h.server.beginApply()
	c.before = h.onServer()
	owned, writes, failure := h.server.terraforms, h.server.writes, plan.failure
	if h.server.fault != "" {
		h.tell("  %s", h.server.fault)
	}
	if failure == nil {
		// Where nothing has changed since the plan, the re-plan is the same call, and time is saved by seldom making it.
		again := first != h.config || !h.server.object.equal(refreshed) || h.reluctance != "" || h.dice.below(name+" again", 8) == 0
		failure = h.core.apply(plan, h.core.config(h.config), again)
	}
	c.after = h.onServer()
	c.abandoned = maps.Clone(owned)
	if h.isManifest() && !h.imported {
		// State shows what the user had set. What else Terraform owns, the provider wrote while the rule was off.
		maps.DeleteFunc(c.abandoned, func(path string, _ bool) bool { return !h.conditional || c.applied.has(path) })
	}
	c.gained = keep(slices.Sorted(maps.Keys(h.server.terraforms)), func(path string) bool { return !owned[path] })
	c.ruled = !h.conditional || !slices.ContainsFunc([]facts{c.remembered, c.prior, c.config, c.before}, func(all facts) bool { return all.value("mode") != modeOn })
	h.servers = append(h.servers, inAnyOrder(h.root, h.server.object.clone()).String())
	if failure != nil {
		h.tell("  Error: %v", failure)
	}
	h.tell("  server      %v", h.server.object)
	if h.server.fault == denial && plan.failure == nil {
		h.violation = violated(errorHidden, "the plan passed")
		return
	}
	h.judge(c, failure, h.server.writes > writes, keyUnknown)
}

// inAnyOrder sorts the sets of a tree.
func inAnyOrder(f *field, n *node) *node {
	for _, inner := range f.fields {
		switch inner.kind {
		case set:
			slices.SortFunc(n.get(inner.name).list(), func(a, b *node) int { return strings.Compare(inner.identity(a), inner.identity(b)) })
		case object:
			inAnyOrder(inner, n.get(inner.name))
		}
	}
	return n
}

func (h *history) judge(c *change, failure *failure, wrote, keyUnknown bool) {
	h.violation = c.checkWrites()
	if h.violation == nil {
		h.violation = c.checkState()
	}
	hasNoKey := keyUnknown || h.root.contains(func(f *field) bool { return f.keyless })
	switch {
	case h.violation != nil:
	case h.server.fault == denial || h.reluctance == neverServed:
		if failure == nil || wrote {
			h.violation = violated(errorHidden, "the provider made no plan")
		}
	case wrote && !h.server.served:
		h.violation = violated(errorHidden, "the provider made no plan")
	case failure == nil:
		h.violation, h.applied, h.settled = c.checkConfigured(), c.config, c.ruled && !c.isDisturbed()
	case !wrote && (failure.isStop() || failure.verdict == contract.InconsistentPlan && (hasNoKey || c.isTakeoverContested())):
		h.stop = failure.summary
	case failure.summary == errWrite.Error():
	case h.server.fault == misplan && failure.verdict == contract.InvalidPlan:
	case failure.verdict == contract.InconsistentResult && (c.isDisturbed() || !c.ruled):
		h.violation, h.applied = c.checkConfigured(), c.config
	default:
		h.violation = violated(unexpected, "%v", failure)
	}
}

func (h *history) checkSettled() {
	h.tell("plan")
	failure := h.core.refresh()
	plan := h.core.plan(h.core.config(h.config))
	switch {
	case failure != nil:
		h.violation = violated(unexpected, "%v", failure)
	case plan.failure != nil && plan.failure.isStop():
		h.stop = plan.failure.summary
	case plan.failure != nil:
		h.violation = violated(unexpected, "%v", plan.failure)
	case !h.core.isNoOp(plan):
		h.violation = violated(unsettled, "\n  prior       %v\n  planned     %v", h.core.tree(h.core.state), h.core.tree(plan.State))
	}
}
