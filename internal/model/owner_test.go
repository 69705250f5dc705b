package model

import "slices"

// owner is what an ignore says of a matching value that state holds and the configuration lacks. It may say nothing.
type owner string

const (
	others owner = "others"
	shared owner = "shared"
)

// chooseOwners has some rules state an owner from the start. Under from, state tells what "shared" would.
func (s *setting) chooseOwners(d *dice) {
	s.root.contains(func(f *field) bool {
		if f.ignored && !f.evenIfConfigured && d.may("owner of "+f.name, 40) {
			f.owner = pick(d, "which owner of "+f.name, others, shared, shared)
		}
		if s.isManifest() && f.owner == shared {
			f.owner = ""
		}
		return false
	})
}

// answerOwners adds, for each field that is in question, a block with the owner that is true. It reports false, and
// adds none, if "shared" is true and would remove a foreign value: the user must then sort the values out by hand.
func (h *history) answerOwners(c *change) bool {
	setByUser, setByOthers := map[*field]bool{}, map[*field]bool{}
	for _, f := range c.config.at {
		setByUser[f.field] = setByUser[f.field] || f.matched
	}
	var asked []*field
	for _, f := range c.inQuestion() {
		if c.applied.has(f.path) {
			setByUser[f.field] = true
		} else {
			setByOthers[f.field] = true
		}
		if !slices.Contains(asked, f.field) {
			asked = append(asked, f.field)
		}
	}
	if len(asked) == 0 || slices.ContainsFunc(asked, func(f *field) bool { return setByUser[f] && setByOthers[f] }) {
		return false
	}
	for _, f := range asked {
		f.owner = others
		if setByUser[f] {
			f.owner = shared
		}
		block := h.rulebook.answer(f)
		h.tell("  the user adds  %s", oneLine(block))
		h.verbs = append(h.verbs, block)
	}
	h.useRules(h.verbs)
	h.answers++
	return true
}
