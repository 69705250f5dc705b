package shim

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

const (
	onCreate       = "resource \"shop_thing\" {\n postpone {\n message = \"Not yet*\"\n on = \"create\"\n}\n}"
	onUnknownInput = "resource \"shop_thing\" {\n postpone { message = \"Not yet*\" }\n}"
	onProvider     = `postpone { message = "Not yet*" }`
)

// staged is a process of the stage's provider after the first.
type staged struct {
	connection *grpc.ClientConn
	closed     chan struct{}
}

func (p staged) Connect() (grpc.ClientConnInterface, int, error) { return p.connection, 0, nil }
func (p staged) Close()                                          { close(p.closed) }

// restarting allows each resource two restarts, and returns the processes that they started.
func (s *stage) restarting() *[]staged {
	var started []staged
	s.Restarts.Pauses, s.Restarts.Patience = []time.Duration{0, 0}, time.Hour
	s.Restarts.Start = func() Process {
		started = append(started, staged{s.startProvider(len(started) + 1), make(chan struct{})})
		return started[len(started)-1]
	}
	return &started
}

func (s *stage) failure(rpc wire.RPC, summary string) []byte {
	return s.answer(rpc, `{"diagnostics": [{"severity": "ERROR", "summary": %q, "detail": "in the provider's words"}]}`, summary)
}

// from is a provider that can plan and apply a thing named "a" from one process on.
func (s *stage) from(process int) func(received) []byte {
	return func(got received) []byte {
		switch {
		case got.rpc == wire.Plan && got.process < process:
			return s.failure(got.rpc, "Not yet")
		case got.rpc == wire.Plan:
			return s.answer(got.rpc, `{"planned_state": %s, "planned_private": "e30=", "planned_identity": {"identity_data": %s}}`,
				dynamic(made(cty.StringVal("1"), "a")), dynamic(cty.StringVal("identity")))
		case got.rpc == wire.Apply:
			return s.answer(got.rpc, `{"new_state": %s}`, dynamic(made(cty.StringVal("1"), "a")))
		default:
			return nil
		}
	}
}

func (s *stage) plan(prior, config cty.Value) []byte {
	return s.call(wire.Plan, s.changing(wire.Plan, prior, config, config, nil))
}

// create plans a thing named "a", and returns the request that applies that plan.
func (s *stage) create() []byte {
	config := named(cty.StringVal("a"))
	plan := ok(s.protocol.DecodeReply(wire.Plan, s.plan(nothing(), config), thingFields()))
	if plan.Failed() || plan.Deferred {
		s.t.Fatalf("the plan is %+v", plan)
	}
	return s.changing(wire.Apply, nothing(), config, ok(plan.State.Value()), plan.Private)
}

func (s *stage) configure(host cty.Value) (request, reply []byte) {
	request = s.question(wire.Configure, `{"config": %s}`, dynamic(cty.ObjectVal(map[string]cty.Value{"host": host})))
	return request, s.call(wire.Configure, request)
}

func TestManyPostponedResourcesShareOneRestart(t *testing.T) {
	bothProtocols(t, func(t *testing.T, version int) {
		s := newStage(t, version, onCreate)
		started := s.restarting()
		s.reply = s.from(1)
		configuration, _ := s.configure(cty.StringVal("here"))
		apply := s.create()
		var all sync.WaitGroup
		for range 200 {
			all.Go(func() {
				if got := s.protocol.Diagnostics(wire.Apply, s.call(wire.Apply, apply)); len(got) > 0 {
					t.Errorf("an Apply says %+v", got)
				}
			})
		}
		all.Wait()

		if len(*started) != 1 {
			t.Fatalf("there were %d restarts", len(*started))
		}
		fresh := slices.DeleteFunc(slices.Clone(s.calls), func(got received) bool { return got.process == 0 })
		if fresh[0].rpc != wire.GetSchema || fresh[1].rpc != wire.Configure || !bytes.Equal(fresh[1].request, configuration) {
			t.Errorf("the fresh process first got %v", fresh[:2])
		}
		own := append(s.changing(wire.Apply, nothing(), named(cty.StringVal("a")), made(cty.StringVal("1"), "a"), []byte("{}")),
			s.question(wire.Apply, `{"planned_identity": {"identity_data": %s}}`, dynamic(cty.StringVal("identity")))...)
		for _, got := range s.received(wire.Apply) {
			if got.process != 1 {
				t.Fatal("an Apply went to a process that had not planned it")
			}
			s.assertSame(s.method(wire.Apply).Input(), got.request, own)
		}

		// What an ephemeral resource holds is in the first process, and Stop is for both.
		s.call("CloseEphemeralResource", nil)
		s.call(wire.Stop, nil)
		if closes := s.received("CloseEphemeralResource"); closes[0].process != 0 || len(s.received(wire.Stop)) != 2 {
			t.Errorf("upstream got %v and %v", closes, s.received(wire.Stop))
		}
		s.Restarts.Close()
		<-(*started)[0].closed
	})
}

