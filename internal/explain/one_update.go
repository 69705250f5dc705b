package explain

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/normalize"
)

// A spelling that can carry meaning never cancels a difference between the configuration and state. So where state has
// the server's spelling from before the rule, one update is planned, and its result puts the user's spelling into state.

const (
	oneUpdate = "State holds the server's spelling, so the next plan still shows this change. Apply it once: from then on state keeps your spelling."
	// afterOneUpdate is what a trace lacks to prove such a rule.
	afterOneUpdate = "the plan after one update under the rule"
)

// isLeftToAnUpdate reports whether a difference is in state already, and a rule will forgive its spelling once it is written.
func (e evidence) isLeftToAnUpdate(d diagnose.Difference, draft diagnose.Draft) bool {
	forgives := func(verb *normalize.Verb) bool {
		asDocument := diagnose.Draft{Verb: normalize.Document, Path: draft.Path}
		return (verb.CanHideAnEdit() || d.Document.Format != "") && (draft.IsIn(verb) || draft.Spelling.IsLayout() && asDocument.IsIn(verb))
	}
	return !cameWithRead(d) && slices.ContainsFunc(e.rules, func(rule *rules.Rule) bool {
		return slices.ContainsFunc(rule.Verbs, forgives) && (rule.When == nil || !e.holds(rule.When).RawEquals(cty.False))
	})
}

func (e evidence) holds(when *normalize.Condition) cty.Value {
	return e.judgeFreely().Holds(when, diagnose.Part(e.drafter.Fields, e.plan.Request.Prior, when.Names).AsValueMap())
}

// takesOneUpdate reports whether the plan with all the drafts still changes a place of a diff that never ended.
func (e *explainer) takesOneUpdate(c *history.Change, f *diagnose.Failure) bool {
	return f.Failure == diagnose.EndlessDiff && slices.ContainsFunc(e.final[c].real, func(left diagnose.Difference) bool {
		return slices.ContainsFunc(f.Differences, func(d diagnose.Difference) bool { return diagnose.Related(d.Path, left.Path) })
	})
}
