package model

import (
	"slices"
	"strings"
)

// Each function here lets something pass that a check would reject, and says why. docs/contributing/testing.md lists them.

// driftedLate reports whether a value that is Terraform's changed after the refresh. With no shim too, an apply may
// undo that or leave it.
func (c *change) driftedLate(f *fact) bool {
	if c.refreshed.value(f.path) != c.before.value(f.path) && !c.isProtected(f) {
		return true
	}
	return f.item != nil && c.driftedLate(f.item)
}

// isRestored reports whether late drift was put back to what the plan showed, as any write of the plan would.
func (c *change) isRestored(f *fact) bool {
	return c.driftedLate(f) && f.value == c.shown.value(f.path)
}

// isProvidersOwnPlan reports whether the plan showed this value while no ignore was in force. A provider carries a
// computed value from one item to the next with no shim too.
func (c *change) isProvidersOwnPlan(f *fact) bool {
	return !c.ruled && (f.value == c.shown.value(f.path) || c.shown.unknownAt(f.path))
}

// isOverwrittenByCreate covers what a create finds on the server and no rule protects. Its plan has no prior state to show.
func (c *change) isOverwrittenByCreate() bool { return c.creates }

// isLostWithState reports whether a value dates from before state was lost, is neither in state nor configured, and
// cannot be kept: the server never returns it, or takes it for Terraform's and removes it from a write that lacks it.
func (c *change) isLostWithState(f *fact) bool {
	if c.forgotten.value(f.path) != f.value || c.prior.has(f.path) || c.config.has(f.path) {
		return f.item != nil && !c.after.has(f.item.path) && c.isLostWithState(f.item)
	}
	return f.isUnreturned() || c.terraforms[c.outermost(f).path] && !f.atomic
}

// isSecretPutBack reports whether a value that the server never returns was missing there. No plan can show that.
func (c *change) isSecretPutBack(f *fact) bool { return f.isUnreturned() && !c.before.has(f.path) }

// isClaimedAsShared covers a foreign value in state under owner = "shared", which says to take it for the user's.
func (c *change) isClaimedAsShared(f *fact) bool {
	return f.field.owner == shared && c.prior.has(f.path)
}

// isInRemovedObject reports whether the plan removes the object of a document that holds a key. Foreign keys go with it.
func (c *change) isInRemovedObject(f *fact) bool {
	if f.holder == "" || !f.field.inDocument || c.outermost(f) != f {
		return false
	}
	return c.prior.holds(f.holder) && !c.shown.holds(f.holder) && !c.config.holds(f.holder)
}

// mustBeSent covers the foreign values that make Terraform a co-owner: those in something that the server replaces
// whole, those under even_if_configured, and those that state holds and the plan does not remove. Terraform may be the
// only owner of the last, and then a write that lacks them deletes them.
func (c *change) mustBeSent(f *fact) bool {
	path := c.outermost(f).path
	isKept := c.prior.has(path) && (c.shown.has(path) || c.shown.unknownAt(path))
	return f.atomic || f.field.evenIfConfigured || isKept
}

// followsServer reports whether even_if_configured left the server's value in place of the configured one.
func (c *change) followsServer(f *fact) bool {
	existed := len(c.before.at) > 0 && (f.item == nil || c.before.has(f.item.path))
	return c.ruled && f.field.evenIfConfigured && existed && c.after.value(f.path) == c.before.value(f.path)
}

// survivesOmission reports whether the server keeps the value when a write leaves it out, as it has another owner.
// With no shim too, Terraform cannot remove it.
func (c *change) survivesOmission(f *fact) bool { return c.unassisted.has(f.path) }

// staysOnceRemoved covers a value that the user no longer configures, where that asks for no removal: the attribute is
// computed, or the rule says even_if_configured or owner = "others".
func (c *change) staysOnceRemoved(f *fact) bool {
	f = c.outermost(f)
	return f.field.filledIn || c.ruled && f.matched && (f.field.evenIfConfigured || f.field.owner == others)
}

// needsNoWrite reports whether state and the server both have the user's spelling already, or only a replacement could
// write it.
func (c *change) needsNoWrite(f *field, path string) bool {
	want := c.wording(c.config, path)
	return f.forcesNew && !c.creates || c.wording(c.prior, path) == want && c.wording(c.refreshed, path) == want
}

// isLaidOutAnew reports whether a JSON document was written with foreign values merged in, which may indent it otherwise.
func (c *change) isLaidOutAnew(f *field, path string) bool {
	isInside := func(other *fact) bool { return strings.HasPrefix(other.path, path+".") }
	return f.format == "json" && c.wrote && slices.ContainsFunc(differences(c.config, c.written), isInside)
}

// hasNoOrderToKeep covers a list that the server sorts, and one with no key in which the apply changed several items:
// nobody can say that those are the items that were there.
func (c *change) hasNoOrderToKeep(path string) bool {
	edited := map[string]bool{}
	for _, f := range differences(c.before, c.after) {
		if f.item != nil && f.item.field.keyless && slices.Contains(c.before.order[path], f.item.path) {
			edited[f.item.path] = true
		}
	}
	return len(edited) > 1 || c.before.at[c.before.order[path][0]].field.spelling.sorts()
}

// isDisturbed reports whether others left the server different from the plan in a way that no rule covers: by late
// drift that outlived the apply, or by a value that Terraform cannot remove. Then core's error on the result, or a
// further plan, is right.
func (c *change) isDisturbed() bool {
	for _, f := range differences(c.refreshed, c.before) {
		planned := c.shown
		if planned.unknownAt(f.path) {
			planned = c.config
		}
		if c.driftedLate(f) && c.after.value(f.path) != planned.value(f.path) {
			return true
		}
	}
	for _, f := range c.after.at {
		if !c.config.has(f.path) && !c.isProtected(f) && c.survivesOmission(f) {
			return true
		}
	}
	for path, order := range c.before.order {
		isOwn := func(item string) bool { return c.shown.has(item) && c.refreshed.has(item) && c.after.has(item) }
		if !slices.Equal(keep(order, isOwn), keep(c.refreshed.order[path], isOwn)) && slices.Equal(keep(order, isOwn), keep(c.after.order[path], isOwn)) {
			return true
		}
	}
	return false
}

// uncoversForeignValues reports whether the apply made the rules' when false while they hid or kept something. The next
// plan rightly shows that.
func (c *change) uncoversForeignValues() bool {
	return c.ruled && !c.ruledNext && len(differences(c.config, c.after)) > 0
}
