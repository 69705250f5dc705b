package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// The verbs that make a plan from the configuration where upstream fails to make one. They differ in how that ends.
const (
	// OnPlanError applies that plan, with the user's own input where computed has from.
	OnPlanError Name = "on_plan_error"
	// Postpone asks upstream for its plan again during the apply.
	Postpone Name = "postpone"
)

// Trigger says when postpone holds.
type Trigger string

// The triggers. OnUnknownProvider is that of a postpone in a provider block.
const (
	OnUnknownInput    Trigger = "unknown_input"
	OnCreate          Trigger = "create"
	OnUnknownProvider Trigger = "unknown_provider"
)

// Keep names postpone's Setting for the paths that keep their prior value. Its Flag says that they are only the default.
const Keep = "keep"

func onPlanErrorKind() Kind {
	return Kind{Name: OnPlanError, idleAfter: []Occasion{PlanCreate, PlanUpdate}}
}

func postponeKind() Kind {
	return Kind{Name: Postpone, idleAfter: []Occasion{PlanCreate, PlanUpdate}, counts: func(_ *Verb, _ Occasion, c Change) bool { return c.Config.hasUnknown() }}
}

// Excuse is a verb that names upstream's failure, with all the verbs of its rule.
type Excuse struct {
	Verb *Verb
	Rule []*Verb
}

// Fallback returns the plan that stands in for upstream's answer to Request. The excuses are of one kind.
// legacy is the flag in upstream's failed reply.
func (p Planning) Fallback(excuses []Excuse, legacy bool) Plan {
	c := &change{p.c.Resource, p.Request, UnknownDialect}
	var verbs []*Verb
	for _, excuse := range excuses {
		verbs = append(verbs, excuse.Verb)
	}
	var plan Plan
	if verbs[0].Name == Postpone {
		plan = c.postponed(verbs, legacy || LooksLikeSDKv2(c.schema))
	} else {
		plan = c.recovered(excuses)
	}
	if len(plan.Repairs) == 0 {
		plan.Repairs = Firing(verbs)
	}
	plan.fallback, plan.RequiresReplace = verbs[0].Name, c.changedAt(verbs)
	return plan
}

// postponed leaves room for SDKv2, which gives defaults to attributes that its schema does not call computed, and plans
// an empty value as null. Core allows that room only under the legacy flag.
func (c *change) postponed(verbs []*Verb, legacy bool) Plan {
	planned := c.asProvidersPlan(c.Config, func(field *schema.Field, v cty.Value) bool {
		mayBeDefaulted := legacy && !field.Block && value.IsOmitted(v)
		return mayBeDefaulted || field.Computed && v.IsNull()
	})
	return Plan{Planned: c.withKept(planned, verbs), Legacy: legacy}
}

func (c *change) recovered(excuses []Excuse) Plan {
	plan := Plan{Planned: c.asProvidersPlan(c.Proposed, func(field *schema.Field, v cty.Value) bool {
		return field.Computed && v.IsNull() && c.creates()
	})}
	for _, excuse := range excuses {
		for _, computed := range those(excuse.Rule, (*Verb).GivesInput) {
			plan.drifted = plan.drifted || !c.holdsOwnInput(computed)
			plan.Repairs = append(plan.Repairs, Repair{Verb: excuse.Verb, Paths: []cty.Path{cty.GetAttrPath(computed.From)}})
		}
	}
	return plan
}

// asProvidersPlan does what every provider's plan does: write-only values go, and what the provider may fill in is unknown.
func (c *change) asProvidersPlan(object Object, mayFill func(*schema.Field, cty.Value) bool) Object {
	return c.editFields(object, func(field *schema.Field, v cty.Value) cty.Value {
		switch {
		case field.WriteOnly:
			return cty.NullVal(field.Type)
		case mayFill(field, v):
			return cty.UnknownVal(field.Type)
		default:
			return cty.NilVal
		}
	})
}

