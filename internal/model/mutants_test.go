package model

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/wire"
)

func hasIgnoredLabels(s *setting) bool {
	return hasAtTop("labels")(s) && s.root.field("labels").ignored
}

func hasSharedLabels(s *setting) bool {
	return hasIgnoredLabels(s) && s.root.field("labels").owner == shared
}

func lags(s *setting) bool { return s.lag != "" }

func wrongWrites() []mutant {
	return []mutant{
		{name: "an update wipes foreign labels", caught: foreignLost, suits: hasIgnoredLabels, aroundProvider: miswrites(func(h *history, _, after *node) {
			after.set("labels", h.config.get("labels").clone())
		})},
		{name: "an update invents a label", caught: misplaced, suits: hasAtTop("labels"), aroundProvider: miswrites(func(_ *history, _, after *node) {
			after.put("labels", after.get("labels").put("invented", text("value")))
		})},
		{name: "an update drops a value that the plan keeps", caught: unshown, suits: hasAtTop("style"), aroundProvider: miswrites(func(_ *history, _, after *node) {
			after.set("style", nil)
		})},
		{name: "an update turns a list round", caught: unshownOrder, suits: hasAtTop("containers"), aroundProvider: miswrites(func(_ *history, _, after *node) {
			slices.Reverse(after.get("containers").list())
		})},
		{name: "an update sends the old value", caught: notWritten, aroundProvider: miswrites(func(_ *history, before, after *node) {
			after.set("note", before.get("note"))
		})},
		{name: "a matching key that the plan removes is resent", caught: notRemoved, suits: hasSharedLabels, aroundProvider: miswrites(func(_ *history, before, after *node) {
			for _, name := range keep(before.get("labels").names(), isMesh) {
				if after.get("labels").get(name) == nil {
					after.put("labels", after.get("labels").put(name, before.get("labels").get(name)))
				}
			}
		})},
		{name: "a secret that the user removes is written back", caught: notRemoved, suits: hasAtTop("secret"), aroundProvider: miswrites(func(_ *history, before, after *node) {
			if after.get("secret") == nil {
				after.set("secret", before.get("secret"))
			}
		})},
		{
			name: "what Terraform alone owns and the plan keeps is left out", caught: foreignLost,
			suits: func(s *setting) bool { return hasSharedLabels(s) && s.server == applying },
			aroundShim: func(h *history, request wire.Request, next passOn) wire.Reply {
				reply := next(request)
				if isUpdate(request, wire.Plan) && !reply.Failed() && h.config.get("labels") == nil {
					reply.State, reply.Legacy = must(reply.State.With("labels", h.core.state.GetAttr("labels"))), true
				}
				if isUpdate(request, wire.Apply) && !reply.Failed() && h.config.get("labels") == nil {
					h.server.apply(stored(h.root, h.config))
				}
				return reply
			},
		},
		{name: "a delete is not sent", caught: notDeleted, aroundProvider: func(_ *history, request wire.Request, next passOn) wire.Reply {
			if isDelete(request) {
				return wire.Reply{State: request.Planned}
			}
			return next(request)
		}},
		{name: "one order of the rules writes twice", caught: orderOfRules, suits: hasAtTop("revision"), aroundProvider: func(h *history, request wire.Request, next passOn) wire.Reply {
			if h.reversed && isUpdate(request, wire.Apply) {
				next(request)
			}
			return next(request)
		}},
		{name: "the user's spelling is sent to a server that tracks owners", caught: contested, suits: func(s *setting) bool { return s.provider == builtInManifest && hasAtTop("style")(s) },
			aroundProvider: miswrites(func(h *history, _, _ *node) { h.server.written = h.config.clone() })},
		{name: "a write that returns nothing is repeated", caught: writtenTwice, suits: lags, aroundProvider: func(_ *history, request wire.Request, next passOn) wire.Reply {
			reply := next(request)
			if isUpdate(request, wire.Apply) && reply.State.IsNull() {
				return next(request)
			}
			return reply
		}},
		{name: "a Read that finds nothing gives back its request", caught: errorHidden, suits: lags, aroundProvider: func(h *history, request wire.Request, next passOn) wire.Reply {
			reply := next(request)
			if request.RPC == wire.Read && reply.State.IsNull() && h.server.writes > 0 {
				reply.State = request.Prior
			}
			return reply
		}},
		{name: "the provider's error in a plan is dropped", caught: errorHidden, suits: func(s *setting) bool { return s.provider == frameworkProvider },
			aroundProvider: func(_ *history, request wire.Request, next passOn) wire.Reply {
				reply := next(request)
				if request.RPC == wire.Plan {
					reply.Diagnostics = nil
				}
				return reply
			},
		},
	}
}

