package model

import (
	"slices"
	"strings"
)

// changeRules plays `tfshim run -- terraform apply PLAN` after an edit of the rules file. If the digests differ, that
// stops, and the user takes the edit back. Otherwise the plan is applied under the new rules, and judged as any other.
func (h *history) changeRules(name string) {
	if h.bare || !h.ignoring || len(h.verbs) == 0 || !h.dice.may(name+" rules change", 6) {
		return
	}
	edited, isCosmetic := h.editRules(name)
	saved := h.core.rules.Digest()
	h.useRules(edited)
	if h.rulesEdited = true; h.core.rules.Digest() == saved {
		return
	}
	if isCosmetic {
		h.violation = violated(stoppedForNone, "the digest changed, and the rules do the same")
	}
	h.tell("  the saved plan is refused, so the user takes that back")
	h.refusedPlans++
	h.restoreRules()
}

func (h *history) restoreRules() {
	if h.rulesEdited {
		h.useRules(h.verbs)
		h.rulesEdited = false
	}
}

// editRules returns the blocks with one edit, and whether that leaves what they do as it was.
func (h *history) editRules(name string) (verbs []string, isCosmetic bool) {
	verbs = slices.Clone(h.verbs)
	// The block is picked by its text, so that the order of the rules makes no difference.
	sorted := slices.Sorted(slices.Values(verbs))
	i := slices.Index(verbs, pick(h.dice, name+" which rule", sorted...))
	was := verbs[i]
	switch pick(h.dice, name+" rules edit", "comment", "reason", "remove", "remove", "remove all", "argument", "argument") {
	case "comment":
		verbs[i], isCosmetic = was+"\n# A comment.", true
	case "reason":
		verbs[i], isCosmetic = was+"\nreason = \"A reason.\"", true
	case "remove":
		h.tell("  %s is removed", oneLine(was))
		return slices.Delete(verbs, i, i+1), false
	case "remove all":
		h.tell("  the rules are removed")
		return nil, false
	case "argument":
		verbs[i] = strings.NewReplacer("mesh", "other", "resend = false", "", "even_if_configured = true", "", "***", "???", `"."`, `","`).Replace(was)
	}
	h.tell("  %s becomes  %s", oneLine(was), oneLine(verbs[i]))
	return verbs, isCosmetic
}
