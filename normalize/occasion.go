package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Occasion is a kind of call in which the bug that a verb repairs would show.
type Occasion string

// The occasions. Reports store their names.
const (
	PlanCreate Occasion = "plan-create"
	PlanUpdate Occasion = "plan-update"
	Create     Occasion = "create"
	Update     Occasion = "update"
	// Write is a create or an update.
	Write Occasion = "write"
	// Refresh counts only after the verb's other occasions, since it must read what they wrote.
	Refresh  Occasion = "refresh"
	ReadData Occasion = "read-data"
)

// Occasions lists all that must pass without a repair before the verb can be called useless. It is empty where no call
// can show that: an ignore that hides nothing may only be waiting for the controller's write.
func (v *Verb) Occasions() []Occasion {
	// Under postpone's other triggers, a plan that passes may only mean that what it needs exists by now.
	if v.Name == Postpone && v.On != OnUnknownInput {
		return nil
	}
	return slices.Clone(v.Name.Kind().idleAfter)
}

// IsTestedBy reports whether a call that was such an occasion put the verb to the test.
func (v *Verb) IsTestedBy(occasion Occasion, c Change) bool {
	counts := v.Name.Kind().counts
	return counts == nil || counts(v, occasion, c)
}

// readsOrWritesItsValue counts a write only if it changes the verb's value, since any other says nothing of how that value comes back.
func readsOrWritesItsValue(verb *Verb, occasion Occasion, c Change) bool {
	if occasion == Refresh {
		return slices.ContainsFunc(valuesAt(verb, c.Prior), value.Filled)
	}
	isConfigured := slices.ContainsFunc(valuesAt(verb, c.Config), value.Filled)
	return isConfigured && !slices.EqualFunc(valuesAt(verb, c.Prior), valuesAt(verb, c.Proposed), cty.Value.RawEquals)
}

// valuesAt returns what the verb's paths name. A null object has nothing.
func valuesAt(verb *Verb, object Object) []cty.Value {
	var values []cty.Value
	for _, path := range verb.Paths {
		path.Visit(object.only(path.Attributes...), func(v cty.Value) { values = append(values, v) })
	}
	return values
}
