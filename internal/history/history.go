// Package history reads a trace as the life of each resource: it pairs plans with their re-plans and results.
package history

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/answer"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// Change is one resource's way through one plan and its apply. The create half of a replacement is a change of its own.
type Change struct {
	Steps [diagnose.Stages]*Step
	// Resource is nil for a change with no plan.
	Resource *Resource
	// Previous is the last change before this one that was applied to the resource.
	Previous *Change
	// Earlier and Later are the changes of the plans before and after this one, applied or not.
	Earlier, Later *Change
	// Ambiguous says that another first plan fits the re-plan too, with another verdict.
	Ambiguous bool
	// Rehearsed says that the re-plan is one that the shim made up.
	Rehearsed bool
}

// Resource follows one object from run to run.
type Resource struct {
	applied, planned *Change
	// LastRun is the last run that planned the object.
	LastRun int
}

// First returns the earliest step, which tells the type and the provider.
func (c *Change) First() *Step {
	return c.Steps[slices.IndexFunc(c.Steps[:], func(s *Step) bool { return s != nil })]
}

// Owner is a type of one provider, as masked with one key. Values can be compared only within one Owner.
type Owner struct {
	Provider, Version, Key, Name string
	Format                       int
}

func ownerOf(p *trace.Process, name string) Owner {
	return Owner{p.Provider, p.Version, p.Key, name, p.Format}
}

// History is a trace with its calls put together.
type History struct {
	Changes []*Change
	// Others are the calls that failed or did not end and are no step of a change.
	Others []*trace.Call
	// Omitted are the Reads, Plans and Applies that were recorded without their values.
	Omitted  []*trace.Call
	Commands []*trace.Process
	Known    answer.Known
	Schemas  map[Owner]map[schema.Kind]schema.Object
	// LastApply is the last run that was an apply.
	LastApply int
	// Spells reports whether a key with some text is readable inside documents.
	Spells func(word string) bool
	// Processes are the plugins and the commands.
	Processes []*trace.Process
	Gaps      []trace.Gap

	unpacked []*Step
}

// New returns a History for Link to fill.
func New() *History {
	return &History{Schemas: map[Owner]map[schema.Kind]schema.Object{}}
}

// Process is what one plugin process did.
type Process struct {
	*trace.Process
	Steps []*Step
	// These say which calls the process got, and so whether it served a validation, a plan or an apply.
	validated, Configured, Planned, Applied bool
}

