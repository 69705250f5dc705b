package explain

import (
	"cmp"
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
	// unclear are the differences that may come back after an apply. real are the user's own edits.
	unclear, real []diagnose.Difference
}

// endless judges a resource's last plan. A plan that changes something is normal, so it takes evidence to call it a failure.
func (s *study) endless(c *history.Change, taken diagnose.Course, r diagnose.Drafter, bound []*rules.Rule) (*diagnose.Failure, planReading) {
	plan := taken[diagnose.Planning]
	if plan == nil || !plan.Accepted() || plan.Request.Prior.IsNull() || plan.Request.Planned.IsNull() || plan.Request.Config.HasUnknown() ||
		c.Resource == nil || c.Resource.LastRun != c.Steps[diagnose.Planning].Run || diagnose.ActionOf(r.Fields, *plan) == contract.NoOp {
		return nil, planReading{}
	}
	f := &diagnose.Failure{Verdict: contract.Verdict{Failure: diagnose.EndlessDiff}, Stage: diagnose.Planning}
	e := evidence{study: s, change: c, drafter: r, rules: bound, failure: f, plan: *plan}
	past := diagnose.Past[wire.Object]{Stored: cmp.Or(taken[diagnose.Reading], plan).Request.Prior}
	if c.Previous != nil && c.Previous.Steps[diagnose.Applying].Core().Accepted() {
		last := c.Previous.Steps[diagnose.Applying].Core()
		planned := diagnose.Comparison{Type: r.Type, Before: last.Request.Prior, After: last.Request.Planned, Config: last.Request.Config, InDocuments: true}
		past.Planned, e.inLastPlan, e.inLastResult = last.Request.Planned, byPlace(planned.Differences()), byPlace(r.ResultDifferences(last))
	}
	all := diagnose.Comparison{Type: r.Type, Before: plan.Request.Prior, After: plan.Reply.State, Config: plan.Request.Config, Past: past, InDocuments: true}.Differences()

	var rest planReading
	switch causes := causesIn(all, plan.Reply.Legacy); {
	case len(causes) > 0:
		f.Differences, rest = e.sort(causes)
	case c.Repeats() && len(plan.Reply.RequiresReplace) == 0:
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
	plan    wire.Messages
	// inLastPlan and inLastResult are what the resource's last apply was to change, and what its result changed, by place.
	// Both are nil if the trace has no apply that passed.
	inLastPlan, inLastResult map[string][]diagnose.Difference
}

func (e evidence) sort(causes []diagnose.Difference) (endless []diagnose.Difference, rest planReading) {
	for _, d := range causes {
		d.Held, d.FromServer = e.change.OnceHeld(d), e.isFromServer(d)
		respelling, respelled := e.drafter.Respelling(d)
		switch {
		case respelled && e.isLeftToAnUpdate(d, respelling.Drafts[0]):
			rest.real = append(rest.real, d)
		case d.FromServer && e.isLasting(d), respelled && e.replacesForNothing(d):
			endless = append(endless, d)
		case d.FromServer, e.change.Repeats():
			rest.unclear = append(rest.unclear, d)
		default:
			rest.real = append(rest.real, d)
		}
	}
	return endless, rest
}

// isFromServer is the one test of evidence. A difference is the server's if a Read or a result brought it in: the plan asks for
// just what state had before the Read, or for just what the last apply asked for. Any other difference may be the user's edit.
func (e evidence) isFromServer(d diagnose.Difference) bool {
	return cameWithRead(d) || e.lastApplyAskedFor(d)
}

func cameWithRead(d diagnose.Difference) bool {
	return !value.Identical(d.Past.Stored, d.Before) && asksFor(d, d.Past.Stored)
}

func (e evidence) lastApplyAskedFor(d diagnose.Difference) bool {
	return e.inLastPlan != nil && asksFor(d, d.Past.Planned)
}

// asksFor reports whether a plan asks for an earlier value. The user may have swapped one item for another, which keeps
// their number, so the earlier value must also lack the items that the plan removes.
func asksFor(d diagnose.Difference, earlier cty.Value) bool {
	return agree(d, earlier, d.After) && !slices.ContainsFunc(d.OnlyBefore, func(removed cty.Value) bool {
		return diagnose.CountItem(earlier, removed) > diagnose.CountItem(d.After, removed)
	})
}

// agree compares two values at the place of a difference. Where items came or went it compares only their number,
// since what differs inside the items is a difference of its own.
func agree(d diagnose.Difference, a, b cty.Value) bool {
	if len(d.OnlyBefore) != len(d.OnlyAfter) {
		return a.IsKnown() && b.IsKnown() && len(value.Items(a)) == len(value.Items(b))
	}
	return value.Identical(a, b) || diagnose.IsEmpty(a) && diagnose.IsEmpty(b)
}

// isLasting tells the server's habit from one edit by hand, which an apply puts right.
func (e evidence) isLasting(d diagnose.Difference) bool {
	found := e.drafter.Remedy(e.failure, d)
	_, respelled := e.drafter.Respelling(d)
	switch {
	case e.recurs(d), e.Theirs && !respelled && !found.Forbids:
		return true
	case e.change.Steps[diagnose.Applying] != nil:
		// The user went on to apply the plan, and the next plan will tell.
		return false
	case respelled:
		// Nobody edits by hand only the layout of a document, or null into an empty collection.
		isLayout := len(found.Drafts) > 0 && found.Drafts[0].Spelling.IsLayout() && diagnose.IsDocument(d.Before)
		return isLayout || isNothing(d.Before) && isNothing(d.After)
	}
	return found.AddedKeys
}

func isNothing(v cty.Value) bool { return v.IsNull() || value.IsContainer(v) && v.LengthInt() == 0 }

// replacesForNothing is the one case that needs no evidence: the plan would destroy the resource to turn a zero value
// that nobody configures into null, as after a provider's upgrade. Applying it to gather evidence would do the harm.
func (e evidence) replacesForNothing(d diagnose.Difference) bool {
	wasConfigured := e.change.Previous != nil && !d.HeldIn(e.change.Previous.Steps[diagnose.Applying].Core().Request.Config).IsNull()
	return value.OnlyZeros(d.Before) && !d.Written && !wasConfigured && forcesReplacement(e.plan, []diagnose.Difference{d})
}

// recurs reports whether an apply has already failed to settle a difference: the apply asked for the same value, and either
// its result had the difference, or its plan was to undo the same difference.
func (e evidence) recurs(d diagnose.Difference) bool {
	place := value.PathName(value.WithoutItems(d.Path))
	inResult := slices.ContainsFunc(e.inLastResult[place], func(other diagnose.Difference) bool { return agree(d, other.After, d.Before) })
	return e.lastApplyAskedFor(d) && (inResult || slices.ContainsFunc(e.inLastPlan[place], func(other diagnose.Difference) bool {
		return agree(d, other.Before, d.Before) || diagnose.IsEmpty(d.After) || e.change.Previous.Repeats()
	}))
}

func byPlace(differences []diagnose.Difference) map[string][]diagnose.Difference {
	grouped := map[string][]diagnose.Difference{}
	for _, d := range differences {
		place := value.PathName(value.WithoutItems(d.Path))
		grouped[place] = append(grouped[place], d)
	}
	return grouped
}