// WithWriteOnlyUnknown keeps write-only values out of a plan file. An unknown still tells upstream that one is set.
func (r *Resource) WithWriteOnlyUnknown(config Object) Object {
	return (&change{Resource: r}).editFields(config, func(field *schema.Field, v cty.Value) cty.Value {
		if field.WriteOnly && !v.IsNull() {
			return cty.UnknownVal(field.Type)
		}
		return cty.NilVal
	})
}

// editFields gives each attribute and block, at any depth, the value that replacement returns, unless that is cty.NilVal.
func (c *change) editFields(object Object, replacement func(*schema.Field, cty.Value) cty.Value) Object {
	var at func(walk.Site) walk.Change
	at = func(site walk.Site) walk.Change {
		field, exact := c.schema.At(site.Path)
		if exact {
			if v := replacement(field, site.Value); v != cty.NilVal {
				return site.Set(v)
			}
		}
		if field == nil || field.Fields == nil {
			return walk.Change{}
		}
		return site.Children(at)
	}
	return c.editAttributes(sight{views: views{walk.Planned: object}, subject: walk.Planned, rigour: byIndex}, at, c.schema.Names()...)
}

// changedAt returns the places under replace_on that differ from the prior state, or may.
func (c *change) changedAt(verbs []*Verb) []cty.Path {
	if c.creates() {
		return nil
	}
	var changed []cty.Path
	for _, site := range c.changes(verbs, view{walk.Proposed, c.Proposed}) {
		changed = append(changed, site.Path)
	}
	return changed
}

// withKept gives the prior value to what is under keep, unless the configuration says otherwise. A rule's own list
// wins over the default of another rule, such as a preset.
func (c *change) withKept(planned Object, verbs []*Verb) Object {
	if c.creates() {
		return planned
	}
	isListed := func(verb *Verb) bool { return !verb.Settings[Keep].Flag }
	if slices.ContainsFunc(verbs, isListed) {
		verbs = those(verbs, isListed)
	}
	var keeps []*Verb
	for _, verb := range verbs {
		keeps = append(keeps, verb.at(verb.Settings[Keep].Paths...))
	}
	var keep func(walk.Site) walk.Change
	keep = func(site walk.Site) walk.Change {
		switch {
		case site.Value.IsKnown():
			return site.Children(keep)
		case site.Config().IsNull() && site.Config() != cty.NilVal && site.Prior() != cty.NilVal:
			return site.Set(site.Prior())
		default:
			return walk.Change{}
		}
	}
	return c.edit(edit{verbs: keeps, sight: c.planning(view{walk.Planned, planned}, view{walk.Prior, c.Prior}), at: keep}).Object
}

// holdsOwnInput reports whether the prior state still has, at computed's paths, all that the user wrote there.
func (c *change) holdsOwnInput(computed *Verb) bool {
	input := c.Config.Attr(computed.From)
	if c.creates() || !input.IsWhollyKnown() {
		return false
	}
	holds := true
	enter := func(site walk.Site) bool {
		holds = holds && (!site.Value.IsNull() || value.At(input, site.Path[1:]).IsNull())
		return true
	}
	sight := sight{views: views{walk.Prior: c.Prior}, subject: walk.Prior}
	c.visit(edit{verbs: []*Verb{computed}, sight: sight, way: walk.Editor{Enter: enter}}, func(site walk.Site) {
		written := value.At(input, site.Path[1:])
		holds = holds && value.Includes(c.excused(site, written), written)
	})
	return holds
}

// excused lets equivalent and unreturned excuse a difference between the server's copy and the user's input.
func (c *change) excused(site walk.Site, input cty.Value) cty.Value {
	if len(site.Path) > 1 || site.Declared != cty.DynamicPseudoType || input.IsNull() {
		return site.Value
	}
	name := value.TopLevel(site.Path)
	return c.agreeingWith(c.Prior, view{walk.Written, c.Prior.with(name, input)}).Attr(name)
}
