package history

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/lab/shop"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// served is what one plugin process got from one run of core.
type served struct {
	root    string
	applies bool
	calls   []wire.Messages
}

func planning(root string, calls ...wire.Messages) served { return served{root, false, calls} }
func applying(root string, calls ...wire.Messages) served { return served{root, true, calls} }

func linked(all ...served) *History {
	h := New()
	var processes []*Process
	for i, s := range all {
		p := &Process{
			Process:    &trace.Process{Number: i + 1, Core: i + 1, Root: s.root, Provider: shop.Provider, Start: time.Unix(int64(i), 0)},
			Configured: true, Planned: !s.applies, Applied: s.applies,
		}
		for j, m := range s.calls {
			call := &trace.Call{Number: j + 1, RPC: m.Request.RPC, Type: "shop_item", Process: p.Process, Schema: shop.Fields()}
			p.Steps = append(p.Steps, h.NewStep(call, m, nil))
		}
		processes = append(processes, p)
	}
	h.Link(processes)
	return h
}

// summary has each change's calls, and after "<" the Apply of the change that was applied before it.
func summary(h *History) string {
	var changes []string
	for _, c := range h.Changes {
		text := strings.Join(c.Calls(), " ")
		if c.Previous != nil {
			text += " <" + c.Previous.Steps[diagnose.Applying].Call().ID()
		}
		changes = append(changes, text)
	}
	return strings.Join(changes, ", ")
}

const small, large = `id = "1", size = 1`, `id = "1", size = 2`

func grow() wire.Messages  { return shop.Plan(small, `size = 2`, large) }
func grown() wire.Messages { return shop.Apply(small, `size = 2`, large, large) }

