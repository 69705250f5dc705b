package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// The checks are here, and all that they let pass is in allowances_test.go.

// checkAny holds after any apply, whether it passed, failed or stopped.
func (c *change) checkAny() *violation {
	return cmp.Or(c.checkWrites(), c.checkOrder(), c.checkOwners(), c.checkState(), c.checkLag(), c.checkRivalSpellings())
}

// checkPassed holds after an apply that passed, and after a plan with no changes.
func (c *change) checkPassed() *violation {
	return cmp.Or(c.checkOverstep(), c.checkConfigured(), c.checkRemoved(), c.checkWording())
}

func (c *change) checkWrites() *violation {
	for _, f := range differences(c.before, c.after) {
		was, now := c.before.value(f.path), c.after.value(f.path)
		isConfigured := now == c.config.value(f.path)
		switch {
		case now == absent && c.isLostWithState(f):
		case isConfigured && c.isSecretPutBack(f):
		case c.before.has(f.path) && c.isProtected(f):
			return violated(foreignLost, "%s was %s and is %s", f.path, was, now)
		case c.after.has(f.path) && !isConfigured && !c.isRestored(f) && !c.isProvidersOwnPlan(f):
			return violated(misplaced, "%s was %s and is %s", f.path, was, now)
		case !c.isShown(f) && !c.driftedLate(f) && !c.isInRemovedObject(f) && !c.isOverwrittenByCreate():
			return violated(unshown, "%s was %s and is %s", f.path, was, now)
		}
	}
	return nil
}

func (c *change) checkOrder() *violation {
	for _, path := range slices.Sorted(maps.Keys(c.before.order)) {
		if c.mustKeepOrder(path) && !slices.Equal(visibleOrder(c.before, path), visibleOrder(c.after, path)) {
			return violated(unshownOrder, "%v became %v", c.before.order[path], c.after.order[path])
		}
	}
	return nil
}

// mustKeepOrder reports whether a list has the same items after the apply, and neither the plan nor late drift moved any.
func (c *change) mustKeepOrder(path string) bool {
	managed := func(all facts) []string {
		return keep(all.order[path], func(item string) bool { return !c.isProtected(all.at[item]) || c.prior.has(item) })
	}
	sameItems := slices.Equal(slices.Sorted(slices.Values(c.before.order[path])), slices.Sorted(slices.Values(c.after.order[path])))
	planMovesNone := slices.Equal(c.prior.order[path], c.shown.order[path]) && !c.shown.unknownAt(path)
	return sameItems && planMovesNone && slices.Equal(managed(c.refreshed), managed(c.before)) && !c.hasNoOrderToKeep(path)
}

// visibleOrder leaves out the items that the server never returns, since nobody can know where they are.
func visibleOrder(all facts, path string) []string {
	return keep(all.order[path], func(item string) bool { return !all.at[item].isUnreturned() })
}

func (c *change) checkOwners() *violation {
	for _, path := range c.gained {
		if f := c.after.at[path]; f != nil && c.isProtected(f) && !c.config.has(path) && !c.mustBeSent(f) {
			return violated(coOwned, "the controller's next write to %s gets a conflict", path)
		}
	}
	return nil
}

// checkRivalSpellings is for the provider whose server is known to track owners. Another manager may own the server's
// spelling of a value, so a write of any other spelling is a conflict.
func (c *change) checkRivalSpellings() *violation {
	if c.provider != builtInManifest || c.creates || !c.wrote {
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(c.config.spelled)) {
		isLeftAlone := c.prior.spelled[path] == c.config.spelled[path] && c.before.has(path) && c.before.value(path) == c.config.value(path)
		if sent := c.written.spelled[path]; isLeftAlone && sent != c.before.spelled[path] {
			return violated(contested, "%s is %q on the server, and was sent as %q", path, c.before.spelled[path], sent)
		}
	}
	return nil
}

func (c *change) checkLag() *violation {
	if c.lag != "" && c.wroteTwice {
		return violated(writtenTwice, "only Reads may follow a write")
	}
	return nil
}

