package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// The other objects that a plan's differences are seen beside.
const (
	// stored is the state before this run's Read.
	stored = iota
	// lastPlanned and lastResult are those of the last apply, if that had this configuration.
	lastPlanned
	lastResult
)

// endless judges a plan that core accepts. A plan that changes something is normal, so it takes evidence to call it a
// failure: the last apply had the same configuration, or the difference came in with the Read. It also returns the
// differences that may recur, where the trace cannot tell yet.
func (h *study) endless(c *history.Change, taken diagnose.Course, r diagnose.Drafter) (f *diagnose.Failure, unclear []diagnose.Difference) {
	plan := taken[diagnose.Planning]
	if plan == nil || !plan.Accepted() || plan.Request.Prior.IsNull() || plan.Request.Planned.IsNull() || plan.Request.Config.HasUnknown() ||
		c.Resource == nil || c.Resource.LastRun != c.Steps[diagnose.Planning].Run || diagnose.ActionOf(r.Fields, *plan) == contract.NoOp {
		return nil, nil
	}
	others := []wire.Object{stored: plan.Request.Prior, lastPlanned: {}, lastResult: {}}
	if taken[diagnose.Reading] != nil {
		others[stored] = taken[diagnose.Reading].Request.Prior
	}
	settled := c.Repeats()
	if settled {
		last := c.Previous.Steps[diagnose.Applying].Core()
		others[lastPlanned], others[lastResult] = last.Request.Planned, last.Reply.State
	}
	all := diagnose.Comparison{Fields: r.Fields, Before: plan.Request.Prior, After: plan.Reply.State, Config: plan.Request.Config, Others: others}.Differences()

	f = &diagnose.Failure{Verdict: contract.Verdict{Failure: diagnose.EndlessDiff}, Stage: diagnose.Planning}
	// Any change makes computed values unknown, and the SDK respell empty ones, so those are a cause only by themselves.
	causes := slices.DeleteFunc(slices.Clone(all), func(d diagnose.Difference) bool { return !d.After.IsKnown() })
	substantial := slices.DeleteFunc(slices.Clone(causes), func(d diagnose.Difference) bool { return value.OnlyZeros(d.Before) && value.OnlyZeros(d.After) })
	if plan.Reply.Legacy && len(substantial) > 0 {
		causes = substantial
	}
	switch {
	case len(all) == 0:
		return nil, nil
	case len(causes) == 0 && settled && len(plan.Reply.RequiresReplace) == 0:
		f.Differences = all
		return f, nil
	case len(causes) == 0:
		return nil, all
	case (settled || c.Steps[diagnose.Applying] == nil) && !slices.ContainsFunc(causes, func(d diagnose.Difference) bool { return !diagnose.IsEmpty(d.Before) || !diagnose.IsEmpty(d.After) }):
		// Even if the user has just respelled an empty value, a rule loses nothing.
		f.Differences = causes
		return f, nil
	}

	for _, d := range causes {
		d.Held = c.OnceHeld(d.Path)
		_, respelled := r.Respelling(d)
		cameWithRead := !value.Identical(d.Others[stored], d.Before) && (value.Identical(d.Others[stored], d.After) || diagnose.IsEmpty(d.Others[stored]) && diagnose.IsEmpty(d.After))
		switch {
		case !settled && !cameWithRead && respelled:
			return nil, causes
		case !settled && !cameWithRead:
			// The user has changed something.
			return nil, nil
		case respelled, settled && recurs(c, d), h.addedByOthers(c, d, r.Remedy(f, d), cameWithRead):
			f.Differences = append(f.Differences, d)
		default:
			unclear = append(unclear, d)
		}
	}
	if len(f.Differences) == 0 {
		return nil, unclear
	}
	return f, nil
}

// recurs reports whether an apply has already failed to settle a difference: it was asked for the same, and either its
// result had the difference, or it was itself the answer to it. Once is drift, which an apply puts right.
func recurs(c *history.Change, d diagnose.Difference) bool {
	asked := d.Others[lastPlanned]
	if !value.Identical(asked, d.After) && (!diagnose.IsEmpty(asked) || !diagnose.IsEmpty(d.After)) {
		return false
	}
	if value.Identical(d.Others[lastResult], d.Before) {
		return true
	}
	last := c.Previous.Steps[diagnose.Applying]
	earlier := diagnose.Comparison{Fields: last.Schema, Before: last.Core().Request.Prior, After: last.Core().Request.Planned, Config: last.Core().Request.Config}
	return c.Previous.Repeats() && slices.ContainsFunc(earlier.Differences(), func(other diagnose.Difference) bool {
		return value.PathName(other.Path) == value.PathName(d.Path)
	})
}

// addedByOthers reports whether a plan removes keys that Terraform never wrote. That is taken for a controller's
// work at first sight, unless the user went on to apply.
func (h *study) addedByOthers(c *history.Change, d diagnose.Difference, found diagnose.Remedy, cameWithRead bool) bool {
	byKey := len(found.Drafts) > 0 && found.Drafts[0].Verb == rules.Ignore && found.Drafts[0].Key != nil
	neverWritten := cameWithRead || d.Others[lastPlanned] == cty.NilVal || diagnose.IsEmpty(d.Others[lastPlanned])
	return byKey && neverWritten && h.LastApply < c.Steps[diagnose.Planning].Run
}
