package model

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/auto"
	"github.com/tfshim/tfshim/internal/rehearsal"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

const revisionName = "revision"

// served is the shim, with auto if the history has it.
func (c *core) served(ctx context.Context, request wire.Request) (repair.Outcome, error) {
	if !c.auto {
		return c.shim.Serve(ctx, request)
	}
	rehearsing := rehearsal.Resource{
		Schema:  c.fields,
		Upgrade: func(state cty.Value) (cty.Value, bool) { return state, true },
		Plan: func(replan wire.Request) (wire.Reply, bool) {
			outcome, err := c.served(ctx, replan)
			return outcome.Reply, err == nil
		},
	}
	outcome, err := auto.Resource{Resource: c.shim, Misfits: func(request wire.Request, reply wire.Reply) (replans []cty.Value) {
		for misfit := range rehearsing.Misfits(request, reply) {
			replans = append(replans, misfit.Planned)
		}
		return replans
	}}.Serve(ctx, request)
	for _, made := range outcome.Repairs {
		if rules.IsAuto(made.Verb.Origin) {
			c.byAuto = append(c.byAuto, strings.TrimSpace(string(request.RPC)+" "+string(made.Verb.Name)+" "+string(made.Verb.Spelling)))
		}
	}
	return outcome, err
}

// needOnlyAuto takes out of the setting all that would need a claim.
func (s *setting) needOnlyAuto() {
	mendable := slices.DeleteFunc(slices.Clone(s.root.fields), func(f *field) bool { return f.quirk != stale && f.quirk != forgotten })
	s.needNoRule()
	s.root.fields = append(s.root.fields, mendable...)
}

// withBugsForAuto gives the provider more bugs, which no rule of the history names.
func withBugsForAuto(h *history, request wire.Request, next passOn) wire.Reply {
	reply := next(request)
	if reply.Failed() || reply.State.IsNull() {
		return reply
	}
	isFramework := h.provider == frameworkProvider
	noteIn := func(o wire.Object) *node { return h.core.tree(h.core.decoder.object(o)).get("note") }
	isKnownUpdate := isUpdate(request, wire.Plan) && !request.Config.HasUnknown()
	if isKnownUpdate && h.dice.may("revision is unknown for a new note, once all is known", 50) && !noteIn(reply.State).equal(noteIn(request.Prior)) {
		reply = withUnknownRevision(h, request, reply)
	}
	if request.RPC == wire.Plan && isFramework && request.Config.IsUnknown("note") && h.dice.may("an unknown input is guessed", 50) {
		reply.State = must(reply.State.With("note", cty.StringVal("guess")))
	}
	// read_again judges each Read by the rules alone, so beside it a blank needs a rule of its own.
	if request.RPC != wire.Plan && isFramework && h.lag == "" && h.dice.may("null comes back blank", 50) {
		reply.State = withBlanks(h, request, reply.State)
	}
	return reply
}

// withUnknownRevision plans the stale attribute as a provider without that bug would.
func withUnknownRevision(h *history, request wire.Request, plan wire.Reply) wire.Reply {
	planned := h.core.decoder.object(plan.State)
	if value.Same(planned, h.core.decoder.object(request.Prior)) {
		return plan
	}
	plan.State = must(wire.NewObject(h.core.fields, must(cty.Transform(planned, func(path cty.Path, v cty.Value) (cty.Value, error) {
		if len(path) > 0 && path[len(path)-1] == (cty.GetAttrStep{Name: revisionName}) {
			return cty.UnknownVal(cty.String), nil
		}
		return v, nil
	}))))
	return plan
}

// withBlanks returns an empty collection for null, and 0 for a number that was null before too. An import gets neither:
// nothing then says how the user spells them.
func withBlanks(h *history, request wire.Request, state wire.Object) wire.Object {
	if request.RPC == wire.Read && request.Prior.Lacks("note") {
		return state
	}
	for _, f := range h.root.fields {
		switch ty := h.core.fields[f.name].Type; {
		case !state.Lacks(f.name) || f.ignored:
		case f.kind == dictionary:
			state = must(state.With(f.name, cty.MapValEmpty(ty.ElementType())))
		case f.kind == list:
			state = must(state.With(f.name, cty.ListValEmpty(ty.ElementType())))
		case f.number && f.spelling == "" && request.Prior.Lacks(f.name) && request.Planned.Lacks(f.name):
			state = must(state.With(f.name, cty.Zero))
		}
	}
	return state
}

