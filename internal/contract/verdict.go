package contract

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

// Failure is the summary of one of core's errors.
type Failure string

// The four errors that core blames on a provider's reply. These summaries are all that this package keeps of core's
// messages, since the errors are recognised by them. For WriteOnlyReturned, each core has summaries of its own.
const (
	InvalidPlan        Failure = "Provider produced invalid plan"
	InconsistentPlan   Failure = "Provider produced inconsistent final plan"
	InconsistentResult Failure = "Provider produced inconsistent result after apply"
	InvalidResult      Failure = "Provider returned invalid result object after apply"
)

// Reply is what core reads from a reply to Plan or Apply that has no error of its own.
type Reply struct {
	State           cty.Value
	RequiresReplace []cty.Path
	// Legacy is the reply's legacy_type_system flag.
	Legacy bool
}

// Verdict is the error that core stops at, and its reasons. It is zero if core accepts the reply.
type Verdict struct {
	Failure    Failure
	Violations []Violation
}

func verdict(failure Failure, violations []Violation) Verdict {
	if len(violations) == 0 {
		return Verdict{}
	}
	return Verdict{failure, violations}
}

// JudgePlan runs core's checks on a plan of a whole resource, in core's order.
func JudgePlan(s schema.Object, prior, config cty.Value, plan Reply) Verdict {
	violations := CheckWriteOnly(s, plan.State)
	if violations == nil && !plan.Legacy {
		violations = CheckPlan(s, prior, config, plan.State)
	}
	if violations == nil {
		violations = CheckReplacePaths(prior, plan.State, plan.RequiresReplace)
	}
	return verdict(InvalidPlan, violations)
}

// JudgeReplan runs core's checks on the plan made during apply, whose request held prior and config. For a
// replacement, prior is null and first is the plan of the create half.
func JudgeReplan(s schema.Object, prior, config cty.Value, first, final Reply) Verdict {
	if alone := JudgePlan(s, prior, config, final); alone.Failure != "" {
		return alone
	}
	var f findings
	was := PlanAction(s, prior, first.State, first.RequiresReplace)
	if now := PlanAction(s, prior, final.State, final.RequiresReplace); !was.MayBecome(now) {
		f.add(nil, ActionChanged, "the action was %s, and is now %s", was, now)
	}
	return verdict(InconsistentPlan, slices.Concat(f.violations, CheckCompatible(s, first.State, final.State)))
}

// JudgeApply runs core's checks on the result of applying planned, which is null for a delete.
func JudgeApply(s schema.Object, planned cty.Value, result Reply) Verdict {
	if violations := slices.Concat(CheckWriteOnly(s, result.State), CheckResult(result.State)); len(violations) > 0 {
		return Verdict{InvalidResult, violations}
	}
	var f findings
	switch {
	case planned.IsNull() && !result.State.IsNull():
		f.add(nil, ObjectPresent, "the resource is still there after its delete")
	case !result.Legacy:
		return verdict(InconsistentResult, CheckCompatible(s, planned, result.State))
	case !planned.IsNull() && result.State.IsNull():
		f.add(nil, ObjectAbsent, "the resource is gone after a create or an update")
	}
	return verdict(InvalidResult, f.violations)
}
