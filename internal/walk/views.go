package walk

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// View names one of the objects that describe a resource. A name means the same object in every walk.
type View int8

// The views. The zero View is none.
const (
	// Prior is the prior state, as core has it.
	Prior View = iota + 1
	// Config is the configuration, as core has it.
	Config
	// SentConfig and SentPrior are the configuration and the prior state as upstream gets them.
	SentConfig
	SentPrior
	// Proposed is the plan in a request: the proposed state in a Plan, and in an Apply the plan as core sends it back.
	Proposed
	// Trial is upstream's plan of the configuration with nothing added. It shows each item with its defaults.
	Trial
	// Planned is upstream's plan.
	Planned
	// Shown is the plan that core is given.
	Shown
	// Intended is Shown without the unknowns that a rule put there.
	Intended
	// Live is the object on the server, from a Read that the shim made by itself.
	Live
	// Written is the plan that upstream's Apply gets, with live values in it.
	Written
	// Result is the state in upstream's reply to a Read or an Apply.
	Result
	// LastConfig is the configuration of the last apply, where state keeps a copy of it.
	LastConfig
	// Views is one more than the last view.
	Views
)

// Frame says which views a walk has.
type Frame struct {
	// Subject is the view that is edited. Model, if any, is the view that the edit takes from or compares with.
	Subject, Model View
	// Beside lists all views but the subject.
	Beside []View
}

// Has reports whether the walk has a view.
func (f Frame) Has(view View) bool { return view == f.Subject || slices.Contains(f.Beside, view) }

func (f Frame) all() []View { return append([]View{f.Subject}, f.Beside...) }

// Of returns what a view has here, or cty.NilVal if the walk lacks that view.
func (s Site) Of(view View) cty.Value {
	if view == s.Frame.Subject {
		return s.Value
	}
	if i := slices.Index(s.Frame.Beside, view); i >= 0 {
		return s.Others[i]
	}
	return cty.NilVal
}

// Model returns what the frame's model has here.
func (s Site) Model() cty.Value { return s.Of(s.Frame.Model) }

// Prior returns what the view of that name has here.
func (s Site) Prior() cty.Value { return s.Of(Prior) }

// Config returns what the view of that name has here.
func (s Site) Config() cty.Value { return s.Of(Config) }

// LastConfig returns what the view of that name has here.
func (s Site) LastConfig() cty.Value { return s.Of(LastConfig) }

// Planned returns what the view of that name has here.
func (s Site) Planned() cty.Value { return s.Of(Planned) }

// Shown returns what the view of that name has here.
func (s Site) Shown() cty.Value { return s.Of(Shown) }

// Intended returns what the view of that name has here.
func (s Site) Intended() cty.Value { return s.Of(Intended) }
