// Package diagnose goes from what core would reject to its cause, and to a draft of the rule for it.
// It works on live replies and on recorded ones alike.
package diagnose

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// The failures that are not one of core's four errors.
const (
	ProviderError contract.Failure = "The provider returned an error"
	Unfinished    contract.Failure = "The call did not end"
	EndlessDiff   contract.Failure = "A diff that never ends"
	StaleValue    contract.Failure = "A value changed after it was planned as known"
)

// Failure is what went wrong with a change, at the first stage where something did.
type Failure struct {
	contract.Verdict
	Stage       Stage
	Differences []Difference
	// ConfigChanges are the places where the re-plan's configuration is not what the first plan had.
	ConfigChanges []Difference
	// unknownInput says that the first plan's configuration held an unknown.
	unknownInput bool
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
			if len(path) > 0 && !isItem(path[0]) && fields[keyOf(path[0])] != nil {
				names = append(names, keyOf(path[0]))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func ActionOf(fields schema.Object, plan wire.Messages) contract.Action {
	names := withReplacing(fields, plan.Reply.State.Differing(plan.Request.Prior), plan.Reply)
	return contract.PlanAction(fields.Only(names), Part(fields, plan.Request.Prior, names), Part(fields, plan.Reply.State, names), plan.Reply.RequiresReplace)
}

func judgePlan(fields schema.Object, plan wire.Messages, at Stage) *Failure {
	prior, config, planned := plan.Request.Prior, plan.Request.Config, plan.Reply.State
	if plan.Request.Planned.IsNull() {
		return nil
	}
	var names []string
	for name, field := range fields {
		raw := string(planned.Raw(name))
		fine := plan.Reply.Legacy || raw == string(config.Raw(name)) || field.Computed && config.Lacks(name)
		if field.WriteOnly && !planned.Lacks(name) || !field.WriteOnly && !fine {
			names = append(names, name)
		}
	}
	if !prior.IsNull() {
		names = withReplacing(fields, names, plan.Reply)
	}
	if len(names) == 0 && !planned.IsNull() {
		return nil
	}
	verdict := contract.JudgePlan(fields.Only(names), Part(fields, prior, names), Part(fields, config, names), replyOf(fields, plan.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &Failure{Verdict: verdict, Stage: at, unknownInput: config.HasUnknown()}
	for _, d := range (Comparison{Fields: fields, Before: config, After: planned, Config: config}).Differences() {
		if f.violates(d) && (!d.Before.IsNull() || !fields.InComputed(d.Path)) {
			f.Differences = append(f.Differences, d)
		}
	}
	return f
}

func (f *Failure) violates(d Difference) bool {
	return slices.ContainsFunc(f.Violations, func(v contract.Violation) bool { return len(v.Path) > 0 && Related(v.Path, d.Path) })
}

func JudgeReplan(fields schema.Object, first, final wire.Messages) *Failure {
	if f := judgePlan(fields, final, Replanning); f != nil {
		return f
	}
	prior, config, earlier, later := final.Request.Prior, first.Request.Config, first.Reply.State, final.Reply.State
	names := earlier.Differing(later)
	if !prior.IsNull() {
		names = slices.Concat(names, earlier.Differing(prior), later.Differing(prior))
	}
	names = withReplacing(fields, names, first.Reply, final.Reply)
	verdict := contract.JudgeReplan(fields.Only(names), Part(fields, prior, names), Part(fields, final.Request.Config, names),
		replyOf(fields, first.Reply, names), replyOf(fields, final.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &Failure{Verdict: verdict, Stage: Replanning, ConfigChanges: ConfigChanges(fields, first, final), unknownInput: config.HasUnknown()}
	found := Comparison{Fields: fields, Before: earlier, After: later, Config: config, filling: true}.Differences()
	f.Differences = slices.DeleteFunc(found, func(d Difference) bool { return !f.violates(d) })
	return f
}

func ConfigChanges(fields schema.Object, first, final wire.Messages) []Difference {
	return Comparison{Fields: fields, Before: first.Request.Config, After: final.Request.Config, Config: final.Request.Config, filling: true}.Differences()
}

// checksResult reports whether core checks a result. The Framework reports an unknown by itself, in core's words.
func checksResult(apply wire.Messages) bool {
	return apply.Err == nil && !slices.ContainsFunc(apply.Reply.Diagnostics, func(d wire.Diagnostic) bool {
		return d.Severity == wire.Error && (d.Summary != string(contract.InvalidResult) || !apply.Reply.State.HasUnknown())
	})
}

func judgeApply(fields schema.Object, apply wire.Messages) *Failure {
	planned, actual := apply.Request.Planned, apply.Reply.State
	unknownLeft := actual.HasUnknown()
	var names []string
	for name, field := range fields {
		fine := apply.Reply.Legacy || planned.IsUnknown(name) || string(planned.Raw(name)) == string(actual.Raw(name))
		if unknownLeft || !fine || field.WriteOnly && !actual.Lacks(name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 && planned.IsNull() == actual.IsNull() {
		return nil
	}
	verdict := contract.JudgeApply(fields.Only(names), Part(fields, planned, names), replyOf(fields, apply.Reply, names))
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
	for _, d := range ResultDifferences(fields, apply) {
		if d.After.IsKnown() && (unknownLeft || f.violates(d)) {
			f.Differences = append(f.Differences, d)
		}
	}
	return f
}

func ResultDifferences(fields schema.Object, apply wire.Messages) []Difference {
	found := Comparison{Fields: fields, Before: apply.Request.Planned, After: apply.Reply.State, Config: apply.Request.Config, filling: true}.Differences()
	for i, d := range found {
		found[i].Held = FirstAt(apply.Request.Prior, d.Path)
	}
	return found
}

// Course is what core sent and got at each stage of a change, in the trace or in a replay.
type Course [Stages]*wire.Messages

// Rejection returns the error that core stops at, if any.
func (c Course) Rejection(fields schema.Object) *Failure {
	for i, m := range c {
		var f *Failure
		switch at := Stage(i); {
		case m == nil:
		case m.Reply.Deferred:
			return nil
		case at == Applying && checksResult(*m):
			f = judgeApply(fields, *m)
		case !m.Accepted():
			f = &Failure{Verdict: contract.Verdict{Failure: ProviderError}, Stage: at}
		case at == Replanning && c[Planning] != nil:
			f = JudgeReplan(fields, *c[Planning], *m)
		case at != Reading:
			f = judgePlan(fields, *m, at)
		}
		if f != nil {
			return f
		}
	}
	return nil
}
