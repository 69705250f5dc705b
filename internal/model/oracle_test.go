package model

import (
	"fmt"
	"maps"
	"slices"
)

// The kinds of violation.
const (
	foreignLost  = "a foreign value was lost or changed"
	misplaced    = "a value was invented, or moved to another item"
	unshown      = "the server changed where the plan did not"
	unshownOrder = "items moved on the server, and not in the plan"
	notWritten   = "what is configured is not on the server"
	notRemoved   = "what was removed is still on the server"
	coOwned      = "Terraform came to own a foreign value"
	stateLags    = "state does not follow the server under even_if_configured"
	errorHidden  = "a plan or an apply went on after the provider's error"
	unsettled    = "the next plan is not empty"
	unexpected   = "an error that nothing in the history explains"
	orderOfRules = "the order of rules made a difference"
	panicked     = "a panic"
)

// violation is a broken promise.
type violation struct{ kind, detail string }

func violated(kind, format string, arguments ...any) *violation {
	return &violation{kind, fmt.Sprintf(format, arguments...)}
}

// change is all that the oracle knows of one plan and apply. It works on facts alone, with no code of the product's.
type change struct {
	// config is the final configuration, and applied the last one that was applied.
	config, applied facts
	// remembered is state before the refresh. prior and shown are the two sides of the plan that the user read.
	remembered, prior, shown facts
	// The server at the refresh, just before the apply, and after it.
	refreshed, before, after facts
	// ruled says that the ignore rules held beyond doubt: their when, if any, was true of everything that it might read.
	ruled bool
	// imported says that state was once lost, and with it the values that the server never returns.
	imported bool
	// gained are the paths that Terraform came to own.
	gained []string
	// abandoned are those that only Terraform owned, on a server that removes such a value when a write leaves it out.
	// Where state keeps no copy of the configuration, the shim cannot tell them from foreign ones.
	abandoned map[string]bool
}

// isForeign says whether the rules, where they hold, give a fact to someone else. What is inside an item that the
// configuration lacks goes with that item.
func (c *change) isForeign(f *fact) bool {
	if f.item != nil && !c.config.has(f.item.path) {
		return c.isForeign(f.item)
	}
	return f.matched && (!c.config.has(f.path) || f.field.evenIfConfigured)
}

// isProtected leaves out a configured value on an item that the plan adds: that is written as on a create.
func (c *change) isProtected(f *fact) bool {
	isNew := f.item != nil && c.config.has(f.item.path) && !c.prior.has(f.item.path)
	return c.ruled && c.isForeign(f) && (!c.config.has(f.path) || !isNew) && !c.isWithdrawn(f)
}

// isWithdrawn reports whether the user has just taken it out of the configuration, and the plan shows that it may go.
func (c *change) isWithdrawn(f *fact) bool {
	if f.item != nil && !c.config.has(f.item.path) {
		return c.isWithdrawn(f.item)
	}
	return !c.config.has(f.path) && c.applied.has(f.path) && !f.field.evenIfConfigured && c.isShown(f)
}

// driftedLate reports whether a value that is Terraform's changed after the refresh. With no shim too, an apply may
// undo that or leave it.
func (c *change) driftedLate(f *fact) bool {
	return f != nil && (c.refreshed.value(f.path) != c.before.value(f.path) && !c.isProtected(f) ||
		f.item != nil && c.refreshed.has(f.item.path) != c.before.has(f.item.path) && !c.isProtected(f.item))
}

func (c *change) isShown(f *fact) bool {
	return c.prior.value(f.path) != c.shown.value(f.path) || c.shown.unknownAt(f.path) || f.item != nil && c.isShownWhole(f.item)
}

func (c *change) isShownWhole(item *fact) bool {
	return c.prior.has(item.path) != c.shown.has(item.path) || item.item != nil && c.isShownWhole(item.item)
}