func wrongReplies() []mutant {
	return []mutant{
		{name: "an edit of a spelling plans nothing", caught: notRespelled, suits: hasAtTop("style"), aroundShim: plansNothing(func(*fact) bool { return false })},
		{name: "an edit of a comment plans nothing", caught: notRespelled, suits: func(s *setting) bool {
			return has(func(f *field) bool { return f.format == "yaml" })(s) && !hasAtTop("style")(s)
		},
			aroundShim: plansNothing(func(*fact) bool { return false })},
		{name: "a matching key that the user removes looks foreign", caught: notRemoved, suits: hasSharedLabels, aroundShim: plansNothing(func(f *fact) bool {
			return f.matched && f.holder != ""
		})},
		{name: "ignore lapses when what its when reads has drifted", caught: foreignLost, suits: func(s *setting) bool { return s.conditional && !s.isManifest() },
			aroundShim: func(h *history, request wire.Request, next passOn) wire.Reply {
				if request.RPC != wire.Read && !request.Prior.IsNull() && h.inState().value("mode") != modeOn {
					h.useRules(keep(h.verbs, func(verb string) bool { return !strings.HasPrefix(verb, "ignore") }))
					defer h.useRules(h.verbs)
				}
				return next(request)
			},
		},
		{name: "an update is planned as a replacement", caught: lostObject, suits: func(s *setting) bool { return !s.isManifest() },
			aroundShim: func(_ *history, request wire.Request, next passOn) wire.Reply {
				reply := next(request)
				reply.RequiresReplace = append(reply.RequiresReplace, cty.GetAttrPath("note"))
				return reply
			},
		},
		{name: "a refresh changes nothing", caught: stateLags, suits: has(func(f *field) bool { return f.evenIfConfigured }),
			aroundShim: func(_ *history, request wire.Request, next passOn) wire.Reply {
				if request.RPC == wire.Read {
					return wire.Reply{State: request.Prior, Private: request.Private}
				}
				return next(request)
			},
		},
		{name: "a refusal keeps the planned private data", caught: privateLeaked, suits: hasAtTop("password"), aroundShim: func(_ *history, request wire.Request, next passOn) wire.Reply {
			if isUpdate(request, wire.Apply) {
				return wire.Reply{State: request.Prior, Private: request.Private, Diagnostics: []wire.Diagnostic{{Severity: wire.Error, Summary: string(notApplied)}}}
			}
			return next(request)
		}},
		{name: "the delete half of a replacement passes its envelope on", caught: privateLeaked, suits: func(s *setting) bool { return s.sendsAllLabels && hasAtTop(zoneName)(s) },
			aroundShim: func(h *history, request wire.Request, next passOn) wire.Reply {
				if isDelete(request) {
					return must(h.core.callProvider(context.Background(), request))
				}
				return next(request)
			},
		},
		{name: "every update asks for an owner", caught: stoppedForNone, aroundShim: refusesUpdates(whoseValue)},
		{name: "every update asks for a key", caught: stoppedForNone, aroundShim: refusesUpdates(whichItem)},
		{name: "the shim panics", caught: panicked, aroundShim: func(*history, wire.Request, passOn) wire.Reply { panic("a mutant") }},
	}
}

func wrongRules() []mutant {
	swapping := func(text, by string) func(string) string {
		return func(block string) string { return strings.Replace(block, text, by, 1) }
	}
	dropping := func(verb string) func(string) string {
		return func(block string) string {
			if strings.HasPrefix(block, verb) {
				return ""
			}
			return block
		}
	}
	return []mutant{
		{name: "foreign values are resent to a server that tracks owners", caught: coOwned, block: swapping("resend = false", "resend = true"),
			suits: func(s *setting) bool { return s.server == applying && hasIgnoredLabels(s) }},
		{name: "owner = others is taken for shared", caught: overstepped, block: swapping(`"others"`, `"shared"`), suits: has(func(f *field) bool { return f.owner == others })},
		{name: "inputs does nothing", caught: overplanned, block: swapping("inputs = [note]", `on = "change"`), suits: hasAtTop(digestName)},
		{name: "read_again does nothing", caught: unexpected, block: dropping("read_again"), suits: lags},
		{name: "replace does nothing", caught: stoppedForNone, block: dropping("replace"), suits: has(func(f *field) bool { return f.onceKnown })},
		{name: "whole does nothing", caught: unexpected, block: swapping("whole = true", ""), suits: hasAtTop("privileges")},
		{name: "stable does nothing", caught: unsettled, block: dropping("stable"), suits: hasAtTop("checked")},
		{name: "equivalent does nothing", caught: unexpected, block: dropping("equivalent"), suits: hasAtTop("style")},
	}
}

// suitedSeeds returns the first seeds whose setting passes a test, which may be nil.
func suitedSeeds(suits func(*setting) bool, count int) []uint64 {
	var seeds []uint64
	for seed := uint64(0); len(seeds) < count; seed++ {
		if suits == nil || suits(newSetting(&dice{seed: seed})) {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

func TestTheOracleCatchesEachMutant(t *testing.T) {
	if !playsMutants {
		t.Skip("the mutants take minutes under the race detector")
	}
	mutants := slices.Concat(wrongWrites(), wrongReplies(), wrongRules())
	for _, kind := range offences() {
		if !slices.ContainsFunc(mutants, func(m mutant) bool { return m.caught == kind }) {
			t.Errorf("no mutant stands for %q", kind)
		}
	}
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			// The same history must pass without the mutant, or the violation would prove nothing.
			catches := func(seed uint64) bool {
				v := judged(script{seed: seed, mutant: m}).violation
				return v != nil && v.kind == m.caught && judged(script{seed: seed}).violation == nil
			}
			if !slices.ContainsFunc(suitedSeeds(m.suits, 300), catches) {
				t.Errorf("no history fails with %q", m.caught)
			}
		})
	}
}

func TestAShimThatRefusesEveryKeylessListExceedsTheLimit(t *testing.T) {
	sum := newTally()
	for _, seed := range suitedSeeds(has(func(f *field) bool { return f.keyless }), 20) {
		sum.add(seed, play(script{seed: seed, mutant: mutant{aroundShim: refusesUpdates(whichItem)}}))
	}
	if sum.checkStops(false) == nil {
		t.Errorf("%d of %d histories stop, and that passes", sum.stopped[false], sum.played[false])
	}
}
