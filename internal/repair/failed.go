package repair

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// State is the memory of what the user last wrote, so it must not run ahead of the server. After a failed write SDKv2
// returns the plan, and the next Read would then hide a removed value, or keep a spelling that was never written.

// keepPriorAfterFailure gives a failed update's result the prior value wherever a spelling or an ignore reaches.
func (c *call) keepPriorAfterFailure(state wire.Object) (wire.Object, Repairs) {
	if c.request.Prior.IsNull() {
		return state, nil
	}
	prior := beside{source: c.request.Prior}
	spellings := slices.DeleteFunc(c.verbs(rules.Document, rules.Equivalent), func(verb *rules.Verb) bool { return !verb.CanHideAnEdit() })
	state, made := c.edit(state, edit{verbs: spellings, beside: prior, pairing: c.pairing(certain), copies: true, enter: besideSource, at: func(site walk.Site) walk.Change {
		if site.Source() == cty.NilVal {
			return walk.Change{}
		}
		return site.Set(site.Source())
	}})
	state = made.keep(c.keepOnlyWhatLanded(state))
	byAttribute := reaches(c.verbs(rules.Ignore), false)
	for _, name := range slices.Sorted(maps.Keys(byAttribute)) {
		restored := state
		if from := c.mirrored[name]; from != "" {
			// The next plan tells a removal by the configuration that state has there.
			restored = c.withRaw(restored, rawAttributes(c.request.Prior, []string{from}))
		}
		restored = c.editWhole(restored, name, edit{beside: prior, pairing: c.pairing(certain), at: c.restoreRemoved})
		for _, changed := range restored.Differing(state) {
			made.add(Repair{Verb: byAttribute[name].verbs[0], Paths: []cty.Path{cty.GetAttrPath(changed)}})
		}
		state = restored
	}
	return state, made
}

// keepOnlyWhatLanded gives each place under ignore the prior value, unless a Read shows that the planned one was written.
// State must have such a value, or the user could never remove it.
func (c *call) keepOnlyWhatLanded(state wire.Object) (wire.Object, Repairs) {
	prior, planned := c.request.Prior, c.request.Planned
	state, made := c.takeForeign(state, taking{
		beside: beside{source: prior}, pairing: c.pairing(certain), anchors: true, hides: true,
		// A refresh drops a new item that was not written, with all that is in it.
		wants: func(p place) bool { return !p.evenIfConfigured() && (p.IsItem() || !p.isNewTo(walk.Source)) },
	})
	var verbs []*rules.Verb
	c.takeForeign(planned, taking{beside: beside{source: prior, config: c.request.Config}, pairing: c.pairing(certain), wants: func(p place) bool {
		if !c.unset(p.Path, p.Config()) && c.unset(p.Path, p.Source()) {
			verbs = append(verbs, p.verbs...)
		}
		return false
	}})
	if len(verbs) == 0 {
		return state, made
	}
	live, _ := c.readForeign(verbs, prior, planned)
	state = made.keep(c.takeForeign(state, taking{
		beside: beside{source: live, config: c.request.Config, planned: planned}, pairing: c.pairing(certain), anchors: true, ownText: true,
		wants: func(p place) bool {
			isConfigured := !c.unset(p.Path, p.Config()) && value.Filled(p.Planned())
			return isConfigured && c.unset(p.Path, p.Value) && value.Includes(p.Source(), cty.UnknownAsNull(p.Planned()))
		},
	}))
	return state, made
}

// restoreRemoved takes from the source each key, item and object that is gone and in which an ignore names something.
func (c *call) restoreRemoved(site walk.Site) walk.Change {
	at := c.scopeAt(site.Path)
	switch {
	case !at.holdsIgnored(site.Source()):
		return walk.Change{}
	case c.isBlank(site.Path, site.Value) || value.IsOmitted(site.Value):
		return site.Set(site.Source())
	case !value.IsSequence(site.Value):
		return site.Children(c.restoreRemoved)
	}
	var staying, gone []slot
	for _, row := range site.Rows() {
		was := row.Of(walk.Source)
		switch {
		case row.Own.Value != cty.NilVal:
			item := row.Own.Value
			if change := c.restoreRemoved(site.Row(row)); change.Made() {
				item = change.Value
			}
			staying = append(staying, slot{item, value.NoIndex})
		case at.isIgnored() || at.ignoresItem(was.Value) || at.item(was.Index).holdsIgnored(was.Value):
			gone = append(gone, slot{was.Value, was.Index})
		}
	}
	return site.SetItems(atTheirIndexes(staying, gone), site.Declared)
}
