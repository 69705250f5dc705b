package model

import (
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
)

// stop is the summary of an error that ends a plan or an apply before any write.
type stop string

const (
	whichItem     stop = "tfshim cannot tell which item is which"
	whoseValue    stop = "tfshim cannot tell whose value this is"
	givenToOthers stop = "tfshim found a configured value that a rule gives to others"
	notApplied    stop = "tfshim did not apply this update"
	// unforeseen is postpone's, for a plan of the provider's that does not fit the one that was shown.
	unforeseen stop = "tfshim cannot apply a postponed plan"
	// notReplaced is postpone's too: a delete has no configuration with which the provider could plan the new object.
	notReplaced stop = "tfshim did not delete this object"
	planMoved        = stop(contract.InconsistentPlan)
)

// hasCause reports whether the history gives a reason for a stop. For notApplied it gives only a mask: every Read
// passes, every document parses, and no foreign value is binary or kept as a digest.
func (c *change) hasCause(s stop) bool {
	switch s {
	case whichItem:
		return c.unknownKey || c.hasKeylessItems()
	case whoseValue:
		return (len(c.inQuestion()) > 0 || c.mayBeInQuestion()) && !c.replaces
	case givenToOthers:
		return c.overstep() != nil && (c.ruled || c.unknownKey)
	case notApplied:
		return slices.ContainsFunc(c.before.sorted(), func(f *fact) bool { return f.field.mask != "" && c.isProtected(f) })
	case unforeseen:
		return c.isReplacementUnforeseen()
	case notReplaced:
		return c.replaces && c.unknownInput && c.reluctance.needsKnown()
	case planMoved:
		return c.unknownKey || c.unknownInput && c.hasKeylessItems() || c.isTakeoverContested() || c.isReplacementUnforeseen()
	default:
		return false
	}
}

// mayBeInQuestion reports whether an unknown key keeps the first plan from seeing that a matching item is still configured.
func (c *change) mayBeInQuestion() bool {
	isOpen := func(f *fact) bool { return f.matched && f.field.hasItems() && f.field.owner == "" }
	return c.unknownKey && c.ruled && !c.isManifest() && slices.ContainsFunc(c.prior.sorted(), isOpen)
}

// isReplacementUnforeseen reports whether a postponed plan hid a replacement, which no replace_on names.
func (c *change) isReplacementUnforeseen() bool {
	return c.unknownInput && c.reluctance.needsKnown() && !c.creates && c.prior.value(zoneName) != c.config.value(zoneName)
}

func (c *change) hasKeylessItems() bool {
	return slices.ContainsFunc([]facts{c.config, c.prior, c.before}, func(all facts) bool {
		return slices.ContainsFunc(all.sorted(), func(f *fact) bool { return f.field.keyless })
	})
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