func TestLink(t *testing.T) {
	create := func(name string) wire.Messages { return shop.Plan("null", "name = "+name, "name = "+name) }
	after := []wire.Messages{shop.Read(large, large), shop.Plan(large, `size = 2`, large)}
	for name, test := range map[string]struct {
		runs []served
		want string
	}{
		"a Read, a plan, a re-plan and an Apply are one change": {
			[]served{planning("", shop.Read(small, small), grow()), applying("", grow(), grown())}, "1.1 1.2 2.1 2.2",
		},
		"the next plan follows the result": {
			[]served{planning("", grow()), applying("", grow(), grown()), planning("", after...)}, "1.1 2.1 2.2, 3.1 3.2 <2.2",
		},
		"an object is followed through a Read that changes it": {
			[]served{planning("", grow()), applying("", grow(), grown()), planning("", shop.Read(large, small), grow())}, "1.1 2.1 2.2, 3.1 3.2 <2.2",
		},
		"an equal state in another workspace is another object": {
			[]served{planning("dev", grow()), applying("dev", grow(), grown()), planning("prod", after...)}, "1.1 2.1 2.2, 3.1 3.2",
		},
		"a re-plan goes with the plan of its own unit": {
			[]served{planning("a", grow()), planning("b", grow()), applying("a", grow(), grown())}, "1.1 3.1 3.2, 2.1",
		},
		"a plan that was handed to another folder is still paired": {
			[]served{planning("job1", grow()), applying("job2", grow(), grown()), planning("job2", after...)}, "1.1 2.1 2.2, 3.1 3.2 <2.2",
		},
		"creates are told apart by their configurations": {
			[]served{planning("", create(`"a"`), create(`"b"`)), applying("", create(`"b"`), create(`"a"`))}, "1.1 2.2, 1.2 2.1",
		},
		"an unknown input may become anything": {
			[]served{planning("", create(`"a"`), create("unknown")), applying("", create(`"z"`))}, "1.1, 1.2 2.1",
		},
		"the later of two plans is the one that was applied": {
			[]served{planning("", grow()), planning("", grow()), applying("", grow(), grown())}, "1.1, 2.1 3.1 3.2",
		},
		"a configuration that changed goes with the plan that is most like it": {
			[]served{planning("", shop.Plan("null", `name = "x", size = 9`, `name = "x", size = 9`), create(`"a"`)), applying("", create(`"b"`))}, "1.1, 1.2 2.1",
		},
		"an apply with no plan stands alone": {[]served{applying("", grow(), grown())}, "1.1 1.2"},
	} {
		if got := summary(linked(test.runs...)); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestRepeatsNeedsTheSameConfiguration(t *testing.T) {
	for config, want := range map[string]bool{`size = 2`: true, `size = 3`: false} {
		h := linked(planning("", grow()), applying("", grow(), grown()), planning("", shop.Plan(large, config, large)))
		if first, next := h.Changes[0], h.Changes[1]; first.Repeats() || next.Repeats() != want || next.Earlier != first || first.Later != next {
			t.Errorf("%s: Repeats is %t", config, next.Repeats())
		}
	}
}

func TestOnceHeld(t *testing.T) {
	const named = small + `, name = "n"`
	strict := func(m wire.Messages) wire.Messages { return m }
	for name, test := range map[string]struct {
		sdk           func(wire.Messages) wire.Messages
		prior, config string
		want          bool
	}{
		"a recorded configuration had the value":               {shop.Legacy, small, `size = 1, name = "n"`, true},
		"the legacy SDK's state had it before the trace":       {shop.Legacy, named, `size = 2`, false},
		"a state that core checks had it before the trace":     {strict, named, `size = 2`, true},
		"neither state nor a configuration had it, at the end": {strict, small, `size = 2`, false},
	} {
		plan := test.sdk(shop.Plan(test.prior, test.config, test.config+`, id = "1"`))
		apply := test.sdk(shop.Apply(test.prior, test.config, test.config+`, id = "1"`, named))
		h := linked(planning("", plan), applying("", plan, apply), planning("", shop.Plan(named, `size = 1`, small)))
		if held := h.Changes[1].OnceHeld(diagnose.Difference{Path: cty.GetAttrPath("name")}); held.IsNull() == test.want {
			t.Errorf("%s: got %#v", name, held)
		}
	}
}

func TestAWalkIsToldByItsCallsAndItsNeighbour(t *testing.T) {
	process := func(number, core int, start time.Duration) *Process {
		return &Process{Process: &trace.Process{Number: number, Core: core, Start: time.Unix(0, 0).Add(start), Took: time.Second}, Configured: true}
	}
	validation, plan := process(1, 7, 0), process(1, 7, 0)
	validation.Configured, plan.Planned = false, true
	for name, test := range map[string]struct {
		before, next *Process
		want         string
	}{
		"after a validation comes a plan":           {validation, process(2, 7, time.Minute), "run 2, applies false"},
		"after a plan of the same core, an apply":   {plan, process(2, 7, time.Minute), "run 2, applies true"},
		"a process beside a plan is another alias":  {plan, process(2, 7, time.Millisecond), "run 1, applies false"},
		"a new core that does not validate applies": {plan, process(2, 8, time.Millisecond), "run 2, applies true"},
	} {
		w := walk{}.follow(test.before).follow(test.next)
		if got := fmt.Sprintf("run %d, applies %t", w.run, w.applies); got != test.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAFingerprintLeavesOutWhatIsRespelledBetweenCalls(t *testing.T) {
	printOf := func(text string) string { return fingerprint(shop.Read(text, text).Reply.State, nil) }
	for _, same := range []string{`, name = ""`, `, public = false`, `, tags = {}`, `, etag = unknown`} {
		if printOf(small+same) != printOf(small) {
			t.Errorf("%s changes the fingerprint", same)
		}
	}
	for _, pair := range [][2]string{{small, large}, {`name = "a"`, `etag = "a"`}, {`tags = {a = "1"}`, `tags = {b = "1"}`}, {"null", ""}} {
		if printOf(pair[0]) == printOf(pair[1]) {
			t.Errorf("%q have one fingerprint", pair)
		}
	}
}

func TestStepsKeepTheirValuesBeyondThoseThatStayUnpacked(t *testing.T) {
	var calls []wire.Messages
	for i := range 2 * keptUnpacked {
		calls = append(calls, shop.Replacing("size", shop.Plan(fmt.Sprint("size = ", i+1), `ports = ["a"]`, `id = unknown, ports = ["a"]`)))
	}
	for i, c := range linked(planning("", calls...)).Changes {
		got := c.First().Core()
		if !got.Request.Prior.Identical(calls[i].Request.Prior) || !got.Reply.State.Identical(calls[i].Reply.State) || len(got.Reply.RequiresReplace) != 1 {
			t.Fatalf("step %d has changed", i)
		}
	}
}

func TestAnOverviewHasOnlyThePathsThatDiffer(t *testing.T) {
	plan := shop.Plan(small, `size = 2`, large+`, tags_all = unknown`)
	h := linked(planning("", plan), applying("", plan, shop.Apply(small, `size = 2`, large+`, tags_all = unknown`, large+`, tags_all = {a = "b"}`)))
	overview := h.Changes[0].Overview()
	var rows []string
	for _, row := range overview.Rows {
		text := row.Path + ":"
		for _, cell := range row.Cells {
			text += " " + cell.Value
		}
		rows = append(rows, text)
	}
	want := []string{"size: 1 2 2 2 2", `tags_all["a"]: - - (unknown) (unknown) "b"`}
	if !slices.Equal(rows, want) || overview.Action != contract.Update || overview.Label != `id "1"` {
		t.Errorf("got %s of %s: %q", overview.Action, overview.Label, rows)
	}
}
