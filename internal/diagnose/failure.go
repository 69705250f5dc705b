// Package diagnose goes from what core would reject to its cause, and to a draft of the rule for it.
// It works on live replies and on recorded ones alike.
package diagnose

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// The failures that are not one of core's four errors.
const (
	ProviderError contract.Failure = "The provider returned an error"
	Unfinished    contract.Failure = "The call did not end"
	EndlessDiff   contract.Failure = "A diff that never ends"
	// AmbiguousItems is the shim's own error.
	AmbiguousItems contract.Failure = "tfshim cannot tell which item is which"
	StaleValue     contract.Failure = "A value changed after it was planned as known"
)

// Failure is what went wrong with a change, at the first stage where something did.
type Failure struct {
	contract.Verdict
	Stage       Stage
	Differences []Difference
	// ConfigChanges are the places where the re-plan's configuration is not what the first plan had.
	ConfigChanges []Difference
	// UnknownInput says that the first plan's configuration held an unknown.
	UnknownInput bool
	// Replacing names the inputs that were unknown in the plan of an update, and force a replacement in its re-plan.
	Replacing []string
}

// SetHeld fills in Held for each difference.
func (f *Failure) SetHeld(held func(Difference) cty.Value) {
	for i, d := range f.Differences {
		f.Differences[i].Held = held(d)
	}
}

func (f *Failure) has(kind contract.Kind) bool {
	return slices.ContainsFunc(f.Violations, func(v contract.Violation) bool { return v.Kind == kind })
}

// The checks below decode only the attributes that can be at fault. They run on every live reply.

func replyOf(fields schema.Object, reply wire.Reply, names []string) contract.Reply {
	return contract.Reply{State: Part(fields, reply.State, names), RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy}
}

