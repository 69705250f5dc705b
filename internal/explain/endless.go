package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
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
func (h *history) endless(c *change, taken course, r drafter) (f *failure, unclear []difference) {
	plan := taken[planning]
	if plan == nil || !accepted(*plan) || plan.Request.Prior.IsNull() || plan.Request.Planned.IsNull() || plan.Request.Config.HasUnknown() ||
		c.resource == nil || c.resource.lastRun != c.steps[planning].run || actionOf(r.fields, *plan) == contract.NoOp {
		return nil, nil
	}
	others := []wire.Object{stored: plan.Request.Prior, lastPlanned: {}, lastResult: {}}
	if taken[reading] != nil {
		others[stored] = taken[reading].Request.Prior
	}
	settled := c.repeats()
	if settled {
		last := c.previous.steps[applying].core
		others[lastPlanned], others[lastResult] = last.Request.Planned, last.Reply.State
	}
	all := comparison{fields: r.fields, before: plan.Request.Prior, after: plan.Reply.State, config: plan.Request.Config, others: others}.differences()

	f = &failure{Verdict: contract.Verdict{Failure: endlessDiff}, stage: planning}
	// Any change makes computed values unknown, and the SDK respell empty ones, so those are a cause only by themselves.
	causes := slices.DeleteFunc(slices.Clone(all), func(d difference) bool { return !d.after.IsKnown() })
	substantial := slices.DeleteFunc(slices.Clone(causes), func(d difference) bool { return value.OnlyZeros(d.before) && value.OnlyZeros(d.after) })
	if plan.Reply.Legacy && len(substantial) > 0 {
		causes = substantial
	}
	switch {
	case len(all) == 0:
		return nil, nil
	case len(causes) == 0 && settled && len(plan.Reply.RequiresReplace) == 0:
		f.differences = all
		return f, nil
	case len(causes) == 0:
		return nil, all
	case (settled || c.steps[applying] == nil) && !slices.ContainsFunc(causes, func(d difference) bool { return !isEmpty(d.before) || !isEmpty(d.after) }):
		// Even if the user has just respelled an empty value, a rule loses nothing.
		f.differences = causes
		return f, nil
	}

	for _, d := range causes {
		d.held = c.onceHeld(d.path)
		_, respelled := r.respelling(d)
		cameWithRead := !value.Identical(d.others[stored], d.before) && (value.Identical(d.others[stored], d.after) || isEmpty(d.others[stored]) && isEmpty(d.after))
		switch {
		case !settled && !cameWithRead && respelled:
			return nil, causes
		case !settled && !cameWithRead:
			// The user has changed something.
			return nil, nil
		case respelled, settled && c.recurs(d), h.addedByOthers(c, d, r.remedy(f, d), cameWithRead):
			f.differences = append(f.differences, d)
		default:
			unclear = append(unclear, d)
		}
	}
	if len(f.differences) == 0 {
		return nil, unclear
	}
	return f, nil
}

// repeats reports whether the change has the configuration that was last applied, without an error.
func (c *change) repeats() bool {
	if c.previous == nil || c.steps[planning] == nil {
		return false
	}
	last := c.previous.steps[applying].core
	return accepted(last) && sameObject(last.Request.Config, c.steps[planning].core.Request.Config)
}

// onceHeld returns what an earlier change configured at path, or what was in the state when the trace began.
func (c *change) onceHeld(path cty.Path) cty.Value {
	for earlier := c.previous; earlier != nil; earlier = earlier.previous {
		held := firstAt(earlier.steps[applying].core.Request.Config, path)
		if isEmpty(held) && earlier.previous == nil {
			held = firstAt(earlier.first().core.Request.Prior, path)
		}
		if !isEmpty(held) {
			return held
		}
	}
	return cty.NilVal
}

// recurs reports whether an apply has already failed to settle a difference: it was asked for the same, and either its
// result had the difference, or it was itself the answer to it. Once is drift, which an apply puts right.
func (c *change) recurs(d difference) bool {
	asked := d.others[lastPlanned]
	if !value.Identical(asked, d.after) && (!isEmpty(asked) || !isEmpty(d.after)) {
		return false
	}
	if value.Identical(d.others[lastResult], d.before) {
		return true
	}
	last := c.previous.steps[applying]
	earlier := comparison{fields: last.Schema, before: last.core.Request.Prior, after: last.core.Request.Planned, config: last.core.Request.Config}
	return c.previous.repeats() && slices.ContainsFunc(earlier.differences(), func(other difference) bool {
		return normalize.Format(other.path) == normalize.Format(d.path)
	})
}

// addedByOthers reports whether a plan removes keys that Terraform never wrote. That is taken for a controller's
// work at first sight, unless the user went on to apply.
func (h *history) addedByOthers(c *change, d difference, found remedy, cameWithRead bool) bool {
	byKey := len(found.drafts) > 0 && found.drafts[0].verb == rules.Ignore && found.drafts[0].key != nil
	neverWritten := cameWithRead || d.others[lastPlanned] == cty.NilVal || isEmpty(d.others[lastPlanned])
	return byKey && neverWritten && h.lastApply < c.steps[planning].run
}