// checkWrites holds after any apply, whether it passed, failed or stopped.
func (c *change) checkWrites() *violation {
	for _, f := range differences(c.before, c.after) {
		was, now := c.before.value(f.path), c.after.value(f.path)
		isConfigured := now == c.config.value(f.path)
		switch {
		case now == absent && c.isAbandoned(f):
		case now == absent && f.isUnreturned() && c.imported && !c.prior.has(f.path) && !c.config.has(f.path):
		case was == absent && f.isUnreturned() && isConfigured:
			// The manual says that all drift in it is hidden, so no plan can show that it is put back.
		case c.before.has(f.path) && c.isProtected(f):
			return violated(foreignLost, "%s was %s and is %s", f.path, was, now)
		case c.after.has(f.path) && !isConfigured && !c.isRestored(f) && !c.isKeylessRename(f):
			return violated(misplaced, "%s was %s and is %s", f.path, was, now)
		case !c.isShown(f) && !c.driftedLate(f):
			return violated(unshown, "%s was %s and is %s", f.path, was, now)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(c.before.order)) {
		if c.mustKeepOrder(path) && !slices.Equal(visibleOrder(c.before, path), visibleOrder(c.after, path)) {
			return violated(unshownOrder, "%v became %v", c.before.order[path], c.after.order[path])
		}
	}
	// The manual says that even_if_configured always sends the live value.
	for _, path := range c.gained {
		if f := c.after.at[path]; f != nil && !f.atomic && !f.field.evenIfConfigured && c.isProtected(f) && !c.config.has(path) {
			return violated(coOwned, "the controller's next write to %s gets a conflict", path)
		}
	}
	return nil
}

// isAbandoned reports whether the user removed something that a rule with resend = false then left out of a write.
func (c *change) isAbandoned(f *fact) bool {
	if f == nil || c.config.has(f.path) {
		return false
	}
	return f.matched && !f.atomic && !f.field.evenIfConfigured && c.abandoned[f.path] || c.isAbandoned(f.item)
}

// isRestored reports whether late drift was put back to what the plan showed.
func (c *change) isRestored(f *fact) bool {
	return c.driftedLate(f) && f.value == c.shown.value(f.path)
}

// isKeylessRename allows the one guess that the manual owns to: with no key, an item that takes the place of the only
// one that went is the same item.
func (c *change) isKeylessRename(f *fact) bool {
	if f.item == nil || !f.item.field.keyless || c.before.has(f.item.path) {
		return false
	}
	var gone []*fact
	for _, other := range c.before.at {
		if other.field == f.item.field && !c.after.has(other.path) {
			gone = append(gone, other)
		}
	}
	return len(gone) == 1 && c.before.value(gone[0].path+"."+f.field.name) == f.value
}

// mustKeepOrder reports whether a list has the same items after the apply, and neither the plan nor late drift moved any.
func (c *change) mustKeepOrder(path string) bool {
	managed := func(all facts) []string {
		return slices.DeleteFunc(slices.Clone(all.order[path]), func(item string) bool { return c.isProtected(all.at[item]) && !c.prior.has(item) })
	}
	return c.keylessEdits(path) < 2 && slices.Equal(c.prior.order[path], c.shown.order[path]) && !c.shown.unknownAt(path) && slices.Equal(managed(c.refreshed), managed(c.before)) &&
		slices.Equal(slices.Sorted(slices.Values(c.before.order[path])), slices.Sorted(slices.Values(c.after.order[path])))
}

// visibleOrder leaves out the items that the server never returns, since nobody can know where they are.
func visibleOrder(all facts, path string) []string {
	return keep(all.order[path], func(item string) bool { return !all.at[item].isUnreturned() })
}

// keylessEdits counts the items of a list with no key that the apply changed. One can be followed by its position.
// Of more, nobody can say that they are the items that were there.
func (c *change) keylessEdits(path string) int {
	edited := map[string]bool{}
	for _, f := range differences(c.before, c.after) {
		if f.item != nil && f.item.field.keyless && slices.Contains(c.before.order[path], f.item.path) {
			edited[f.item.path] = true
		}
	}
	return len(edited)
}

// checkConfigured holds after an apply that passed, and after a plan with no changes.
func (c *change) checkConfigured() *violation {
	for _, f := range c.config.sorted() {
		now := c.after.value(f.path)
		staysServers := f.field.evenIfConfigured && len(c.before.at) > 0 && now == c.before.value(f.path) && (f.item == nil || c.before.has(f.item.path))
		if now != f.value && !staysServers && !c.driftedLate(f) {
			return violated(notWritten, "%s is %s, not %s", f.path, now, f.value)
		}
	}
	for _, f := range c.applied.sorted() {
		// The manual says that what looks foreign once it is removed stays, and that an unreturned value may.
		mayStay := c.isForeign(f) || f.underRule() && !c.ruled || f.isUnreturned()
		if !c.config.has(f.path) && c.after.value(f.path) == f.value && !mayStay && !c.driftedLate(f) && !c.isHeldByController(f) {
			return violated(notRemoved, "%s is still %s", f.path, f.value)
		}
	}
	return nil
}

// isHeldByController covers the parts of an item that the user and a controller have both written.
func (c *change) isHeldByController(f *fact) bool { return f.item.underRule() }

// checkState holds after a refresh.
func (c *change) checkState() *violation {
	for _, f := range c.remembered.sorted() {
		if c.ruled && f.field.evenIfConfigured && c.refreshed.has(f.path) && c.prior.value(f.path) != c.refreshed.value(f.path) {
			return violated(stateLags, "%s is %s in state and %s on the server", f.path, c.prior.value(f.path), c.refreshed.value(f.path))
		}
	}
	return nil
}

// isDisturbed reports whether the server really differs from the configuration in a way that no rule covers, through
// late drift or a stranger's value that a merge left. Then core's error on the result, or a further plan, is right.
func (c *change) isDisturbed() bool {
	for _, f := range differences(c.refreshed, c.before) {
		if c.driftedLate(f) {
			return true
		}
	}
	for _, f := range c.after.at {
		if !c.config.has(f.path) && !c.isProtected(f) {
			return true
		}
	}
	for path, order := range c.before.order {
		isOwn := func(item string) bool { return c.config.has(item) || c.prior.has(item) }
		if !slices.Equal(keep(order, isOwn), keep(c.refreshed.order[path], isOwn)) {
			return true
		}
	}
	return false
}

// isTakeoverContested reports whether a controller changed, after the plan, something hidden that the user is taking
// over. Each plan reads that from the server, so the two can differ.
func (c *change) isTakeoverContested() bool {
	return slices.ContainsFunc(differences(c.refreshed, c.before), func(f *fact) bool {
		for ; f != nil; f = f.item {
			if f.matched && c.config.has(f.path) && !c.prior.has(f.path) {
				return true
			}
		}
		return false
	})
}

func keep(paths []string, test func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !test(path) })
}
