package explain

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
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

// accounts lists the changes in each provider's last plan that no finding or note is about.
func (e *explainer) accounts() []Account {
	lastRun := map[[2]string]int{}
	walkOf := func(s *history.Step) [2]string { return [2]string{s.Process.Provider, s.Root} }
	for _, c := range e.Changes {
		if plan := c.Steps[diagnose.Planning]; plan != nil {
			lastRun[walkOf(plan)] = max(lastRun[walkOf(plan)], plan.Run)
		}
	}
	var all []Account
	// Core plans a replacement once more as a create.
	replaced := map[string]int{}
	for _, c := range e.Changes {
		plan, accepted := c.Plan()
		if !accepted || c.Steps[diagnose.Planning].Run != lastRun[walkOf(c.First())] {
			continue
		}
		action, config := diagnose.ActionOf(c.First().Schema, plan), c.First().Type+string(plan.Request.Config.Bytes())
		if action == contract.Replace {
			replaced[config]++
		}
		if action == contract.Create && replaced[config] > 0 {
			replaced[config]--
		} else if account, needed := e.account(c, action); needed {
			account.Addresses = e.addressOf(c)
			all = append(all, account)
		}
	}
	return merged(all)
}

func (e *explainer) account(c *history.Change, action contract.Action) (Account, bool) {
	today, applied := e.today[c], c.Steps[diagnose.Applying] != nil
	account := Account{
		Provider: c.First().Process.Provider, Type: c.First().Type, Action: action, Verdict: realChange,
		Paths: e.pathsOf(c, today.real), Whence: Whence{Calls: []string{c.Steps[diagnose.Planning].Call().ID()}},
	}
	mayBeTheServers := func(d diagnose.Difference) bool {
		_, respelled := e.drafter(c).Respelling(d)
		return respelled || !d.Written
	}
	switch {
	case action == contract.NoOp:
		return account, false
	case e.lagging[c]:
		account.Verdict = "perhaps caused by an input that changed after it was planned"
	case len(today.real) > 0 && e.failures[c] != nil:
		// If only the failure forces the replacement, the user's own edit is an update.
		account.Action = contract.Update
		if plan, _ := c.Plan(); forcesReplacement(plan, today.real) {
			account.Action = action
		}
	case !applied && c.Previous == nil && slices.ContainsFunc(today.real, mayBeTheServers):
		next := "a recorded apply and the next plan will show whether it comes back"
		if action == contract.Replace {
			next = "do not apply a replacement just to find out, but write an equivalent or an ignore rule"
		}
		account.Verdict = realChange + ", if you made that edit. If not, state has held this value since before the recording: " + next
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
			account.Verdict = "the trace cannot show what today's rules make of this change"
		}
	}
	return account, true
}

// unclearNote never advises an apply without saying what the apply would replace or remove.
func (e *explainer) unclearNote(c *history.Change, unclear []diagnose.Difference) string {
	note := fmt.Sprintf("The plan changes %s at %s. One plan cannot tell a real change from a diff that never ends",
		append(e.addressOf(c), c.First().Type)[0], some(e.pathsOf(c, unclear)))
	const applyIt = "To find out, apply it and plan again, both recorded as this plan was. Then run `tfshim explain` again."
	removals := slices.DeleteFunc(slices.Clone(unclear), func(d diagnose.Difference) bool {
		return !d.After.IsKnown() || diagnose.IsEmpty(d.Before) || !diagnose.IsEmpty(d.After) && len(d.OnlyBefore) == 0
	})
	switch plan, _ := c.Plan(); {
	case diagnose.ActionOf(c.First().Schema, plan) == contract.Replace:
		note += ". This plan destroys the resource and makes a new one, so do not apply it just to find out. If the two sides mean the same, write an equivalent rule."
	case len(removals) > 0:
		note += fmt.Sprintf(". An apply removes from the server what it has extra at %s. ", some(e.pathsOf(c, removals))) + applyIt
	default:
		note += ". An apply overwrites what the server has there. " + applyIt
	}
	switch fromServer := slices.ContainsFunc(unclear, func(d diagnose.Difference) bool { return d.FromServer }); {
	case fromServer && e.Theirs:
		return note + " --theirs drafts nothing here. Either the server has only respelled or deleted the value, or a rule would also reach your own edit or your other items."
	case fromServer:
		return note + " " + diagnose.OfferTheirs
	}
	return note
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
