package model

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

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
	// auto turns auto on. needsOnlyAuto takes out of the setting all that auto leaves to a rule.
	auto, needsOnlyAuto bool
	// mutant is a fault that the oracle should catch, or zero.
	mutant mutant
	// told keeps the story, and calls adds each call that the provider gets.
	told, calls bool
	// transcribed keeps the transcript, which is readable if the story is told.
	transcribed bool
}

// result is how a history went.
type result struct {
	violation *violation
	// answers counts the plans that asked for an owner and were given one, and refusedPlans those that met other rules.
	applies, answers, refusedPlans int
	// stop is what ended it before a write, and keyed says that all items had a known key.
	stop  stop
	keyed bool
	// servers is the server's object after each apply.
	servers    []string
	byAuto     []string
	taken      []string
	story      []string
	transcript *transcript
}

// ending is the kind of violation or of stop, or "".
func (r result) ending() string {
	if r.violation != nil {
		return string(r.violation.kind)
	}
	return string(r.stop)
}

// history is a resource's life: a create, then rounds of edits that each end in an apply.
type history struct {
	script
	result
	*setting
	dice   *dice
	server *server
	core   *core

	rulebook *rulebook
	// verbs are the blocks of the rules file. ignoring is false until those of ignore are in force.
	verbs    []string
	ignoring bool
	// rulesEdited says that the file differs from verbs, for the length of one apply.
	rulesEdited bool

	config *node
	// applied is the last configuration that was applied, and forgotten what the server held when state was last lost.
	applied, forgotten facts
	last               int
	// settled says that the last apply left nothing to do, and abandoned that a create failed.
	settled, abandoned bool
}

func play(s script) (r result) {
	d := &dice{seed: s.seed, omitted: s.omitted}
	h := &history{script: s, dice: d, setting: newSetting(d)}
	defer func() {
		if cause := recover(); cause != nil {
			h.violation = violated(panicked, "%v\n%s", cause, innermostCalls())
		}
		h.taken = d.taken
		if h.core != nil {
			h.byAuto = h.core.byAuto
		}
		r = h.result
	}()
	h.begin()
	if d.may("state from before the rules", 15) {
		h.createBeforeRules()
	} else {
		h.create()
	}
	for i, percent := range []uint64{100, 100, 25} {
		if name := "round " + strconv.Itoa(i); !h.isOver() && d.may(name, percent) {
			h.round(name)
		}
	}
	if h.settled && !h.isOver() && d.may("last plan", 50) {
		h.checkSettled()
	}
	if !h.isOver() && d.may("destroy", 10) {
		h.destroy()
	}
	return r
}

// innermostCalls says where a panic came from, when a deferred function calls it.
func innermostCalls() string {
	var lines []string
	for depth := 3; depth < 9; depth++ {
		if _, file, line, ok := runtime.Caller(depth); ok {
			lines = append(lines, fmt.Sprintf("  %s:%d", file, line))
		}
	}
	return strings.Join(lines, "\n")
}

func (h *history) isOver() bool {
	return h.violation != nil || h.stop != "" || h.abandoned || h.server.object == nil
}

func (h *history) tell(format string, arguments ...any) {
	if h.told {
		h.story = append(h.story, fmt.Sprintf(format, arguments...))
	}
}

func (h *history) begin() {
	if h.flawless {
		h.needNoRule()
	}
	if h.needsOnlyAuto {
		h.needOnlyAuto()
	}
	h.rulebook = newRulebook(h.setting, h.dice)
	h.verbs = slices.Clone(h.rulebook.verbs)
	if h.reversed {
		slices.Reverse(h.verbs)
	}
	h.tell("%v", h.setting)
	for _, verb := range h.verbs {
		h.tell("  %s", oneLine(h.arguments(verb)+verb))
	}
	h.server = newServer(h.setting)
	h.core = newCore(h.server)
	h.core.auto = h.auto
	h.core.serve, h.core.provider = h.mutant.aroundShim.around(h, h.core.serve), h.mutant.aroundProvider.around(h, h.core.provider)
	if h.transcribed {
		h.transcript = &transcript{readable: h.told, texts: map[string]string{}}
		h.core.transcript = h.transcript
	}
	h.useRules(h.verbs)
	h.ignoring = true
	if h.calls {
		h.core.watch = h.tellCall
	}
	h.keyed = !h.root.contains(func(f *field) bool { return f.keyless })
	h.config = h.editor(user, "first").first(h.root)
	h.tell("the user writes  %v", h.config)
}

func oneLine(block string) string { return strings.ReplaceAll(block, "\n", " ") }

func (h *history) useRules(verbs []string) {
	if h.bare {
		verbs = nil
	}
	h.core.use(h.rulesFile(h.mutant.rules(verbs)))
}

// createBeforeRules leaves a state that holds foreign values and the server's spellings.
func (h *history) createBeforeRules() {
	without := func(verbs []string, name string) []string {
		return keep(verbs, func(verb string) bool { return !strings.HasPrefix(verb, name) })
	}
	h.tell("there is no ignore yet")
	h.useRules(without(h.verbs, "ignore"))
	h.ignoring = false
	if h.apply("create"); h.isOver() {
		return
	}
	h.editServer(controller, "early controller", 90, 60, 30)
	h.tell("refresh with no ignore and no equivalent, and then write the rules")
	h.useRules(without(without(h.verbs, "ignore"), "equivalent"))
	h.refresh()
	h.useRules(h.verbs)
	h.ignoring, h.settled = true, false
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
	h.loseState(name)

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

// loseState now and then takes the object out of state, to be imported or created again.
func (h *history) loseState(name string) {
	// A manifest's provider would import a mask as the value, and send it back, with no shim too.
	importsMask := h.isManifest() && h.root.contains(func(f *field) bool { return f.mask != "" })
	switch {
	case h.hasID && h.dice.may(name+" create again", 35):
		h.tell("state is lost, and the object is still there")
		h.core.instance = instance{state: h.core.null()}
	case !importsMask && h.dice.may(name+" import", h.importPercent()):
		h.tell("state is lost, and the object is imported")
		h.core.reimport()
	default:
		return
	}
	h.applied, h.forgotten = facts{}, h.onServer()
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