func TestAPostponedPlanIsNeverApplied(t *testing.T) {
	// fresh changes one kind of reply from the processes after the first.
	fresh := func(rpc wire.RPC, reply func(*stage) []byte) func(*stage) func(received) []byte {
		return func(s *stage) func(received) []byte {
			return func(got received) []byte {
				if got.process > 0 && got.rpc == rpc {
					return reply(s)
				}
				return s.from(1)(got)
			}
		}
	}
	for _, test := range []struct {
		name     string
		provider func(*stage) func(received) []byte
		says     string
		restarts int
	}{
		{"upstream never can plan", func(s *stage) func(received) []byte { return s.from(100) }, "Not yet: in the provider's words", 2},
		{"it then fails in another way", fresh(wire.Plan, func(s *stage) []byte { return s.failure(wire.Plan, "Forbidden") }), "Forbidden", 1},
		{"a fresh process refuses the credentials", fresh(wire.Configure, func(s *stage) []byte { return s.failure(wire.Configure, "Expired") }), "Expired", 1},
		{"it defers", fresh(wire.Plan, func(s *stage) []byte { return s.answer(wire.Plan, `{"deferred": {}}`) }), "still cannot plan it", 1},
		{"its plan is not the one shown", fresh(wire.Plan, func(s *stage) []byte {
			return s.answer(wire.Plan, `{"planned_state": %s, "legacy_type_system": true}`, dynamic(made(cty.StringVal("1"), "b")))
		}), "does not fit the one that was shown, at name", 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newStage(t, 5, onCreate)
			started := s.restarting()
			s.reply = test.provider(s)
			s.configure(cty.StringVal("here"))
			reply := s.call(wire.Apply, s.create())
			s.assertSays(wire.Apply, reply, wire.Error, test.says)
			if state := ok(s.protocol.DecodeReply(wire.Apply, reply, thingFields())).State; !state.IsNull() || len(s.received(wire.Apply)) > 0 {
				t.Errorf("upstream got %v, and core %v", s.received(wire.Apply), state)
			}
			if len(*started) != test.restarts {
				t.Errorf("there were %d restarts", len(*started))
			}
			s.Restarts.Close()
			for _, process := range *started {
				<-process.closed
			}
		})
	}
}

func TestACallInFlightEndsOnItsOwnProcess(t *testing.T) {
	s := newStage(t, 6, onCreate)
	started := s.restarting()
	var able atomic.Int64
	reading, finish := make(chan struct{}), make(chan struct{})
	s.reply = func(got received) []byte {
		if got.rpc == wire.ReadData {
			close(reading)
			<-finish
		}
		return s.from(int(able.Load()))(got)
	}
	able.Store(1)
	s.call(wire.Apply, s.create())
	var read sync.WaitGroup
	read.Go(func() { s.call(wire.ReadData, nil) })
	<-reading

	able.Store(2)
	s.call(wire.Apply, s.create())
	select {
	case <-(*started)[0].closed:
		t.Error("a process was ended under a call")
	default:
	}
	close(finish)
	read.Wait()
	<-(*started)[0].closed
}

