// Package corelog reads what Terraform or OpenTofu printed: the errors about a provider's replies, and the plan.
// It takes plain, coloured and JSON output, behind whatever a CI system or Terragrunt puts before each line.
package corelog

import (
	"io"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
)

// The limits of what is kept of a log, which may be of any size.
const (
	maxLine  = 1 << 20
	maxError = 1 << 20
	// maxKept is the size of all errors together.
	maxKept    = 8 << 20
	maxPlanned = 100_000
	// maxOpen is how many errors and plans can be interleaved.
	maxOpen = 32
)

// Log is what a log says.
type Log struct {
	Errors  []Error
	Planned map[Subject]*Planned
	// Crashed says that core itself panicked.
	Crashed bool
	// Overflows says that the log has more errors or changes than are kept.
	Overflows bool
}

// Subject is a resource's address within a Terragrunt unit. A log of one root module has no units.
type Subject struct{ Unit, Address string }

// Error is one of core's diagnostics.
type Error struct {
	Summary string
	// Detail is on one line. Like Fault, it can hold values.
	Detail string
	// The address and the provider are empty where the error does not name them.
	Subject
	Provider string
	// Fault is set for an error about a provider's reply, unless Damage says why it cannot be read.
	Fault  *Fault
	Damage string
}

// Planned is one resource's change.
type Planned struct {
	Action contract.Action
	// Shown says that the log has the whole diff.
	Shown bool
	// MayRemove is false only if every update of the subject in the log has a whole diff, which can be read and removes nothing.
	MayRemove bool
	// announced says that a plan has come, and the start of its apply has not.
	announced bool
	// UnknownIn lists the top-level attributes that hold an unknown.
	UnknownIn []string
}

type reader struct {
	Log
	open []*passage
	kept int
}

// Read holds one line at a time, and the errors.
func Read(from io.Reader) (Log, error) {
	r := &reader{Log: Log{Planned: map[Subject]*Planned{}}}
	err := eachLine(from, r.line)
	for len(r.open) > 0 {
		r.close(r.open[0])
	}
	return r.Log, err
}

func (r *reader) line(text string) {
	if r.jsonLine(text) || isDebugging(text) {
		return
	}
	p, rest := r.passageOf(text)
	if p == nil && len(r.open) > 0 {
		p, rest = r.passageOf(movedSign().ReplaceAllString(text, "$2$1"))
	}
	// Inside an error or a diff, these words may be part of a value.
	if p != nil && p.isDelimited() && !startsPassage(rest) {
		r.add(p, text, rest)
		return
	}
	if !r.begin(text) && p != nil {
		r.add(p, text, rest)
	}
	if p == nil || !p.isDelimited() {
		r.progress(text)
	}
	r.Crashed = r.Crashed || strings.Contains(text, "!!! TERRAFORM CRASH !!!") || strings.Contains(text, "!!! OPENTOFU CRASH !!!")
}

// plan notes a planned change. Two root modules in one log can share a subject, so a doubt about an earlier plan stays.
func (r *reader) plan(subject Subject, action contract.Action, hasDiff bool) *Planned {
	earlier := r.Planned[subject]
	planned := &Planned{Action: action, announced: true, MayRemove: action == contract.Update && !hasDiff || earlier != nil && earlier.MayRemove}
	if earlier == nil && len(r.Planned) == maxPlanned {
		r.Overflows = true
	} else {
		r.Planned[Subject{subject.Unit, strings.Clone(subject.Address)}] = planned
	}
	return planned
}

func (r *reader) keep(e Error) {
	r.kept += len(e.Summary) + len(e.Detail)
	if r.kept > maxKept {
		r.Overflows = true
		return
	}
	r.Errors = append(r.Errors, recognise(e))
}
