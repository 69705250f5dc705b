package explain

import (
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/normalize"
)

const (
	sharedOwner = `You set such a value too, or have just removed one, in a resource of this type. So the rule says owner = "shared", and the next plan ` +
		`removes the value that state holds. If that value must stay, give the rule a when that picks just these resources, and owner = "others".`
	willAsk = "With the new rules a plan will stop and ask whose a value is, since state holds one that they match and the configuration does not set."
)

func (a assessment) failsWith(failure contract.Failure) bool {
	return a.failure != nil && a.failure.Failure == failure
}

// shareWhatTheUserSets turns owner = "others" into "shared" in each draft that matches a value of the user's, in any
// resource of its type. "others" would stop that resource's plan, or hide its removal. It reports whether it changed a draft.
func (e *explainer) shareWhatTheUserSets() bool {
	changed := false
	for _, c := range e.Changes {
		contradicted := e.final[c].failsWith(diagnose.OwnerContradicted) && !e.today[c].failsWith(diagnose.OwnerContradicted)
		if !contradicted && (e.failures[c] != nil || len(e.today[c].real) == 0) {
			continue
		}
		for _, section := range e.added.matching(c) {
			for i, d := range section.Drafts {
				if d.Owner == normalize.Others && (contradicted && e.stops(c, d, diagnose.OwnerContradicted) || e.removes(c, d)) {
					section.Drafts[i].Owner, changed = normalize.Shared, true
				}
			}
		}
	}
	return changed
}

// isShared reports whether a draft for the change has ended up with owner = "shared".
func (e *explainer) isShared(c *history.Change) bool {
	return slices.ContainsFunc(e.added.of(c).Drafts, func(added diagnose.Draft) bool {
		return added.Owner == normalize.Shared && slices.ContainsFunc(e.proposals[c].Drafts, func(own diagnose.Draft) bool {
			return own.Verb == normalize.Ignore && added.When == own.When && diagnose.Related(added.Place(), own.Place())
		})
	})
}

// stops reports whether a change ends in an error under one draft, with the declarations that it may need.
func (e *explainer) stops(c *history.Change, d diagnose.Draft, failure contract.Failure) bool {
	drafts := slices.DeleteFunc(e.added.of(c).Drafts, func(other diagnose.Draft) bool { return !other.Verb.Declares() })
	return e.assess(c, diagnose.Addition{Drafts: append(drafts, d)}).failsWith(failure)
}

// removes reports whether a change has an edit of the user's that removes what an ignore would match.
func (e *explainer) removes(c *history.Change, d diagnose.Draft) bool {
	d.Owner = ""
	return slices.ContainsFunc(e.today[c].real, func(edit diagnose.Difference) bool { return diagnose.Related(edit.Path, d.Place()) }) &&
		e.stops(c, d, diagnose.OwnerUnknown)
}

// answering returns the drafts that state an owner where a preset's ignore does not, so that the next plan need not ask.
func (t trial) answering(d diagnose.Difference, found diagnose.Remedy) []diagnose.Draft {
	silent := slices.DeleteFunc(slices.Clone(t.own), func(made normalize.Repair) bool { return made.Verb.Owner != "" || made.Verb.EvenIfConfigured })
	owned := slices.DeleteFunc(slices.Clone(found.Drafts), func(d diagnose.Draft) bool { return d.Owner == "" })
	if found.Advice != "" || len(owned) == 0 || !touches(silent, d.Path, owned) {
		return nil
	}
	return owned
}