func mustPassWithAuto(t *testing.T, s script, count uint64, mechanisms ...string) {
	s.auto, s.mutant = true, mutant{aroundProvider: withBugsForAuto}
	if *replay >= 0 {
		s.seed = uint64(*replay)
		told, violation := story(s)
		if t.Log(told); violation != nil {
			t.Fail()
		}
		return
	}
	sum := mustPass(t, s, count)
	t.Logf("%d histories, %d applies, and auto's repairs: %v", count, sum.applies, sum.byAuto)
	for _, keyed := range []bool{true, false} {
		if err := sum.checkStops(keyed); err != nil {
			t.Error(err)
		}
	}
	for _, mechanism := range mechanisms {
		if count >= 200 && *oneProvider == "" && sum.byAuto[mechanism] == 0 {
			t.Errorf("no history has %q", mechanism)
		}
	}
}

func TestAutoWithNoRules(t *testing.T) {
	mustPassWithAuto(t, script{seed: *firstSeed, bare: true, needsOnlyAuto: true}, *histories/2,
		"PlanResourceChange computed", "ApplyResourceChange accept", "ApplyResourceChange read_back", "ApplyResourceChange equivalent omitted",
		"ReadResource equivalent omitted", "ApplyResourceChange equivalent zero", "ReadResource equivalent zero")
}

func TestAutoBesideRules(t *testing.T) {
	mustPassWithAuto(t, script{seed: *firstSeed}, *histories/2, "PlanResourceChange computed", "ApplyResourceChange accept")
}

// With a provider that has no bug, core objects only to a round's wrong plan, or to a stranger's edit between the plan and the write.
func TestAutoDoesNothingWhereNothingIsWrong(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*histories/10; seed++ {
		s := script{seed: seed, bare: true, flawless: true, auto: true}
		r := play(s)
		if r.violation != nil {
			t.Errorf("seed %d: %v", seed, r.violation)
		}
		if s.auto, s.told = false, true; len(r.byAuto) > 0 && !strings.Contains(strings.Join(play(s).story, "\n"), "Error: Provider produced") {
			t.Errorf("seed %d: auto made %v where core finds no fault", seed, r.byAuto)
		}
	}
}

// losesPartOfEachUpdate leaves one field as it was, and reports what the server then holds.
func losesPartOfEachUpdate(h *history, request wire.Request, next passOn) wire.Reply {
	before := h.server.object.clone()
	reply := next(request)
	if !isUpdate(request, wire.Apply) || reply.Failed() {
		return reply
	}
	holder, was, f := h.server.object, before, h.root
	for {
		f = pick(h.dice, "lost field in "+f.name, slices.DeleteFunc(slices.Clone(f.fields), func(inner *field) bool { return inner.quirk != 0 })...)
		if f.kind != object || holder.get(f.name) == nil {
			break
		}
		holder, was = holder.get(f.name), was.get(f.name)
	}
	holder.set(f.name, was.get(f.name))
	reply.State = next(request.Reading(reply.State, reply.Private)).State
	return reply
}

// Each result has a stale revision for auto to accept, and may have a lost write or an undone removal beside it.
// The history must end just as it does with no auto and a provider that plans the revision rightly.
func TestAutoHidesNoLostWrite(t *testing.T) {
	rightly := func(h *history, request wire.Request, next passOn) wire.Reply {
		reply := losesPartOfEachUpdate(h, request, next)
		if isUpdate(request, wire.Plan) && !reply.Failed() {
			return withUnknownRevision(h, request, reply)
		}
		return reply
	}
	accepted, stood := 0, 0
	for seed := *firstSeed; seed < *firstSeed+*histories; seed++ {
		// Core does not check SDKv2's results.
		if s := newSetting(&dice{seed: seed}); s.provider == sdkProvider || !hasAtTop(revisionName)(s) || hasAtTop("address")(s) {
			continue
		}
		withAuto := script{seed: seed, bare: true, needsOnlyAuto: true, auto: true, mutant: mutant{aroundProvider: losesPartOfEachUpdate}}
		got, want := play(withAuto), play(script{seed: seed, bare: true, needsOnlyAuto: true, mutant: mutant{aroundProvider: rightly}})
		if got.ending() != want.ending() || !slices.Equal(got.servers, want.servers) {
			withAuto.told = true
			t.Fatalf("seed %d ends with %v, and with %v where nothing needs auto:\n%q", seed, got.violation, want.violation, play(withAuto).story)
		}
		if accepted += len(got.byAuto); got.violation != nil && got.violation.kind == unexpected {
			stood++
		}
	}
	if t.Logf("%d results were accepted, and %d errors stood", accepted, stood); *histories >= 400 && min(accepted, stood) == 0 {
		t.Error("the histories do not have both")
	}
}