func TestAFreshProcessWaitsForTheWritesOfTheOld(t *testing.T) {
	for name, patience := range map[string]time.Duration{"to their end": time.Hour, "and fails rather than write beside them": 0} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, 5, onCreate)
			s.restarting()
			s.Restarts.Patience = patience
			var oldIsWriting, overlapped atomic.Bool
			begun, planned, finish := make(chan struct{}), make(chan struct{}), make(chan struct{})
			hasPlanned := sync.OnceFunc(func() { close(planned) })
			s.reply = func(got received) []byte {
				switch {
				case got.rpc == wire.Apply && got.process == 0:
					oldIsWriting.Store(true)
					close(begun)
					<-finish
					oldIsWriting.Store(false)
				case got.rpc == wire.Apply:
					overlapped.Store(oldIsWriting.Load())
				case got.rpc == wire.Plan && got.process == 1:
					hasPlanned()
				}
				return s.from(1)(got)
			}
			postponed := s.create()
			var old, fresh sync.WaitGroup
			old.Go(func() { s.call(wire.Apply, s.question(wire.Apply, `{"type_name": "shop_other"}`)) })
			<-begun
			var reply []byte
			fresh.Go(func() { reply = s.call(wire.Apply, postponed) })
			<-planned
			if patience == 0 {
				fresh.Wait()
			}
			// Other calls do not wait, and give a write that did not wait the time to arrive.
			for range 20 {
				s.call(wire.ReadData, nil)
			}
			close(finish)
			old.Wait()
			fresh.Wait()
			if patience == 0 {
				s.assertSays(wire.Apply, reply, wire.Error, "still making another change")
				// The old write is over, so nothing holds back the next.
				s.Restarts.Patience = time.Hour
				s.call(wire.Apply, postponed)
			}
			if overlapped.Load() || len(s.received(wire.Apply)) != 2 {
				t.Errorf("overlapped is %t, and upstream got %d Applies", overlapped.Load(), len(s.received(wire.Apply)))
			}
		})
	}
}

func TestAfterARestartTheFreshProcessGetsEveryCallOnAResource(t *testing.T) {
	bothProtocols(t, func(t *testing.T, version int) {
		s := newStage(t, version, onCreate)
		s.restarting()
		s.reply = s.from(1)
		s.call(wire.Apply, s.create())
		for rpc, want := range map[wire.RPC][]int{
			wire.Upgrade: {1}, "UpgradeResourceIdentity": {1}, "ImportResourceState": {1}, "MoveResourceState": {1}, "GenerateResourceConfig": {1},
			"ListResource": {1}, "PlanAction": {1}, wire.InvokeAction: {1}, "RenewEphemeralResource": {0}, wire.Configure: {0, 1},
		} {
			before := len(s.calls)
			s.call(rpc, nil)
			var got []int
			for _, call := range s.calls[before:] {
				got = append(got, call.process)
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s went to the processes %v, want %v", rpc, got, want)
			}
		}
	})
}

func TestOurOwnRequestsCarryCoresCapabilities(t *testing.T) {
	bothProtocols(t, func(t *testing.T, version int) {
		s := newStage(t, version, onCreate)
		s.restarting()
		s.reply = s.from(1)
		configuration := s.question(wire.Configure, `{"client_capabilities": {"deferral_allowed": true, "write_only_attributes_allowed": true}}`)
		s.call(wire.Configure, configuration)
		s.call(wire.Apply, s.create())
		// The first is core's own, which has none here.
		for i, got := range s.received(wire.Plan) {
			if able := s.protocol.CapabilitiesIn(wire.Plan, got.request); bytes.Equal(able, s.protocol.CapabilitiesIn(wire.Configure, configuration)) != (i > 0) {
				t.Errorf("Plan %d has the capabilities %x", i, able)
			}
		}
	})
}

