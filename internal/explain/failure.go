package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/wire"
)

// The failures that are not one of core's four errors.
const (
	providerError contract.Failure = "The provider returned an error"
	unfinished    contract.Failure = "The call did not end"
	endlessDiff   contract.Failure = "A diff that never ends"
	staleValue    contract.Failure = "A value changed after it was planned as known"
)

// failure is what went wrong with a change, at the first stage where something did.
type failure struct {
	contract.Verdict
	stage       stage
	differences []difference
	// configChanges are the places where the re-plan's configuration is not what the first plan had.
	configChanges []difference
	// unknownInput says that the first plan's configuration held an unknown.
	unknownInput bool
}

func (f *failure) has(kind contract.Kind) bool {
	return slices.ContainsFunc(f.Violations, func(v contract.Violation) bool { return v.Kind == kind })
}

// accepted reports whether core goes on to check a reply.
func accepted(m trace.Messages) bool { return m.Err == nil && !m.Reply.Failed() && !m.Reply.Deferred }

// The checks below decode only the attributes that can be at fault. They run on every live reply.

func replyOf(fields schema.Object, reply wire.Reply, names []string) contract.Reply {
	return contract.Reply{State: part(fields, reply.State, names), RequiresReplace: reply.RequiresReplace, Legacy: reply.Legacy}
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

func actionOf(fields schema.Object, plan trace.Messages) contract.Action {
	names := withReplacing(fields, plan.Reply.State.Differing(plan.Request.Prior), plan.Reply)
	return contract.PlanAction(fields.Only(names), part(fields, plan.Request.Prior, names), part(fields, plan.Reply.State, names), plan.Reply.RequiresReplace)
}

func judgePlan(fields schema.Object, plan trace.Messages, at stage) *failure {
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
	verdict := contract.JudgePlan(fields.Only(names), part(fields, prior, names), part(fields, config, names), replyOf(fields, plan.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &failure{Verdict: verdict, stage: at, unknownInput: config.HasUnknown()}
	for _, d := range (comparison{fields: fields, before: config, after: planned, config: config}).differences() {
		if f.violates(d) && (!d.before.IsNull() || !fields.InComputed(d.path)) {
			f.differences = append(f.differences, d)
		}
	}
	return f
}

func (f *failure) violates(d difference) bool {
	return slices.ContainsFunc(f.Violations, func(v contract.Violation) bool { return len(v.Path) > 0 && related(v.Path, d.path) })
}

func judgeReplan(fields schema.Object, first, final trace.Messages) *failure {
	if f := judgePlan(fields, final, replanning); f != nil {
		return f
	}
	prior, config, earlier, later := final.Request.Prior, first.Request.Config, first.Reply.State, final.Reply.State
	names := earlier.Differing(later)
	if !prior.IsNull() {
		names = slices.Concat(names, earlier.Differing(prior), later.Differing(prior))
	}
	names = withReplacing(fields, names, first.Reply, final.Reply)
	verdict := contract.JudgeReplan(fields.Only(names), part(fields, prior, names), part(fields, final.Request.Config, names),
		replyOf(fields, first.Reply, names), replyOf(fields, final.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &failure{Verdict: verdict, stage: replanning, configChanges: configChanges(fields, first, final), unknownInput: config.HasUnknown()}
	found := comparison{fields: fields, before: earlier, after: later, config: config, filling: true}.differences()
	f.differences = slices.DeleteFunc(found, func(d difference) bool { return !f.violates(d) })
	return f
}

func configChanges(fields schema.Object, first, final trace.Messages) []difference {
	return comparison{fields: fields, before: first.Request.Config, after: final.Request.Config, config: final.Request.Config, filling: true}.differences()
}

// checksResult reports whether core checks a result. The Framework reports an unknown by itself, in core's words.
func checksResult(apply trace.Messages) bool {
	return apply.Err == nil && !slices.ContainsFunc(apply.Reply.Diagnostics, func(d wire.Diagnostic) bool {
		return d.Severity == wire.Error && (d.Summary != string(contract.InvalidResult) || !apply.Reply.State.HasUnknown())
	})
}

func judgeApply(fields schema.Object, apply trace.Messages) *failure {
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
	verdict := contract.JudgeApply(fields.Only(names), part(fields, planned, names), replyOf(fields, apply.Reply, names))
	if verdict.Failure == "" {
		return nil
	}
	f := &failure{Verdict: verdict, stage: applying}
	for _, v := range verdict.Violations {
		if v.Kind == contract.UnknownLeft {
			f.differences = append(f.differences, difference{path: v.Path, before: cty.DynamicVal, after: cty.DynamicVal})
		}
	}
	if apply.Reply.Legacy {
		return f
	}
	// Core stops at an unknown, and would find the rest only once that is repaired.
	for _, d := range resultDifferences(fields, apply) {
		if d.after.IsKnown() && (unknownLeft || f.violates(d)) {
			f.differences = append(f.differences, d)
		}
	}
	return f
}

func resultDifferences(fields schema.Object, apply trace.Messages) []difference {
	found := comparison{fields: fields, before: apply.Request.Planned, after: apply.Reply.State, config: apply.Request.Config, filling: true}.differences()
	for i, d := range found {
		found[i].held = firstAt(apply.Request.Prior, d.path)
	}
	return found
}

// course is what core sent and got at each stage of a change, in the trace or in a replay.
type course [stages]*trace.Messages

func (c *change) recorded() (recorded course) {
	for at, s := range c.steps {
		if s != nil {
			recorded[at] = &s.core
		}
	}
	return recorded
}

// rejection returns the error that core stops at, if any.
func (c course) rejection(fields schema.Object) *failure {
	for i, m := range c {
		var f *failure
		switch at := stage(i); {
		case m == nil:
		case m.Reply.Deferred:
			return nil
		case at == applying && checksResult(*m):
			f = judgeApply(fields, *m)
		case !accepted(*m):
			f = &failure{Verdict: contract.Verdict{Failure: providerError}, stage: at}
		case at == replanning && c[planning] != nil:
			f = judgeReplan(fields, *c[planning], *m)
		case at != reading:
			f = judgePlan(fields, *m, at)
		}
		if f != nil {
			return f
		}
	}
	return nil
}
