package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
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

// Occasions lists all that must pass without a repair before a verb can be said to be of no use.
// It is empty where no call can show that: an ignore that hides nothing may only be waiting for the controller's write.
func Occasions(verb *rules.Verb) []Occasion {
	switch verb.Name {
	case rules.Computed, rules.Stable:
		return []Occasion{PlanUpdate}
	case rules.Equivalent, rules.Unreturned:
		return []Occasion{Write, Refresh}
	case rules.EmptyBlocks:
		return []Occasion{Update, Refresh}
	case rules.ReadBack:
		return []Occasion{Create, Update}
	case rules.TypedNulls:
		return []Occasion{Create, Update, Refresh}
	case rules.OnPlanError:
		return []Occasion{PlanCreate, PlanUpdate}
	case rules.Postpone:
		// With the other triggers, a plan that passes may only mean that what it needs exists by now.
		if verb.On == rules.OnUnknownInput {
			return []Occasion{PlanCreate, PlanUpdate}
		}
		return nil
	case rules.Align:
		return []Occasion{ReadData}
	default:
		return nil
	}
}

// Arose reports whether a call was such an occasion for a verb of a rule that matched.
func (o Occasion) Arose(verb *rules.Verb, request wire.Request, reply wire.Reply) bool {
	if reply.Failed() || reply.Deferred || reply.State.IsNull() || !o.is(request, reply) {
		return false
	}
	switch verb.Name {
	case rules.Computed:
		return verb.OnChange || request.Config.HasUnknown()
	case rules.Postpone:
		return request.Config.HasUnknown()
	case rules.Stable:
		return anyAt(verb, request.Prior, value.Filled)
	case rules.Equivalent, rules.Unreturned:
		if o == Refresh {
			return anyAt(verb, request.Prior, value.Filled)
		}
		// A write of something else says nothing about how this value comes back.
		return anyAt(verb, request.Config, value.Filled) && differsAt(verb, request.Prior, request.Planned)
	case rules.EmptyBlocks:
		return o == Refresh || anyAt(verb, request.Config, func(v cty.Value) bool { return v == cty.NilVal || value.OnlyZeros(v) })
	default:
		return true
	}
}

func (o Occasion) is(request wire.Request, reply wire.Reply) bool {
	creates := request.Prior.IsNull()
	switch request.RPC {
	case wire.Plan:
		return o == PlanCreate && creates || o == PlanUpdate && !creates && len(reply.RequiresReplace) == 0 && Changes(request, reply)
	case wire.Apply:
		return o == Write || o == Create && creates || o == Update && !creates
	case wire.Read:
		return o == Refresh
	default:
		return o == ReadData
	}
}

// Changes reports whether a call plans or makes a change. An unknown is one.
func Changes(request wire.Request, reply wire.Reply) bool {
	switch {
	case request.RPC != wire.Plan || reply.Failed():
		return request.RPC == wire.Apply
	case request.Prior.IsNull() || reply.State.IsNull():
		return true
	}
	// One value has several encodings.
	return slices.ContainsFunc(reply.State.Differing(request.Prior), func(name string) bool {
		prior, _ := request.Prior.Get(name)
		planned, _ := reply.State.Get(name)
		return !prior.RawEquals(planned)
	})
}

func anyAt(verb *rules.Verb, object wire.Object, holds func(cty.Value) bool) bool {
	return slices.ContainsFunc(valuesAt(verb, object), holds)
}

func differsAt(verb *rules.Verb, before, after wire.Object) bool {
	return !slices.EqualFunc(valuesAt(verb, before), valuesAt(verb, after), cty.Value.RawEquals)
}

// valuesAt returns what the verb's paths name. A null object has nothing.
func valuesAt(verb *rules.Verb, object wire.Object) []cty.Value {
	var values []cty.Value
	for _, path := range verb.Paths {
		if part, err := object.Part(path.Attributes); err == nil && !object.IsNull() {
			path.Visit(part, func(v cty.Value) { values = append(values, v) })
		}
	}
	return values
}
