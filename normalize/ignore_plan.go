package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// These are the steps of ignore in a Plan.

func isForeign(p place) bool { return ownerOf(p).isForeign() }

// isHiddenClaim leaves out a value in an item of a mirror, which the provider would carry over to the next item at that index.
func isHiddenClaim(p place) bool {
	isCarried := p.c.isInMirror(p.Site) && slices.ContainsFunc(p.Holder.Path, value.IsItemStep)
	return !isCarried && ownerOf(p) == claimed
}

// ProbeBeforePlan looks for the values that the user has claimed. They may be on the server and hidden, and a plan
// against nothing could force a replacement.
func (r *Resource) ProbeBeforePlan(core Change) Probe {
	c := &change{r, core, unheard}
	sight := sight{views: views{walk.Prior: c.Prior, walk.Config: c.Config}, subject: walk.Prior, model: walk.Config, rigour: certain}
	return c.probe(verbsAt(c.find(c.byName[Ignore], sight, isHiddenClaim)), c.Prior, c.Config)
}

// priorWithClaims gives the prior state the live value of each claim.
func (c *change) priorWithClaims(live Object) edited {
	if live.IsNull() {
		return unedited(c.Prior)
	}
	all := views{walk.Prior: c.Prior, walk.Config: c.Config, walk.Live: live}
	return c.takeForeign(taking{
		sight: sight{views: all, subject: walk.Prior, model: walk.Live, rigour: certain, ownText: true}, order: atConfiguredIndex, choose: takeIf(isHiddenClaim),
	})
}

// takeFromPrior gives an object the prior state's value at the places that pass a test.
func (c *change) takeFromPrior(subject view, other view, test func(place) bool) edited {
	if c.creates() {
		return unedited(subject.object)
	}
	all := views{walk.Prior: c.Prior, walk.Config: c.Config}.with(other).with(subject)
	return c.takeForeign(taking{
		sight: sight{views: all, subject: subject.name, model: walk.Prior, rigour: certain, ownText: true}, choose: takeIf(test), removes: c.heldTheUsers,
	})
}

// heldTheUsers reports whether the prior state has something in an object that no ignore names.
func (c *change) heldTheUsers(site walk.Site) bool {
	_, other := c.scopeAt(site.Path).contents(site.Prior())
	return other
}

// configWithForeign adds the foreign values that state holds to the configuration, so that upstream plans to keep them.
// It does so in every plan, since a first plan and a re-plan must agree about them. trial, if there is one yet, shows
// each configured item with its defaults and in the provider's spelling, which can be what identifies the item.
func (c *change) configWithForeign(trial Object) edited {
	done := c.takeFromPrior(view{walk.SentConfig, c.Config}, view{walk.Trial, trial}, isForeign)
	for i, repair := range done.Repairs {
		if !repair.Verb.EvenIfConfigured {
			done.Repairs[i].Kept = repair.Paths
		}
	}
	return done
}

// keepForeignInPlan is for what upstream works out by itself, where the configuration had no say.
func (c *change) keepForeignInPlan(planned Object) edited {
	return c.takeFromPrior(view{walk.Planned, planned}, view{}, func(p place) bool { return p.Value.IsKnown() && isForeign(p) })
}

// keepNullWhereHidden is for a map or a list that state has as null, since a Read hid all that was in it. SDKv2's own
// Read would have made it empty. SDKv2 plans it as empty in an update and as null otherwise, so a plan with an unknown
// would not fit a re-plan in which that unknown changes nothing.
func (c *change) keepNullWhereHidden(planned Object) edited {
	if c.dialect != SDKv2 || c.creates() {
		return unedited(planned)
	}
	sight := c.planning(view{walk.Planned, planned}, view{walk.Prior, c.Prior})
	return c.edit(edit{verbs: c.byName[Ignore], sight: sight, holders: true, skipsSame: true, way: walk.Editor{Enter: besideModel}, atStop: func(site walk.Site, here stop) walk.Change {
		wasNull := site.Prior() != cty.NilVal && site.Prior().IsNull()
		if isEmpty := value.IsContainer(site.Value) && site.Value.LengthInt() == 0; wasNull && isEmpty && c.isField(site.Path) {
			return here.credit(here.verbs, site.Set(site.Prior()))
		}
		return here.Below(site)
	}})
}

