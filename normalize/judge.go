package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Item is the variable that a where condition sees.
const Item = "item"

// Condition is a when, a where, a form or an id.
type Condition struct {
	// Text is the condition as written, and Names are the variables that it reads.
	Text  string
	Names []string
	Expression
}

// Expression evaluates a Condition.
type Expression interface {
	// Judge returns cty.True, cty.False, or an unknown when the answer depends on an unknown.
	Judge(variables map[string]cty.Value) cty.Value
	// Form returns what the expression makes of a value, or null if it fails.
	Form(v cty.Value) cty.Value
	// ID returns the text that the expression gives, or false if it reads something that is missing or unknown.
	ID(variables map[string]cty.Value) (cty.Value, bool)
	// Inputs returns the values that the expression reads, with null for those that are missing.
	Inputs(variables map[string]cty.Value) []cty.Value
}

// Judge answers the questions that need a value's content, not just its shape and what it equals.
// A recording whose values are masked has a Judge of its own.
type Judge interface {
	// Holds returns true, false or unknown for a when or a where.
	Holds(condition *Condition, variables map[string]cty.Value) cty.Value
	// Canonical returns one text for all the spellings of a string or a number that the kinds make equivalent.
	Canonical(kinds []value.Spelling, primitive cty.Value) string
	// Form returns what the form of an equivalent "custom" makes of a value, or null.
	Form(form *Condition, v cty.Value) cty.Value
	// Fits reports whether a rule's message matches one of upstream's texts.
	Fits(message Glob, text string) bool
}

// Values is the Judge for real values.
type Values struct{}

// Holds implements Judge.
func (Values) Holds(condition *Condition, variables map[string]cty.Value) cty.Value {
	return condition.Judge(variables)
}

// Canonical implements Judge.
func (Values) Canonical(kinds []value.Spelling, primitive cty.Value) string {
	return value.Canonical(kinds, primitive)
}

// Form implements Judge.
func (Values) Form(form *Condition, v cty.Value) cty.Value { return form.Form(v) }

// Fits implements Judge.
func (Values) Fits(message Glob, text string) bool { return message.Matches(text) }

// selects reports whether a verb's where takes an item.
func (r *Resource) selects(verb *Verb, item cty.Value) bool {
	if verb.Where == nil || item == cty.NilVal {
		return false
	}
	return value.Same(r.judge.Holds(verb.Where, map[string]cty.Value{Item: item}), cty.True)
}
