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

// planReading is what is left of a plan that core accepts, besides a diff that never ends.
type planReading struct {
	// unclear are differences that may recur, where the trace cannot tell yet. real are the user's own changes.
	unclear, real []diagnose.Difference
}

// endless judges a resource's last plan. A plan that changes something is normal, so it takes evidence to call it a failure.
func (s *study) endless(c *history.Change, taken diagnose.Course, r diagnose.Drafter, bound []*rules.Rule) (*diagnose.Failure, planReading) {
	plan := taken[diagnose.Planning]
	if plan == nil || !plan.Accepted() || plan.Request.Prior.IsNull() || plan.Request.Planned.IsNull() || plan.Request.Config.HasUnknown() ||
		c.Resource == nil || c.Resource.LastRun != c.Steps[diagnose.Planning].Run || diagnose.ActionOf(r.Fields, *plan) == contract.NoOp {
		return nil, planReading{}
	}
	past := diagnose.Past[wire.Object]{Stored: plan.Request.Prior}
	if taken[diagnose.Reading] != nil {
		past.Stored = taken[diagnose.Reading].Request.Prior
	}
	settled := c.Repeats()
	if settled {
		past.Planned = c.Previous.Steps[diagnose.Applying].Core().Request.Planned
	}
	all := diagnose.Comparison{Type: r.Type, Before: plan.Request.Prior, After: plan.Reply.State, Config: plan.Request.Config, Past: past, InDocuments: true}.Differences()

	f := &diagnose.Failure{Verdict: contract.Verdict{Failure: diagnose.EndlessDiff}, Stage: diagnose.Planning}
	var rest planReading
	switch causes := causesIn(all, plan.Reply.Legacy); {
	case len(causes) > 0:
		f.Differences, rest = evidence{study: s, change: c, drafter: r, rules: bound, failure: f, settled: settled, plan: *plan}.sort(causes)
	case settled && len(plan.Reply.RequiresReplace) == 0:
		f.Differences = all
	default:
		rest.unclear = all
	}
	if len(f.Differences) == 0 {
		return nil, rest
	}
	return f, rest
}

// causesIn leaves out what follows from any change: computed values become unknown, and the legacy SDK respells empty ones.
func causesIn(all []diagnose.Difference, legacy bool) []diagnose.Difference {
	causes := slices.DeleteFunc(slices.Clone(all), func(d diagnose.Difference) bool { return !d.After.IsKnown() })
	substantial := slices.DeleteFunc(slices.Clone(causes), func(d diagnose.Difference) bool { return value.OnlyZeros(d.Before) && value.OnlyZeros(d.After) })
	if legacy && len(substantial) > 0 {
		return substantial
	}
	return causes
}

// evidence is what the trace shows of one plan's differences.
type evidence struct {
	*study
	change  *history.Change
	drafter diagnose.Drafter
	rules   []*rules.Rule
	failure *diagnose.Failure
	// settled says that the last apply had this configuration.
	settled bool
	plan    wire.Messages
	// inLastPlan and inLastResult are what that apply was to change, and what its result changed, by place.
	inLastPlan, inLastResult map[string][]diagnose.Difference
}

func (e evidence) sort(causes []diagnose.Difference) (endless []diagnose.Difference, rest planReading) {
	if e.settled {
		last := e.change.Previous.Steps[diagnose.Applying].Core()
		planned := diagnose.Comparison{Type: e.drafter.Type, Before: last.Request.Prior, After: last.Request.Planned, Config: last.Request.Config, InDocuments: true}
		e.inLastPlan, e.inLastResult = byPlace(planned.Differences()), byPlace(e.drafter.ResultDifferences(last))
	}
	// maybeEdits are respellings that the user may have made.
	var maybeEdits []diagnose.Difference
	for _, d := range causes {
		d.Held = e.change.OnceHeld(d)
		respelling, respelled := e.drafter.Respelling(d)
		notByUser := e.settled || cameWithRead(d)
		harmless := respelled && e.keepsMeaning(d, respelling.Drafts[0]) && (e.settled || e.change.Steps[diagnose.Applying] == nil)
		switch {
		case respelled && e.isLeftToAnUpdate(d, respelling.Drafts[0]):
			rest.real = append(rest.real, d)
		case notByUser && (harmless || e.recurs(d) || e.addedByOthers(d)):
			endless = append(endless, d)
		case harmless && forcesReplacement(e.plan, []diagnose.Difference{d}):
			// It is worth a rule even beside a real change.
			endless = append(endless, d)
		case harmless:
			maybeEdits = append(maybeEdits, d)
		case notByUser || respelled:
			rest.unclear = append(rest.unclear, d)
		default:
			rest.real = append(rest.real, d)
		}
	}
	if len(rest.real) > 0 {
		rest.real = append(rest.real, maybeEdits...)
		return endless, rest
	}
	// Even if the user has just made one, a rule loses nothing.
	return append(endless, maybeEdits...), rest
}

