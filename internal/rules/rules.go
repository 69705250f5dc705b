// Package rules reads a rules file and checks it against a provider's schema. HCL types stay inside it.
package rules

import (
	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

// Rule is a resource or data block.
type Rule struct {
	Kind  schema.Kind
	Types normalize.Glob
	// Origin is where the block starts, as FILE:LINE.
	Origin string
	Reason string
	// When is nil when the rule is for every resource of its types.
	When *normalize.Condition
	// ID, if not nil, gives the provider's id for the object.
	ID    *normalize.Condition
	Verbs []*normalize.Verb
	// Source is the label of the provider block that has the rule or uses its preset.
	Source string
	// BuiltIn marks one of the Facts, which nobody wrote in their rules.
	BuiltIn bool
	// Auto marks a rule that auto derived, or took from a preset. Nobody wrote that either.
	Auto bool

	versions version.Constraints
	label    hcl.Range
	// written has each of the verbs as the file has it, before Set.For binds it.
	written map[*normalize.Verb]*verbBlock
}

// verbBlock is a verb, with where its parts stand in the file.
type verbBlock struct {
	*normalize.Verb
	block, from hcl.Range
	// paths are by the text of each path, and key by position.
	paths map[string]hcl.Range
	key   []hcl.Range
}
