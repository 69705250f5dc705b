package history

import (
	"slices"
	"unique"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// keptUnpacked is how many steps stay decoded: enough for the work on one resource.
const keptUnpacked = 64

// Step is a recorded Read, Plan or Apply. A trace can have hundreds of thousands, so their values are kept packed.
type Step struct {
	Process *trace.Process
	Number  int
	RPC     wire.RPC
	Type    string
	Schema  schema.Object
	// Enveloped says that the request held a note from the shim's plan.
	Enveloped bool
	// Auto says that auto made a repair in the call.
	Auto bool
	// Rehearses is the number of the Plan that the shim made this re-plan up for.
	Rehearses int
	// Run counts core's plan and apply walks. The provider's aliases in one walk share it.
	Run int
	// Root stands for the root module and its workspace.
	Root string

	core     *packed
	made     []*packed
	unpacked []wire.Messages
	recent   *[]*Step
}

// packed is wire.Messages. Its objects are msgpack without the null attributes, and equal ones share their bytes.
type packed struct {
	rpc                           wire.RPC
	prior, config, planned, state unique.Handle[string]
	legacy, deferred              bool
	rare                          *rarities
}

type rarities struct {
	requiresReplace []cty.Path
	diagnostics     []wire.Diagnostic
	err             error
}

// NewStep packs what core sent and got in a call, and the calls that the shim made for it.
func (h *History) NewStep(call *trace.Call, core wire.Messages, made []wire.Messages) *Step {
	s := &Step{
		Process: call.Process, Number: call.Number, RPC: call.RPC, Type: call.Type, Schema: call.Schema,
		Enveloped: call.Request.Enveloped, Rehearses: call.Rehearses, recent: &h.unpacked,
	}
	s.Auto = slices.ContainsFunc(call.Repairs, func(repair trace.Repair) bool { return rules.IsAuto(repair.Rule) })
	s.core = s.pack(core)
	for i, m := range made {
		if i < len(call.Upstream) && call.Upstream[i].Same {
			s.made = append(s.made, s.core)
		} else {
			s.made = append(s.made, s.pack(m))
		}
	}
	return s
}

func (s *Step) pack(m wire.Messages) *packed {
	bytesOf := func(object wire.Object) unique.Handle[string] {
		if object.IsNull() {
			return unique.Make("")
		}
		set := schema.Object{}
		for name, field := range s.Schema {
			if !object.Lacks(name) {
				set[name] = field
			}
		}
		return unique.Make(string(object.As(set).Bytes()))
	}
	p := &packed{
		rpc: m.Request.RPC, prior: bytesOf(m.Request.Prior), config: bytesOf(m.Request.Config), planned: bytesOf(m.Request.Planned),
		state: bytesOf(m.Reply.State), legacy: m.Reply.Legacy, deferred: m.Reply.Deferred,
	}
	if len(m.Reply.RequiresReplace)+len(m.Reply.Diagnostics) > 0 || m.Err != nil {
		p.rare = &rarities{m.Reply.RequiresReplace, m.Reply.Diagnostics, m.Err}
	}
	return p
}

func (s *Step) unpack(p *packed) wire.Messages {
	object := func(data unique.Handle[string]) wire.Object {
		parsed, _ := wire.ParseObject(s.Schema, []byte(data.Value())) // It came from an object.
		return parsed.As(s.Schema)
	}
	m := wire.Messages{
		Request: wire.Request{RPC: p.rpc, Type: s.Type, Prior: object(p.prior), Config: object(p.config), Planned: object(p.planned)},
		Reply:   wire.Reply{State: object(p.state), Legacy: p.legacy, Deferred: p.deferred},
	}
	if p.rare != nil {
		m.Reply.RequiresReplace, m.Reply.Diagnostics, m.Err = p.rare.requiresReplace, p.rare.diagnostics, p.rare.err
	}
	return m
}

func (s *Step) messages() []wire.Messages {
	if s.unpacked != nil {
		return s.unpacked
	}
	s.unpacked = []wire.Messages{s.unpack(s.core)}
	for _, made := range s.made {
		if made == s.core {
			s.unpacked = append(s.unpacked, s.unpacked[0])
		} else {
			s.unpacked = append(s.unpacked, s.unpack(made))
		}
	}
	*s.recent = append(*s.recent, s)
	if recent := *s.recent; len(recent) > keptUnpacked {
		recent[0].unpacked, *s.recent = nil, recent[1:]
	}
	return s.unpacked
}

// Core returns what core sent and got.
func (s *Step) Core() wire.Messages { return s.messages()[0] }

// Made returns the calls that the shim made.
func (s *Step) Made() []wire.Messages { return s.messages()[1:] }

// Call returns the call, without its values.
func (s *Step) Call() *trace.Call {
	return &trace.Call{Process: s.Process, Number: s.Number, RPC: s.RPC, Type: s.Type}
}

// Owner returns what the step's values can be compared under.
func (s *Step) Owner() Owner { return ownerOf(s.Process, s.Type) }
