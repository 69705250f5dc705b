package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Account is a change in the last plan that is no failure, in all the resources that have just the same.
type Account struct {
	Provider string          `json:"provider,omitempty"`
	Type     string          `json:"type"`
	Action   contract.Action `json:"action"`
	Paths    []string        `json:"paths,omitempty"`
	// Verdict is "a real change", or why there is no rule.
	Verdict string `json:"verdict"`
	Whence
}

const realChange = "a real change"

// accounts lists what each provider's last plan changes, but for what a finding or a note is about.
func (e *explainer) accounts() []Account {
	lastRun := map[string]int{}
	for _, c := range e.Changes {
		if plan := c.Steps[diagnose.Planning]; plan != nil {
			lastRun[plan.Process.Provider] = max(lastRun[plan.Process.Provider], plan.Run)
		}
	}
	var all merger[Account, *Account]
	// Core plans a replacement once more as a create.
	replaced := map[string]int{}
	for _, c := range e.Changes {
		plan, accepted := c.Plan()
		if !accepted || c.Steps[diagnose.Planning].Run != lastRun[c.First().Process.Provider] {
			continue
		}
		action, config := diagnose.ActionOf(c.First().Schema, plan), c.First().Type+string(plan.Request.Config.Bytes())
		if action == contract.Replace {
			replaced[config]++
		}
		if action == contract.Create && replaced[config] > 0 {
			replaced[config]--
		} else if account, needed := e.account(c, action); needed {
			all.add(account)
		}
	}
	return all.list()
}

func (e *explainer) account(c *history.Change, action contract.Action) (Account, bool) {
	today, applied := e.today[c], c.Steps[diagnose.Applying] != nil
	account := Account{
		Provider: c.First().Process.Provider, Type: c.First().Type, Action: action, Verdict: realChange,
		Paths: e.pathsOf(c, today.real), Whence: Whence{Calls: []string{c.Steps[diagnose.Planning].Call().ID()}},
	}
	switch {
	case action == contract.NoOp:
		return account, false
	case e.lagging[c]:
		account.Verdict = "it may follow a value that changed after it was planned"
	case len(today.real) > 0 && e.failures[c] != nil:
		// The finding may be all that forces a replacement.
		account.Action = contract.Update
		if plan, _ := c.Plan(); forcesReplacement(plan, today.real) {
			account.Action = action
		}
	case len(today.real) > 0:
	case len(today.unclear) > 0 && applied:
		account.Paths, account.Verdict = e.pathsOf(c, today.unclear), "it was applied, and the next plan will show whether it comes back"
	case len(today.unclear) > 0 || e.failures[c] != nil || e.repaired[c]:
		return account, false
	case action == contract.Update || action == contract.Replace:
		plan, _ := c.Plan()
		all := diagnose.Comparison{Type: e.typeOf(c), Before: plan.Request.Prior, After: plan.Reply.State, Config: plan.Request.Config}.Differences()
		account.Paths = e.pathsOf(c, slices.DeleteFunc(all, func(d diagnose.Difference) bool { return !d.After.IsKnown() && !d.Written }))
		if today.lack != "" && !plan.Request.Config.HasUnknown() {
			account.Verdict = "the trace cannot show what today's rules make of it"
		}
	}
	return account, true
}

// unclearNote never advises an apply without saying what it would replace or remove.
func (e *explainer) unclearNote(c *history.Change, unclear []diagnose.Difference) string {
	note := fmt.Sprintf("The plan changes %s at %s. One plan cannot tell a real change from a diff that never ends", c.First().Type, some(e.pathsOf(c, unclear)))
	plan, _ := c.Plan()
	if diagnose.ActionOf(c.First().Schema, plan) == contract.Replace {
		return note + ". This plan destroys the resource and makes a new one, so do not apply it just to find out. " +
			"If the two sides mean the same, write an equivalent rule; if the value is somebody else's, an ignore."
	}
	note += ": apply it and plan again, both recorded as this plan was."
	removals := slices.DeleteFunc(slices.Clone(unclear), func(d diagnose.Difference) bool {
		return !d.After.IsKnown() || diagnose.IsEmpty(d.Before) || !diagnose.IsEmpty(d.After) && len(d.OnlyBefore) == 0
	})
	if len(removals) > 0 {
		return note + fmt.Sprintf(" Mind that the apply removes from the server what it has extra at %s.", some(e.pathsOf(c, removals))) +
			e.insteadOfRemoving(c, removals)
	}
	return note + " The apply overwrites what the server has there."
}

// insteadOfRemoving offers the rules that leave on the server what Terraform never wrote there. Where two resources
// manage one value, each apply undoes the last, and no two plans in a row are alike.
func (e *explainer) insteadOfRemoving(c *history.Change, removals []diagnose.Difference) string {
	endless := &diagnose.Failure{Verdict: contract.Verdict{Failure: diagnose.EndlessDiff}, Stage: diagnose.Planning}
	var hints []string
	for _, d := range removals {
		found := e.drafter(c).Remedy(endless, d)
		if found.Advice == "" && len(found.Drafts) > 0 && !slices.ContainsFunc(found.Drafts, func(d diagnose.Draft) bool { return d.Verb != rules.Ignore }) {
			hints = append(hints, diagnose.Hint(found.Drafts))
		}
	}
	if len(hints) == 0 {
		return ""
	}
	slices.Sort(hints)
	return " If another resource or a controller puts it there, do not apply, but add: " + strings.Join(slices.Compact(hints), "; ")
}

func (s *study) pathsOf(c *history.Change, differences []diagnose.Difference) []string {
	paths := make([]cty.Path, len(differences))
	for i, d := range differences {
		paths[i] = s.drafter(c).Shown(d)
	}
	return value.PathNames(paths)
}

func forcesReplacement(plan wire.Messages, differences []diagnose.Difference) bool {
	return slices.ContainsFunc(differences, func(d diagnose.Difference) bool {
		return slices.ContainsFunc(plan.Reply.RequiresReplace, func(path cty.Path) bool { return diagnose.Related(path, d.Path) })
	})
}