// withReplacing adds the attributes that force a replacement, and returns each name once.
func withReplacing(fields schema.Object, names []string, replies ...wire.Reply) []string {
	for _, reply := range replies {
		for _, path := range reply.RequiresReplace {
			if len(path) > 0 && !value.IsItemStep(path[0]) && fields[keyOf(path[0])] != nil {
				names = append(names, keyOf(path[0]))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// ActionOf returns what a plan does.
func ActionOf(fields schema.Object, plan wire.Messages) contract.Action {
	names := withReplacing(fields, plan.Reply.State.Differing(plan.Request.Prior), plan.Reply)
	return contract.PlanAction(fields.Only(names), Part(fields, plan.Request.Prior, names), Part(fields, plan.Reply.State, names), plan.Reply.RequiresReplace)
}

func (t Type) judgePlan(plan wire.Messages, at Stage) *Failure {
	prior, config, planned := plan.Request.Prior, plan.Request.Config, plan.Reply.State
	if plan.Request.Planned.IsNull() {
		return nil
	}
	var names []string
	for name, field := range t.Fields {
		raw := string(planned.Raw(name))
		fine := plan.Reply.Legacy || raw == string(config.Raw(name)) || field.Computed && config.Lacks(name)
		if field.WriteOnly && !planned.Lacks(name) || !field.WriteOnly && !fine {
			names = append(names, name)
		}
	}
	if !prior.IsNull() {
		names = withReplacing(t.Fields, names, plan.Reply)
	}
	if len(names) == 0 && !planned.IsNull() {
		return nil
	}
	verdict := contract.JudgePlan(t.Fields.Only(names), Part(t.Fields, prior, names), Part(t.Fields, config, names), replyOf(t.Fields, plan.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &Failure{Verdict: verdict, Stage: at, UnknownInput: config.HasUnknown()}
	for _, d := range (Comparison{Type: t, Before: config, After: planned, Config: config}).Differences() {
		if f.violates(d) && (!d.Before.IsNull() || !t.Fields.InComputed(d.Path)) {
			f.Differences = append(f.Differences, d)
		}
	}
	return f
}

func (f *Failure) violates(d Difference) bool {
	return slices.ContainsFunc(f.Violations, func(v contract.Violation) bool { return len(v.Path) > 0 && Related(v.Path, d.Path) })
}

// JudgeReplan returns nil if core accepts the re-plan final.
func (t Type) JudgeReplan(first, final wire.Messages) *Failure {
	if f := t.judgePlan(final, Replanning); f != nil {
		return f
	}
	prior, config, earlier, later := final.Request.Prior, first.Request.Config, first.Reply.State, final.Reply.State
	names := earlier.Differing(later)
	if !prior.IsNull() {
		names = slices.Concat(names, earlier.Differing(prior), later.Differing(prior))
	}
	names = withReplacing(t.Fields, names, first.Reply, final.Reply)
	verdict := contract.JudgeReplan(t.Fields.Only(names), Part(t.Fields, prior, names), Part(t.Fields, final.Request.Config, names),
		replyOf(t.Fields, first.Reply, names), replyOf(t.Fields, final.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &Failure{Verdict: verdict, Stage: Replanning, ConfigChanges: t.ConfigChanges(first, final), UnknownInput: config.HasUnknown()}
	if ActionOf(t.Fields, first) == contract.Update {
		f.Replacing = slices.DeleteFunc(withReplacing(t.Fields, nil, final.Reply), func(name string) bool {
			return !config.HoldsUnknown(name) || t.Fields[name].WriteOnly
		})
	}
	found := Comparison{Type: t, Before: earlier, After: later, Config: config, filling: true}.Differences()
	f.Differences = slices.DeleteFunc(found, func(d Difference) bool { return !f.violates(d) })
	return f
}

// ConfigChanges returns where the later configuration does more than fill in the unknowns of the first.
func (t Type) ConfigChanges(first, final wire.Messages) []Difference {
	return Comparison{Type: t, Before: first.Request.Config, After: final.Request.Config, Config: final.Request.Config, filling: true}.Differences()
}

// checksResult reports whether an Apply's result is judged. An error rules that out, except for the Framework's own error
// about an unknown in the result, which is core's check made early.
func checksResult(apply wire.Messages) bool {
	return apply.Err == nil && !slices.ContainsFunc(apply.Reply.Diagnostics, func(d wire.Diagnostic) bool {
		return d.Severity == wire.Error && (d.Summary != string(contract.InvalidResult) || !apply.Reply.State.HasUnknown())
	})
}

func (t Type) judgeApply(apply wire.Messages) *Failure {
	planned, actual := apply.Request.Planned, apply.Reply.State
	unknownLeft := actual.HasUnknown()
	var names []string
	for name, field := range t.Fields {
		fine := apply.Reply.Legacy || planned.IsUnknown(name) || string(planned.Raw(name)) == string(actual.Raw(name))
		if unknownLeft || !fine || field.WriteOnly && !actual.Lacks(name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 && planned.IsNull() == actual.IsNull() {
		return nil
	}
	verdict := contract.JudgeApply(t.Fields.Only(names), Part(t.Fields, planned, names), replyOf(t.Fields, apply.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &Failure{Verdict: verdict, Stage: Applying}
	for _, v := range verdict.Violations {
		if v.Kind == contract.UnknownLeft {
			f.Differences = append(f.Differences, Difference{Path: v.Path, Before: cty.DynamicVal, After: cty.DynamicVal})
		}
	}
	if apply.Reply.Legacy {
		return f
	}
	// Core stops at an unknown, and would find the rest only once that is repaired.
	for _, d := range t.ResultDifferences(apply) {
		if d.After.IsKnown() && (unknownLeft || f.violates(d)) {
			f.Differences = append(f.Differences, d)
		}
	}
	return f
}

// ResultDifferences returns where a result does more than fill in the unknowns of its plan, whether or not core minds.
func (t Type) ResultDifferences(apply wire.Messages) []Difference {
	found := Comparison{Type: t, Before: apply.Request.Planned, After: apply.Reply.State, Config: apply.Request.Config, InDocuments: true, filling: true}.Differences()
	edited := t.edited(apply.Request)
	for i, d := range found {
		found[i].Held, found[i].Edited = d.HeldIn(apply.Request.Prior), edited
	}
	return found
}

// edited names the attributes that an update changes and that the provider does not set by itself. A create has none.
func (t Type) edited(apply wire.Request) []string {
	if apply.Prior.IsNull() || apply.Planned.IsNull() {
		return nil
	}
	return slices.DeleteFunc(apply.Planned.Differing(apply.Prior), func(name string) bool {
		field := t.Fields[name]
		if field == nil || field.Computed && apply.Config.Lacks(name) {
			return true
		}
		before, after := attributeOf(apply.Prior, name), attributeOf(apply.Planned, name)
		// SDKv2 spells a value that is not set in several ways.
		return value.Same(before, after) || value.OnlyZeros(before) && value.OnlyZeros(after)
	})
}

// Course is what core sent and got at each stage of a change, in the trace or in a replay.
type Course [Stages]*wire.Messages

// Rejection returns the error that core stops at, if any.
func (t Type) Rejection(c Course) *Failure {
	for i, m := range c {
		var f *Failure
		switch at := Stage(i); {
		case m == nil:
		case m.Reply.Deferred:
			return nil
		case at == Applying && withoutResult(*m) != nil:
			f = withoutResult(*m)
		case at == Applying && checksResult(*m):
			f = t.judgeApply(*m)
			if read := c[Reading]; f != nil && read != nil {
				// A value that this plan's Read brought in was never configured.
				f.SetHeld(func(d Difference) cty.Value { return d.HeldIn(read.Request.Prior) })
			}
		case !m.Accepted():
			f = &Failure{Verdict: contract.Verdict{Failure: ProviderError}, Stage: at, UnknownInput: m.Request.Config.HasUnknown()}
			if at != Reading && at != Applying {
				f = cmp.Or(ownerStop(*m, at), t.ambiguousItems(*m, at), f)
			}
		case at == Replanning && c[Planning] != nil:
			f = t.JudgeReplan(*c[Planning], *m)
		case at != Reading:
			f = t.judgePlan(*m, at)
		}
		if f != nil {
			return f
		}
	}
	return nil
}
