// Package contract says whether core would accept a provider's reply, and if not, where and why.
//
// Values are unmarked objects of the schema's type. The schema may be part of a resource's, with values to match.
// Where core itself would crash on a value, the checks report a violation or pass; they never panic.
package contract

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Violation is one reason for core to reject a reply.
type Violation struct {
	// Path leads from the resource's root to the fault. It includes the key of an element that appeared or
	// vanished, and ends at a set rather than enter it, since an item's only name is its value.
	Path cty.Path
	Kind Kind
	// Detail says what is wrong in our own words, and holds no value.
	Detail string
}

// Kind classifies a violation.
type Kind string

// Faults of a plan, judged against the configuration.
const (
	NotComputed       Kind = "planned where not computed"
	DiffersFromConfig Kind = "differs from config"
	BlockUnknown      Kind = "block unknown"
	BlockNull         Kind = "block null"
	BadReplacePath    Kind = "bad replace path"
)

// Faults of a re-plan or a result, judged against the plan before it.
const (
	ValueChanged      Kind = "value changed"
	BecameUnknown     Kind = "became unknown"
	TypeChanged       Kind = "type changed"
	OutsideRefinement Kind = "outside refinement"
	SetMismatch       Kind = "set mismatch"
	ActionChanged     Kind = "action changed"
	UnknownLeft       Kind = "unknown left"
)

// Faults of any reply.
const (
	ObjectAbsent      Kind = "object absent"
	ObjectPresent     Kind = "object present"
	ElementAppeared   Kind = "element appeared"
	ElementVanished   Kind = "element vanished"
	BlockCountChanged Kind = "block count changed"
	WriteOnlyReturned Kind = "write-only returned"
)

// findings collects violations during a walk.
type findings struct {
	violations []Violation
}

// add copies path, so that walks can extend one slice in place.
func (f *findings) add(path cty.Path, kind Kind, format string, args ...any) {
	f.violations = append(f.violations, Violation{slices.Clone(path), kind, fmt.Sprintf(format, args...)})
}

func intoAttr(path cty.Path, name string) cty.Path {
	return append(path, cty.GetAttrStep{Name: name})
}
