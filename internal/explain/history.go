// Package explain says what core makes of the replies in a trace, replays them under other rules, and drafts the rules
// that repair them. It gives the same advice on a live reply.
package explain

import (
	"slices"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// stage is one of the calls that a resource goes through.
type stage int

const (
	reading stage = iota
	planning
	replanning
	applying
	stages
)

func (s stage) String() string { return [...]string{"read", "plan", "re-plan", "apply"}[s] }

// step is a recorded call with its values.
type step struct {
	*trace.Call
	core     trace.Messages
	upstream []trace.Messages
	// run counts core's plan and apply walks. The provider's aliases in one walk share it.
	run int
}

// change is one resource's way through one plan and its apply. The create half of a replacement is a change of its own.
type change struct {
	steps [stages]*step
	// resource is nil for a change with no plan.
	resource *resource
	// previous is the last change before this one that was applied to the resource.
	previous *change
	// ambiguous says that another first plan fits the re-plan too, with another verdict.
	ambiguous bool
}

// resource follows one object from run to run.
type resource struct {
	applied *change
	lastRun int
}

// first returns the earliest step, which tells the type and the provider.
func (c *change) first() *step {
	return c.steps[slices.IndexFunc(c.steps[:], func(s *step) bool { return s != nil })]
}

// owner is a type under one provider and one key: only its values can be compared.
type owner struct {
	provider, version, key, name string
}

func ownerOf(call *trace.Call) owner {
	return owner{call.Process.Provider, call.Process.Version, call.Process.Key, call.Type}
}

// history is a trace with its calls put together.
type history struct {
	changes []*change
	// others are the calls that failed or did not end and are no step of a change.
	others []*trace.Call
	// omitted are the calls that would be steps if they had their values.
	omitted  []*trace.Call
	commands []*trace.Process
	known    trace.Known
	schemas  map[owner]map[schema.Kind]schema.Object
	// shared is for drafter.
	shared map[owner]map[string]bool
	// lastApply is the last run that was an apply.
	lastApply int
}

func newHistory() *history {
	return &history{schemas: map[owner]map[schema.Kind]schema.Object{}, shared: map[owner]map[string]bool{}}
}

// process is what one plugin process did.
type process struct {
	*trace.Process
	steps []*step
	// What its calls give away of the walk that it served.
	validated, configured, planned, applied bool
}

// load reads a trace, and keeps the steps that keep accepts.
func load(t *trace.Trace, keep func(*step) bool) (*history, error) {
	t, err := t.Comparable()
	if err != nil {
		return nil, err
	}
	h := newHistory()
	var processes []*process
	err = t.Read(trace.Visitor{
		Process: func(p *trace.Process) error {
			if processes = append(processes, &process{Process: p}); p.Command != "" {
				h.commands = append(h.commands, p)
			}
			return nil
		},
		Call: func(call *trace.Call) error { return h.add(processes[len(processes)-1], call, keep) },
	})
	if err != nil {
		return nil, err
	}
	h.link(processes)
	return h, nil
}

func (h *history) add(p *process, call *trace.Call, keep func(*step) bool) error {
	h.addSchema(call)
	isStep := call.RPC == wire.Read || call.RPC == wire.Plan || call.RPC == wire.Apply
	p.validated = p.validated || call.RPC == wire.ValidateProvider || call.RPC == wire.ValidateResource
	p.configured = p.configured || call.RPC == wire.Configure
	p.planned = p.planned || call.RPC == wire.Read
	p.applied = p.applied || call.RPC == wire.Apply
	switch {
	case call.Unfinished || call.Failed() && (!isStep || call.Omitted != "" || call.Schema == nil):
		h.others = append(h.others, call)
	case isStep && (call.Omitted != "" || call.Schema == nil):
		h.omitted = append(h.omitted, call)
	case isStep:
		core, upstream, err := call.Decode()
		if err != nil {
			return err
		}
		p.planned = p.planned || call.RPC == wire.Plan && core.Request.Config.HasUnknown()
		if s := (&step{Call: call, core: core, upstream: upstream}); keep(s) {
			h.known.Add(call.Findings)
			p.steps = append(p.steps, s)
		}
	}
	return nil
}

func (h *history) addSchema(call *trace.Call) {
	if call.Schema == nil {
		return
	}
	kind, o := schema.Resource, ownerOf(call)
	if call.RPC == wire.ValidateData || call.RPC == wire.ReadData {
		kind = schema.Data
	}
	if h.schemas[o] == nil {
		h.schemas[o] = map[schema.Kind]schema.Object{}
	}
	h.schemas[o][kind] = call.Schema
}

// walk is one of core's passes over the configuration, as one provider saw it.
type walk struct {
	last    *process
	run     int
	applies bool
}

// follow returns the walk that p served, given the provider's walk before it. Nothing in the protocol tells a plan
// from a re-plan, but only a plan reads and has unknowns, only an apply applies, and a plan comes right after validation.
func (w walk) follow(p *process) walk {
	sameCore := w.last != nil && w.last.Core == p.Core
	alias := sameCore && w.last.configured && p.Start.Before(w.last.Start.Add(w.last.Took))
	next := walk{last: p, run: p.Number}
	switch {
	case p.applied || p.planned:
		next.applies = p.applied
	case alias:
		next.applies = w.applies
	default:
		next.applies = !sameCore || w.last.configured
	}
	if sameCore && w.last.configured && next.applies == w.applies && (alias || next.applies) {
		next.run = w.run
	}
	return next
}

func (h *history) link(processes []*process) {
	l := newLinker(h)
	walks := map[string]walk{}
	for _, p := range processes {
		if !p.configured && !p.validated {
			continue
		}
		w := walks[p.Provider].follow(p)
		walks[p.Provider] = w
		for _, s := range p.steps {
			s.run = w.run
		}
		if w.applies && p.configured {
			h.lastApply = p.Number
			l.applyWalk(p.steps)
		} else {
			l.planWalk(p.steps)
		}
	}
}

// exitFailed is core's exit code for an error. A plan with changes can have another that is not 0.
const exitFailed = 1

// exitOf returns whether the command that a process served is known to have passed, and whether to have failed.
func (h *history) exitOf(p *trace.Process) (passed, failed bool) {
	for _, command := range h.commands {
		if !p.Start.Before(command.Start) && p.Start.Before(command.Start.Add(command.Took)) {
			passed, failed = true, failed || command.Exit == exitFailed
		}
	}
	return passed && !failed, failed
}