func cameWithRead(d diagnose.Difference) bool {
	stored := d.Past.Stored
	return !value.Identical(stored, d.Before) && agree(d, stored, d.After)
}

// agree reports whether two values at the place of a difference are the same in what it is about. That is their number
// where items came or went, since what differs inside them is a difference of its own.
func agree(d diagnose.Difference, a, b cty.Value) bool {
	if len(d.OnlyBefore) != len(d.OnlyAfter) {
		return a.IsKnown() && b.IsKnown() && len(value.Items(a)) == len(value.Items(b))
	}
	return value.Identical(a, b) || diagnose.IsEmpty(a) && diagnose.IsEmpty(b)
}

// keepsMeaning reports whether a respelling is safe to draft at first sight. Any other may be one edit by hand.
func (e evidence) keepsMeaning(d diagnose.Difference, draft diagnose.Draft) bool {
	switch {
	case draft.Verb == rules.EmptyBlocks:
		return false
	case value.OnlyZeros(d.Before) && value.OnlyZeros(d.After):
		noZero := func(v cty.Value) bool { return v.IsNull() || value.IsContainer(v) && v.LengthInt() == 0 }
		removedByUser := !e.settled && e.change.Previous != nil && !d.HeldIn(e.change.Previous.Steps[diagnose.Applying].Core().Request.Config).IsNull()
		return noZero(d.Before) && noZero(d.After) || d.Config.IsNull() && !removedByUser && value.Identical(d.Past.Stored, d.Before)
	default:
		return draft.Spelling.IsLayout() && diagnose.IsDocument(d.Before) && diagnose.IsDocument(d.After)
	}
}

// recurs reports whether an apply has already failed to settle a difference: it was asked for the same, and either its
// result had the difference, or it was itself the answer to it. Once is drift, which an apply puts right.
func (e evidence) recurs(d diagnose.Difference) bool {
	if !e.settled || !agree(d, d.Past.Planned, d.After) {
		return false
	}
	place := value.PathName(value.WithoutItems(d.Path))
	inResult := slices.ContainsFunc(e.inLastResult[place], func(other diagnose.Difference) bool { return agree(d, other.After, d.Before) })
	return inResult || slices.ContainsFunc(e.inLastPlan[place], func(other diagnose.Difference) bool {
		return agree(d, other.Before, d.Before) || diagnose.IsEmpty(d.After) || e.change.Previous.Repeats()
	})
}

func byPlace(differences []diagnose.Difference) map[string][]diagnose.Difference {
	grouped := map[string][]diagnose.Difference{}
	for _, d := range differences {
		place := value.PathName(value.WithoutItems(d.Path))
		grouped[place] = append(grouped[place], d)
	}
	return grouped
}

// addedByOthers reports whether a plan removes keys that Terraform never wrote. That is taken for a controller's
// work at first sight, unless the user went on to apply.
func (e evidence) addedByOthers(d diagnose.Difference) bool {
	neverWritten := cameWithRead(d) || diagnose.IsEmpty(d.Past.Planned)
	return neverWritten && e.LastApply < e.change.Steps[diagnose.Planning].Run && e.drafter.Remedy(e.failure, d).AddedKeys
}