// Load reads a trace, and keeps the steps that keep accepts.
func Load(t *trace.Trace, keep func(*trace.Call) bool) (*History, error) {
	t, err := t.Comparable()
	if err != nil {
		return nil, err
	}
	h := New()
	h.Known.UseKey(t.Key())
	h.Spells = t.Spells
	var processes []*Process
	err = t.Read(trace.Visitor{
		Process: func(p *trace.Process) error {
			processes = append(processes, &Process{Process: p})
			h.Processes = append(h.Processes, p)
			p.AddTo(&h.Known)
			if p.Command != "" {
				h.Commands = append(h.Commands, p)
			}
			return nil
		},
		Call: func(call *trace.Call) error { return h.add(processes[len(processes)-1], call, keep) },
		Gap: func(gap *trace.Gap) error {
			h.Gaps = append(h.Gaps, *gap)
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	h.Link(processes)
	return h, nil
}

func (h *History) add(p *Process, call *trace.Call, keep func(*trace.Call) bool) error {
	h.addSchema(call)
	isStep := call.RPC == wire.Read || call.RPC == wire.Plan || call.RPC == wire.Apply
	p.validated = p.validated || call.RPC == wire.ValidateProvider || call.RPC == wire.ValidateResource
	p.Configured = p.Configured || call.RPC == wire.Configure
	p.Planned = p.Planned || call.RPC == wire.Read
	p.Applied = p.Applied || call.RPC == wire.Apply
	switch {
	case call.Rehearses != 0 && call.Omitted != "":
	case call.Unfinished || call.Failed() && (!isStep || call.Omitted != "" || call.Schema == nil):
		h.Others = append(h.Others, call)
		h.Known.Add(call.Findings)
	case isStep && (call.Omitted != "" || call.Schema == nil):
		h.Omitted = append(h.Omitted, call)
	case isStep:
		core, upstream, err := call.Decode()
		if err != nil {
			return err
		}
		p.Planned = p.Planned || call.RPC == wire.Plan && core.Request.Config.HasUnknown()
		if keep(call) {
			h.Known.Add(call.Findings)
			p.Steps = append(p.Steps, h.NewStep(call, core, upstream))
		}
	}
	return nil
}

func (h *History) addSchema(call *trace.Call) {
	if call.Schema == nil {
		return
	}
	kind, o := schema.Resource, ownerOf(call.Process, call.Type)
	if call.RPC == wire.ValidateData || call.RPC == wire.ReadData {
		kind = schema.Data
	}
	if h.Schemas[o] == nil {
		h.Schemas[o] = map[schema.Kind]schema.Object{}
	}
	h.Schemas[o][kind] = call.Schema
}

// ExitFailed is core's exit code for an error. A plan with changes can have another that is not 0.
const ExitFailed = 1

// ExitSignalled plus a signal's number is the exit code of a command that the signal ended, as in a shell.
const ExitSignalled = 128

// ExitOf returns how the command ended that a process served. Both results are false if the trace does not say.
func (h *History) ExitOf(p *trace.Process) (passed, failed bool) {
	for _, command := range h.Commands {
		if !p.Start.Before(command.Start) && p.Start.Before(command.Start.Add(command.Took)) {
			passed, failed = true, failed || command.Exit == ExitFailed
		}
	}
	return passed && !failed, failed
}

// Recorded returns what core sent and got.
func (c *Change) Recorded() (recorded diagnose.Course) {
	for at, s := range c.Steps {
		if s != nil {
			recorded[at] = new(s.Core())
		}
	}
	return recorded
}

// States returns the objects that core's state may hold for the resource, the latest first.
func (c *Change) States() (states []wire.Object) {
	for at, s := range slices.Backward(c.Steps[:]) {
		if s != nil && diagnose.Stage(at) == diagnose.Applying {
			states = append(states, s.Core().Reply.State)
		}
		if s != nil {
			states = append(states, s.Core().Request.Prior)
		}
	}
	return states
}

// Repeats reports whether the change has the configuration that was last applied, without an error.
func (c *Change) Repeats() bool {
	if c.Previous == nil || c.Steps[diagnose.Planning] == nil {
		return false
	}
	last := c.Previous.Steps[diagnose.Applying].Core()
	return last.Accepted() && last.Request.Config.Identical(c.Steps[diagnose.Planning].Core().Request.Config)
}

// OnceHeld returns what an earlier change configured at the place of a difference.
// State from before the trace counts only where core holds each result to the configuration. The legacy SDK
// stores whatever the server says, so its state does not show what the user wrote.
func (c *Change) OnceHeld(d diagnose.Difference) cty.Value {
	for earlier := c.Previous; earlier != nil; earlier = earlier.Previous {
		apply := earlier.Steps[diagnose.Applying].Core()
		held := d.HeldIn(apply.Request.Config)
		if diagnose.IsEmpty(held) && earlier.Previous == nil && !apply.Reply.Legacy {
			held = d.HeldIn(earlier.First().Core().Request.Prior)
		}
		if !diagnose.IsEmpty(held) {
			return held
		}
	}
	return cty.NilVal
}

// Plan returns the first plan, unless there is none or core did not go on with it.
func (c *Change) Plan() (wire.Messages, bool) {
	if c.Steps[diagnose.Planning] == nil || c.Rehearsed {
		return wire.Messages{}, false
	}
	plan := c.Steps[diagnose.Planning].Core()
	return plan, plan.Accepted()
}

// Owners returns the types that have a schema, in order.
func (h *History) Owners() []Owner { return slices.SortedFunc(maps.Keys(h.Schemas), Owner.compare) }

func (o Owner) compare(other Owner) int {
	return cmp.Or(slices.Compare([]string{o.Provider, o.Name, o.Version, o.Key}, []string{other.Provider, other.Name, other.Version, other.Key}), o.Format-other.Format)
}