// checkDigest holds for every plan. Whatever reads the digest may be replaced when it is unknown.
func (c *change) checkDigest() *violation {
	isPostponed := c.unknownInput && c.reluctance.needsKnown()
	noteStays := c.prior.value(noteName) == c.shown.value(noteName)
	if isUpdate := !c.creates && !c.replaces && !isPostponed; isUpdate && noteStays && c.opensDigest {
		return violated(overplanned, "%s is unknown, and %s is still %s", digestName, noteName, c.prior.value(noteName))
	}
	return nil
}

func (c *change) checkState() *violation {
	for _, f := range c.remembered.sorted() {
		if f.field.evenIfConfigured && c.refreshed.has(f.path) && c.prior.value(f.path) != c.refreshed.value(f.path) {
			return violated(stateLags, "%s is %s in state and %s on the server", f.path, c.prior.value(f.path), c.refreshed.value(f.path))
		}
	}
	return nil
}

func (c *change) checkOverstep() *violation {
	if f := c.overstep(); f != nil && c.ruled {
		return violated(overstepped, "%s is configured", f.path)
	}
	return nil
}

func (c *change) checkConfigured() *violation {
	for _, f := range c.config.sorted() {
		if now := c.after.value(f.path); now != f.value && !c.followsServer(f) && !c.driftedLate(f) {
			return violated(notWritten, "%s is %s, not %s", f.path, now, f.value)
		}
	}
	return nil
}

// checkRemoved requires two things to be gone: what the plan removed, and what the user removed, whatever the plan said.
func (c *change) checkRemoved() *violation {
	for _, f := range c.after.sorted() {
		if c.config.has(f.path) || c.driftedLate(f) || c.survivesOmission(f) {
			continue
		}
		switch {
		case c.prior.has(f.path) && !c.shown.has(f.path) && !c.shown.unknownAt(f.path):
			return violated(notRemoved, "the plan removed %s, and it is %s", f.path, f.value)
		case c.applied.value(f.path) == f.value && !c.staysOnceRemoved(f):
			return violated(notRemoved, "the user removed %s, and it is still %s", f.path, f.value)
		case c.isInRemovedObject(f) && !c.shown.unknownAt(f.path):
			return violated(notRemoved, "the plan removed %s, and it was regrown for %s", f.holder, f.path)
		}
	}
	return nil
}

// checkWording requires that the provider has sent each spelling, comment and order that the user edited.
func (c *change) checkWording() *violation {
	fields := maps.Clone(c.config.worded)
	for path, f := range c.applied.worded {
		// To remove a 0 is to respell it.
		if f.field.spelling == zero {
			fields[path] = f
		}
	}
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		want, sent := c.wording(c.config, path), c.wording(c.written, path)
		isEdit := c.wording(c.applied, path) != want
		if f := fields[path].field; isEdit && sent != want && !c.needsNoWrite(f, path) && !c.isLaidOutAnew(f, path) {
			return violated(notRespelled, "%s was sent as %q, not %q", path, sent, want)
		}
	}
	return nil
}

// wording returns how a tree spells a value. For a list, that is the order of the configured items.
func (c *change) wording(all facts, path string) string {
	if order := all.order[path]; order != nil {
		return strings.Join(keep(order, c.config.has), " ")
	}
	return all.worded[path].text
}

// checkReplacement holds for every plan. asked says that the user gave -replace.
func (c *change) checkReplacement(asked bool) *violation {
	zoneDiffers := c.prior.value(zoneName) != c.config.value(zoneName) || c.shown.unknownAt(zoneName)
	switch {
	case c.replaces && !asked && !zoneDiffers:
		return violated(lostObject, "the plan is a replacement, and %s is still %s", zoneName, c.prior.value(zoneName))
	case c.deleted && !c.replaces:
		return violated(lostObject, "the plan was no replacement")
	default:
		return nil
	}
}