func TestTheDeleteOfAPostponedReplacement(t *testing.T) {
	plans := func(name string) func(*stage) []byte {
		return func(s *stage) []byte {
			return s.answer(wire.Plan, `{"planned_state": %s, "planned_private": "e30=", "legacy_type_system": true}`, dynamic(made(cty.StringVal("2"), name)))
		}
	}
	for _, test := range []struct {
		name       string
		validation string
		plan       func(*stage) []byte
		says       string
	}{
		{"goes ahead once upstream plans the new object", "", plans("a"), ""},
		{"stops if upstream never does", "", func(s *stage) []byte { return s.failure(wire.Plan, "Not yet") }, "Not yet"},
		{"stops if that plan is not the one shown", "", plans("b"), "does not fit the one that was shown, at name"},
		{"stops if the new object is invalid", "Too long", plans("a"), "Too long"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newStage(t, 6, onCreate)
			s.restarting()
			s.reply = s.from(1)
			shown := ok(s.protocol.DecodeReply(wire.Plan, s.plan(nothing(), named(cty.StringVal("a"))), thingFields()))
			s.reply = func(got received) []byte {
				switch {
				case got.rpc == wire.Plan:
					return test.plan(s)
				case got.rpc == wire.ValidateResource && test.validation != "":
					return s.failure(got.rpc, test.validation)
				default:
					return nil
				}
			}
			old := made(cty.StringVal("1"), "old")
			reply, deletes := s.call(wire.Apply, s.changing(wire.Apply, old, nothing(), nothing(), shown.Private)), s.received(wire.Apply)
			if (len(deletes) == 1) != (test.says == "") {
				t.Fatalf("upstream got %d deletes, and core %+v", len(deletes), s.protocol.Diagnostics(wire.Apply, reply))
			}
			if test.says == "" {
				s.assertSame(s.method(wire.Apply).Input(), deletes[0].request, s.changing(wire.Apply, old, nothing(), nothing(), []byte("{}")))
				return
			}
			s.assertSays(wire.Apply, reply, wire.Error, test.says)
			s.assertSays(wire.Apply, reply, wire.Error, "did not delete")
		})
	}
}

func TestStopEndsTheWaitForARestart(t *testing.T) {
	s := newStage(t, 5, onCreate)
	started := s.restarting()
	s.Restarts.Pauses, s.reply = []time.Duration{time.Hour}, s.from(1)
	apply := s.create()
	var applying sync.WaitGroup
	applying.Go(func() { s.assertSays(wire.Apply, s.call(wire.Apply, apply), wire.Error, "being stopped") })
	s.call(wire.Stop, nil)
	applying.Wait()
	if len(*started) > 0 {
		t.Error("a process was started after Stop")
	}
}

func TestWhenAPlanIsPostponed(t *testing.T) {
	known, unknown, existing := cty.StringVal("a"), cty.UnknownVal(cty.String), made(cty.StringVal("1"), "old")
	const failed, deferred = `{"severity": "ERROR", "summary": "Not yet"}`, `{"severity": "WARNING", "summary": "Not yet"}`
	errors := func(all ...string) string { return fmt.Sprintf(`{"diagnostics": [%s]}`, strings.Join(all, ",")) }
	keeping := func(list string) string {
		return onUnknownInput + "\nresource \"shop_thing\" {\n postpone {\n message = \"Not*\"\n keep = " + list + "\n}\n}"
	}
	for _, test := range []struct {
		name, rules        string
		host, prior, input cty.Value
		reply              string
		// id is the planned one, or none where upstream's reply stands.
		id cty.Value
	}{
		{"an unknown input on a create", onUnknownInput, known, nothing(), unknown, errors(failed), unknown},
		{"an unknown input on an update", onUnknownInput, known, existing, unknown, errors(failed), cty.StringVal("1")},
		{"an update that keeps nothing", keeping("[]"), known, existing, unknown, errors(failed), unknown},
		{"no unknown input", onUnknownInput, known, nothing(), known, errors(failed), cty.NilVal},
		{"another error beside it", onUnknownInput, known, nothing(), unknown, errors(failed, `{"severity": "ERROR", "summary": "No"}`), cty.NilVal},
		{"a create", onCreate, known, nothing(), known, errors(failed), unknown},
		{"an update under a rule for creates", onCreate, known, existing, unknown, errors(failed), cty.NilVal},
		{"a deferral with the message", onCreate, known, nothing(), known, `{"deferred": {}, "diagnostics": [` + deferred + `]}`, unknown},
		{"a deferral without it", onCreate, known, nothing(), known, `{"deferred": {}}`, cty.NilVal},
		{"a warning with the message", onCreate, known, nothing(), known, `{"planned_state": ` + dynamic(named(known)) + `, "diagnostics": [` + deferred + `]}`, cty.NilVal},
		{"a create under an unknown provider", onProvider, unknown, nothing(), known, errors(failed), unknown},
		{"an update under an unknown provider", onProvider, unknown, existing, unknown, errors(failed), cty.NilVal},
		{"a create under a known provider", onProvider, known, nothing(), unknown, errors(failed), cty.NilVal},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newStage(t, 6, test.rules)
			s.configure(test.host)
			upstreams := s.answer(wire.Plan, "%s", test.reply)
			s.reply = func(received) []byte { return upstreams }
			reply := s.plan(test.prior, named(test.input))
			if test.id == cty.NilVal {
				s.assertSame(s.method(wire.Plan).Output(), reply, upstreams)
				return
			}
			s.assertSays(wire.Plan, reply, wire.Warning, "has not checked this plan")
			s.assertSays(wire.Plan, reply, wire.Warning, "The provider said: Not yet")
			plan := ok(s.protocol.DecodeReply(wire.Plan, reply, thingFields()))
			if got := ok(plan.State.Value()); plan.Deferred || !got.RawEquals(thing(map[string]cty.Value{"id": test.id, "name": test.input})) {
				t.Errorf("the plan is %#v, deferred %t", got, plan.Deferred)
			}
		})
	}
}

