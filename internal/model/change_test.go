package model

import "slices"

// change is all that the oracle knows of one plan and apply. It works on facts alone, with no code of the product's.
type change struct {
	*setting
	// config is the final configuration, and applied what the server still has of the last one that was applied.
	config, applied facts
	// remembered is state before the refresh. prior and shown are the two sides of the plan that the user read.
	remembered, prior, shown facts
	// The server at the refresh, just before the apply, and after it.
	refreshed, before, after facts
	// written is what the provider has sent so far, in the spelling that it sent.
	written facts
	// unassisted is what the server would hold after a write of the configuration alone, if it keeps what that leaves out.
	unassisted facts
	// forgotten is what the server held when state was last lost.
	forgotten facts
	// terraforms are the paths that Terraform alone owned before the apply, and gained those that it came to own.
	terraforms map[string]bool
	gained     []string

	// ruled says that the ignore rules are in force: they exist, and their when holds for the prior state or the
	// configuration. ruledNext says the same of the next plan.
	ruled, ruledNext bool
	// unknownInput says that the first plan's configuration held an unknown, and unknownKey that it was an item's key
	// or what when reads.
	unknownInput, unknownKey bool
	// creates says that there was no state, and replaces that the plan was a replacement.
	creates, replaces bool
	wrote, deleted    bool
	wroteTwice        bool
	// opensDigest says that the plan showed the digest as unknown.
	opensDigest bool
}

// ofNewObject returns the change for the create half of a replacement, which inherits nothing.
func (c *change) ofNewObject() *change {
	return &change{
		setting: c.setting, config: c.config, shown: c.shown, after: c.after, written: c.written, ruled: c.ruled && c.ruledNext, ruledNext: c.ruledNext,
		unknownInput: c.unknownInput, unknownKey: c.unknownKey, creates: true, replaces: true, wrote: c.wrote, deleted: c.deleted, wroteTwice: c.wroteTwice,
	}
}

// outermost returns the widest item around a fact that the configuration lacks, or else the fact. What is inside such
// an item goes with the item.
func (c *change) outermost(f *fact) *fact {
	if f.item != nil && !c.config.has(f.item.path) {
		return c.outermost(f.item)
	}
	return f
}

// isForeign says whether the rules, where they hold, give a fact to someone else.
func (c *change) isForeign(f *fact) bool {
	f = c.outermost(f)
	return f.matched && (!c.config.has(f.path) || f.field.evenIfConfigured)
}

// isProtected leaves out a configured value on an object or an item that the plan adds: that is written as configured.
func (c *change) isProtected(f *fact) bool {
	isNew := c.creates || f.item != nil && !c.prior.has(f.item.path)
	if c.config.has(f.path) && isNew {
		return false
	}
	return c.ruled && c.isForeign(f) && !c.isWithdrawn(f) && !c.isInRemovedObject(f)
}

// isWithdrawn reports whether a value is the user's, is no longer configured, and the plan shows that it may go.
func (c *change) isWithdrawn(f *fact) bool {
	f = c.outermost(f)
	if c.config.has(f.path) || f.field.evenIfConfigured || !c.isShown(f) {
		return false
	}
	return c.applied.has(f.path) || c.terraforms[f.path] || c.isClaimedAsShared(f)
}

func (c *change) isShown(f *fact) bool {
	return c.prior.value(f.path) != c.shown.value(f.path) || c.shown.unknownAt(f.path) || f.item != nil && c.isShownWhole(f.item)
}

func (c *change) isShownWhole(item *fact) bool {
	return c.prior.has(item.path) != c.shown.has(item.path) || item.item != nil && c.isShownWhole(item.item)
}

// inQuestion returns the values whose fate depends on an owner that no rule states: state holds them, a rule matches
// them, and the configuration lacks them.
func (c *change) inQuestion() []*fact {
	if !c.ruled || c.isManifest() {
		return nil
	}
	return slices.DeleteFunc(c.prior.sorted(), func(f *fact) bool {
		// A value goes with its item whatever the answer, unless the shim cannot know that the item goes.
		goesWithItem := c.outermost(f) != f && !f.item.field.keyless && !c.unknownKey
		answerCounts := !f.field.evenIfConfigured && !f.field.filledIn && !goesWithItem
		isConfigured := c.config.has(f.path) && !c.isKeylessAndEdited(f)
		return !f.matched || f.field.owner != "" || isConfigured || !answerCounts
	})
}

// isKeylessAndEdited reports whether state's item is, to one who knows it only by its content, not the configured one.
func (c *change) isKeylessAndEdited(item *fact) bool {
	isInside := func(f *fact) bool { return f.item != nil && f.item.path == item.path }
	return item.field.keyless && (c.unknownInput || slices.ContainsFunc(differences(c.prior, c.config), isInside))
}

// overstep returns a configured value of which a rule says that the user never sets it, or nil.
func (c *change) overstep() *fact {
	for _, f := range c.config.sorted() {
		if f.matched && f.field.owner == others {
			return f
		}
	}
	return nil
}

func keep(paths []string, test func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !test(path) })
}
