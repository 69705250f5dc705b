package normalize

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// owner says whose a value is, at a place that an ignore names.
type owner string

const (
	// user: the configuration sets the value.
	user owner = "user"
	// claimed: the configuration sets the value and state lacks it, as after an import. The server may have it all the same.
	claimed owner = "claimed"
	// released: the user has removed the value.
	released owner = "released"
	// provider: nothing sets the value, and upstream's plan brings one, as a default does.
	provider owner = "provider"
	// others: the value is foreign, or there is none.
	others owner = "others"
	// followed: the user sets the value or did so last time, and even_if_configured lets the server's value win.
	followed owner = "followed"
	// unclear: state holds a value that nothing sets. The user either removed it or never set it, and no rule says which.
	unclear owner = "unclear"
	// pending: nothing sets the value, and the plan leaves it unknown.
	pending owner = "pending"
)

func (o owner) isForeign() bool { return o == others || o == followed }

// ownerOf is the one definition of ownership. Until there is a plan to show, it infers the owner from the
// configuration and state. From then on it reads the owner off that plan, so a write cannot depart from what was shown.
func ownerOf(p place) owner {
	switch follows := p.followsServer(); {
	case follows && p.lacks(walk.Config) && p.lacks(walk.LastConfig):
		return others
	case follows:
		return followed
	case p.isAdded() && p.Config().IsKnown() && !anyFollows(p.verbs):
		return claimed
	case !p.lacks(walk.Config) || p.isSetInOriginal():
		return user
	case p.Frame.Has(walk.Intended):
		return ownerByPlan(p)
	case !p.lacks(walk.LastConfig):
		return released
	case p.Frame.Has(walk.Planned) && p.isProvidersDoing():
		return provider
	default:
		return ownerOfHeld(p)
	}
}

// ownerByPlan is for a place that the configuration does not set.
func ownerByPlan(p place) owner {
	switch isKnown := p.Intended().IsKnown(); {
	case !isKnown && (p.lacks(walk.LastConfig) || anyFollows(p.verbs)):
		return pending
	case !isKnown:
		return released
	case p.isUnchanged() || p.isZeroInNewItem():
		return others
	case p.lacks(walk.Intended):
		return released
	default:
		return provider
	}
}

// ownerOfHeld is for what state holds at a place that is not configured. Read keeps foreign values out of state, so
// such a value was removed by the user, or got into state before the rule. Only the argument owner can say which.
func ownerOfHeld(p place) owner {
	stated := p.statedOwner()
	switch {
	case stated == Others || p.isBlank(walk.Prior):
		return others
	case !p.c.isInCopy(p.Path) && (p.c.isInMirror(p.Site) || !p.c.canBeRemoved(p.Path)):
		// A mirror would show a removal in its last configuration. A copy may hold a provider's default that was removed.
		return others
	case stated == Shared:
		return released
	default:
		return unclear
	}
}

func anyFollows(verbs []*Verb) bool {
	return slices.ContainsFunc(verbs, func(verb *Verb) bool { return verb.EvenIfConfigured })
}

// followsServer reports whether the server's value wins over the configured one. That is so under even_if_configured,
// except in an item or an object that state or the model lacks, and except where the plan shown changes the value.
func (p place) followsServer() bool {
	if !anyFollows(p.verbs) || p.isNewTo(walk.Prior) || p.isNewTo(p.Frame.Model) {
		return false
	}
	return !p.Frame.Has(walk.Intended) || p.Intended().IsKnown() && p.isUnchanged()
}

// isAdded reports whether the configuration has a value that state lacks.
func (p place) isAdded() bool { return !p.lacks(walk.Config) && p.lacks(walk.Prior) }

// isUnchanged reports whether the plan shown leaves the place as state has it.
func (p place) isUnchanged() bool {
	return p.isBlank(walk.Intended) && p.isBlank(walk.Prior) || value.CanBecome(p.Intended(), p.Prior())
}

// isZeroInNewItem reports whether the plan's value in a new item is only how SDKv2 spells a value that is not set.
func (p place) isZeroInNewItem() bool {
	isInNewItem := !p.IsItem() && p.isNewTo(walk.Prior)
	return isInNewItem && value.OnlyZeros(p.Intended()) && !p.lacks(p.Frame.Model)
}

// isProvidersDoing reports whether upstream has planned a value of its own at a place that is not configured.
// Any other value there was carried over from state, perhaps by its index from another item.
func (p place) isProvidersDoing() bool {
	switch {
	case p.lacks(walk.Planned):
		return false
	case p.c.isInCopy(p.Path):
		return true
	case p.c.isInMirror(p.Site):
		return false
	}
	isMereZero := value.IsZero(p.Planned()) && p.Prior().IsNull()
	return p.isNewTo(walk.Prior) || !isMereZero && !p.configTells()
}

// configTells reports whether the configuration shows all that the user wants at the place.
func (p place) configTells() bool {
	isInConfiguredList := p.IsItem() && value.Filled(p.Holder.Config())
	return isInConfiguredList || p.c.isInMirror(p.Site) || !p.c.schema.InComputed(p.Path)
}

// canBeRemoved reports whether leaving a value out of the configuration asks for its removal.
func (c *change) canBeRemoved(path cty.Path) bool {
	for i := range path {
		if field := c.fieldAt(path[:i+1]); field != nil && !isSettable(field) {
			return false
		}
	}
	// SDKv2 keeps such a value, but loses it when its item moves.
	field := c.fieldAt(path)
	keptBySDK := field != nil && field.Computed && c.isSDKv2()
	return !keptBySDK || !slices.ContainsFunc(path, value.IsItemStep)
}

// statedOwner returns what the rules say of the place.
func (p place) statedOwner() Owner { return speaker(p.verbs).Owner }

// speaker returns the block whose word on the owner counts. A block that states an owner wins over one that does not,
// then the user's over a preset's, then "others" over "shared".
func speaker(verbs []*Verb) *Verb {
	return slices.MinFunc(verbs, func(a, b *Verb) int {
		return cmp.Or(trueFirst(a.Owner != "", b.Owner != ""), cmp.Compare(a.Layer, b.Layer), trueFirst(a.Owner == Others, b.Owner == Others))
	})
}

func trueFirst(a, b bool) int {
	order := []bool{true, false}
	return slices.Index(order, a) - slices.Index(order, b)
}