// keptByUpstream returns the foreign values that upstream's plan keeps unasked, which core takes for an invalid plan.
func (c *change) keptByUpstream(a attempt, intended Object) Repairs {
	if a.Legacy || c.creates() {
		return nil
	}
	all := views{walk.SentConfig: a.request.Config, walk.Config: c.Config, walk.Intended: intended, walk.Prior: c.Prior}
	return c.takeForeign(taking{
		sight: sight{views: all, subject: walk.SentConfig, model: walk.Prior, rigour: likely},
		choose: takeIf(func(p place) bool {
			isUnasked := p.lacks(walk.SentConfig) && !c.schema.InComputed(p.Path)
			return isUnasked && p.isKept() && p.Intended().IsWhollyKnown()
		}),
	}).Repairs
}

// ownerStops are the errors for a plan in which it is open, or contradictory, whose a value is.
func (c *change) ownerStops(a, trial attempt, shown Object) []Note {
	if found := c.givenToOthers(trial); len(found) > 0 {
		return noteOf(GivenToOthers, found)
	}
	if c.creates() {
		return nil
	}
	if !c.Config.hasUnknown() {
		shown = shown.withNull(c.unknownCopies(shown)...)
	}
	// The question is asked only where the answer would change the plan.
	open := c.takeFromPrior(view{walk.Planned, shown}, view{}, func(p place) bool {
		return p.Value.IsKnown() && ownerOf(p) == unclear && !value.CanBecome(p.Value, p.Prior())
	})
	// A new object inherits nothing, so there the answer matters only where it decides on the replacement.
	forcing := c.forcing(a)
	if len(forcing) > 0 && !slices.ContainsFunc(open.Repairs.Paths(), func(path cty.Path) bool { return overlapsAny(forcing, path) }) {
		return nil
	}
	if len(open.Repairs) > 0 {
		return noteOf(WhoseValue, open.Repairs)
	}
	return open.doubts
}

// givenToOthers returns the places that the user sets although the block that counts says owner = "others".
func (c *change) givenToOthers(trial attempt) Repairs {
	if !slices.ContainsFunc(c.byName[Ignore], func(verb *Verb) bool { return verb.Owner == Others }) {
		return nil
	}
	var found Repairs
	note := func(verbs []*Verb, path cty.Path) {
		if len(verbs) > 0 && speaker(verbs).Owner == Others && !anyFollows(verbs) {
			found = append(found, Repair{Verb: speaker(verbs), Paths: []cty.Path{path}})
		}
	}
	for _, p := range c.find(c.byName[Ignore], sight{views: views{walk.Config: c.configAsMirrored()}, subject: walk.Config}, isSurelySet) {
		if p.IsItem() {
			note(p.verbs, p.Holder.Path)
		} else {
			note(p.verbs, p.Path)
		}
	}
	for _, copyName := range c.copies() {
		for _, key := range keysPlannedInto(copyName, trial.request.Prior, trial.Planned) {
			for _, name := range c.family(copyName) {
				path := cty.GetAttrPath(name).IndexString(key)
				note(c.ignoresOf(path), path)
			}
		}
	}
	return found
}

func isSurelySet(p place) bool {
	switch {
	case p.IsItem():
		return true
	case p.Value.IsNull() || value.IsContainer(p.Value) && p.Value.LengthInt() == 0:
		return false
	default:
		// An unknown attribute may turn out to be null.
		return p.Value.IsKnown() || !p.IsAttribute()
	}
}

// listsWithRenames returns the lists that both gain an item and lose an item in which an ignore names something.
func (c *change) listsWithRenames(intended Object) []cty.Path {
	var lists []cty.Path
	seen := map[*walk.Site]bool{}
	isNew := func(row *walk.Row) bool { return row.Own.Value == cty.NilVal && len(row.Rivals) == 0 }
	c.edit(edit{
		verbs: c.byName[Ignore], holders: true, skipsSame: true,
		sight: sight{views: views{walk.Prior: c.Prior, walk.Intended: intended}, subject: walk.Prior, model: walk.Intended, rigour: certain},
		atStop: func(site walk.Site, here stop) walk.Change {
			for item := site.Holder; item != nil; item = item.Holder {
				if list := item.Holder; item.IsItem() && item.Intended() == cty.NilVal && !seen[list] {
					if seen[list] = true; slices.ContainsFunc(list.Rows(), isNew) {
						lists = append(lists, list.Path)
					}
				}
			}
			return here.Below(site)
		},
	})
	return lists
}
