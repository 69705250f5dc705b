package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

func (e *explainer) conclude(c *history.Change, f *diagnose.Failure) Finding {
	p, final := e.proposals[c], e.final[c]
	found := e.finding(c, f, Proven)
	found.Rules = namesIn(p.Addition, e.presets)
	if found.MendedByAuto, found.AutoWouldMend = e.wasMendedByAuto(c), e.autoWouldMend(c); found.MendedByAuto {
		found.Advice = append(found.Advice, mendedByAuto)
	}
	var advice []string
	pending := ""
	switch {
	case e.isShared(c) && len(p.Advice) == 0 && (final.failure == nil || final.failsWith(diagnose.EndlessDiff)):
		advice, pending = []string{sharedOwner}, afterOneUpdate
	case final.failure != nil:
		found.Status = Fails
		if stop := diagnose.OwnerAdvice(final.failure.Failure); stop != "" {
			p.Advise(stop)
		}
		if slices.Contains(p.Advice, diagnose.LostResource) {
			bound, _ := e.rulesFor(c, diagnose.Addition{})
			p.Advise(readAgain(c.First().Type, c.First().Schema, rules.Set{Rules: bound}, e.directory))
		}
		advice = p.Advice
	case diagnose.OwnerAdvice(f.Failure) != "":
		advice = append([]string{"Today's rules may settle this, so plan again. If that plan stops too:"}, p.Advice...)
	case e.takesOneUpdate(c, f) && len(p.Advice) == 0:
		advice, pending = []string{oneUpdate}, afterOneUpdate
	case len(e.producers[c]) > 0:
		advice = e.blameProducers(e.producers[c])
	case f.Failure == diagnose.ProviderError && p.Empty() && final.lack != "" && (f.Stage == diagnose.Reading || final.lack != unanswered(wire.Read)):
		advice = []string{"This is the provider's own error. Today's rules change the call that failed, and may cure the error. To see, run the command again."}
	case len(p.Advice) > 0 && final.lack != "":
		found.Status, advice = Fails, p.Advice
	case len(e.laggedBy[c]) > 0:
		advice = []string{fmt.Sprintf("A resource that uses such a value lags one apply behind, so the next plan changes %s. "+
			"If you made that change yourself, you need no rule.", some(e.laggedBy[c]))}
	case f.Failure == diagnose.StaleValue:
		advice = []string{"Terraform lets this provider change a planned value, and blames whatever used the value, such as a terraform_data " +
			"or an output. If Terraform reported no inconsistent plan, you need no rule."}
	case f.Failure == diagnose.EndlessDiff && slices.ContainsFunc(p.Drafts, func(d diagnose.Draft) bool { return d.Verb == normalize.Ignore }):
		advice = []string{"The rule leaves these values to whoever wrote them. If you removed them yourself, or they should not be there, " +
			"leave the rule out and apply the plan, " + harmOf(c) + "."}
	}
	if f.Stage == diagnose.Applying && f.Failure != diagnose.StaleValue && f.Failure != diagnose.ProviderError && f.Refusal() == "" {
		// Without state, a create that failed and was not planned again is taken to be tainted still.
		instance, inState := e.instanceOf(c)
		createFailed := !found.MendedByAuto && c.Steps[diagnose.Applying].Core().Request.Prior.IsNull()
		if instance.Tainted || !inState && c.Later == nil && createFailed {
			advice, found.Commands = append(advice, tainted), []string{command(found.Provider, "untaint", cmp.Or(instance.Address, "ADDRESS"))}
		}
	}
	if lack := cmp.Or(final.lack, pending, e.doubts[ruledOf(c)], e.leftInNextPlan(c, f)); found.Status == Proven && lack != "" {
		found.Status, found.Lacks = Unproven, lack
	}
	found.Advice = append(found.Advice, advice...)
	return found
}

const tainted = "Terraform has marked the new resource as tainted, so the next apply would destroy it and make another. To keep the resource, run the `untaint` command below."

func harmOf(c *history.Change) string {
	if plan, _ := c.Plan(); diagnose.ActionOf(c.First().Schema, plan) == contract.Replace {
		return "which destroys the resource and makes a new one"
	}
	return "which undoes them"
}

// leftInNextPlan returns what the proof of a draft lacks if core would accept the change, but a plan of the same
// configuration would still not be empty.
func (e *explainer) leftInNextPlan(c *history.Change, f *diagnose.Failure) string {
	var left []diagnose.Difference
	if f.Failure == diagnose.EndlessDiff {
		left = e.final[c].unclear
	} else if next := c.Later; next != nil && next.Repeats() && e.final[next].failure != nil {
		left = e.final[next].failure.Differences
	} else if next != nil && next.Repeats() {
		left = e.final[next].unclear
	}
	if len(left) == 0 {
		return ""
	}
	return "a sign that the next plan is empty, since it would still change " + some(e.pathsOf(c, left))
}

func (e *explainer) blameProducers(producers []*history.Change) []string {
	var types []string
	for _, c := range producers {
		types = append(types, c.First().Type)
	}
	slices.Sort(types)
	return []string{fmt.Sprintf("This resource is not at fault: its input changed after the plan. The cause is in %s, and the rule goes there.",
		strings.Join(slices.Compact(types), " or "))}
}

func namesIn(added diagnose.Addition, presets []preset) []string {
	var names []string
	for _, p := range presets {
		if slices.Contains(added.Presets, p.name) {
			names = append(names, fmt.Sprintf("preset %s (%s)", p.name, strings.Trim(strings.ReplaceAll(fmt.Sprint(p.verbs), " ", ", "), "[]")))
		}
	}
	return append(names, added.Headers()...)
}