func TestAnUnconfiguredUpstreamGetsNoWork(t *testing.T) {
	bothProtocols(t, func(t *testing.T, version int) {
		s := newStage(t, version, onProvider)
		s.reply = func(got received) []byte { return s.failure(got.rpc, "Not yet") }
		_, reply := s.configure(cty.StringVal("here"))
		s.assertSays(wire.Configure, reply, wire.Error, "Not yet")

		request, reply := s.configure(cty.UnknownVal(cty.String))
		s.assertSays(wire.Configure, reply, wire.Warning, "The provider said: Not yet")
		validated := s.call(wire.ValidateProvider, s.question(wire.ValidateProvider, `{"config": %s}`, dynamic(cty.ObjectVal(map[string]cty.Value{"host": cty.UnknownVal(cty.String)}))))
		s.assertSays(wire.ValidateProvider, validated, wire.Warning, "The provider said: Not yet")
		before, existing, config := len(s.calls), made(cty.StringVal("1"), "old"), named(cty.StringVal("a"))

		s.assertSays(wire.Plan, s.plan(nothing(), config), wire.Warning, "has not checked this plan")
		s.assertSays(wire.Plan, s.plan(existing, config), wire.Error, "Not yet")
		s.assertSays(wire.Plan, s.plan(existing, nothing()), wire.Error, "Not yet")
		s.assertSays(wire.Read, s.call(wire.Read, s.question(wire.Read, `{"type_name": "shop_thing", "current_state": %s}`, dynamic(existing))), wire.Error, "Not yet")
		for _, rpc := range []wire.RPC{wire.ReadData, wire.Upgrade, "ImportResourceState", "OpenEphemeralResource"} {
			s.assertSays(rpc, s.call(rpc, nil), wire.Error, "Not yet")
		}
		if _, err := s.core.Invoke(t.Context(), s.protocol.Method("ListResource"), proxy.Message{request}); !strings.Contains(fmt.Sprint(err), "Not yet") {
			t.Errorf("a stream ended with %v", err)
		}
		if len(s.calls) > before {
			t.Errorf("upstream got %v", s.calls[before:])
		}
	})
}

func TestAValidationThatIsWaivedForCreatesComesAgain(t *testing.T) {
	bothProtocols(t, func(t *testing.T, version int) {
		s, config := newStage(t, version, onCreate), named(cty.StringVal("a"))
		s.restarting()
		var valid atomic.Bool
		s.reply = func(got received) []byte {
			if got.rpc == wire.ValidateResource && !valid.Load() {
				return s.failure(got.rpc, "Not yet")
			}
			return s.from(0)(got)
		}
		validate := s.question(wire.ValidateResource, `{"type_name": "shop_thing", "config": %s}`, dynamic(config))
		s.assertSays(wire.ValidateResource, s.call(wire.ValidateResource, validate), wire.Warning, "The provider said: Not yet")
		s.assertSays(wire.Plan, s.plan(made(cty.StringVal("1"), "old"), config), wire.Error, "Not yet")
		apply := s.create()
		s.assertSays(wire.Apply, s.call(wire.Apply, apply), wire.Error, "Not yet")
		if len(s.received(wire.Apply)) > 0 {
			t.Error("what never passed validation was applied")
		}
		valid.Store(true)
		if got := s.protocol.Diagnostics(wire.Apply, s.call(wire.Apply, apply)); len(got) > 0 || len(s.received(wire.Apply)) != 1 {
			t.Errorf("once it is valid, Apply says %+v", got)
		}
	})
}
