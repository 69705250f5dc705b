package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// keepWritten is the verb unreturned. A value that does come back, and is not the mask, is left to show as drift.
func (c *call) keepWritten(state, written wire.Object) (wire.Object, Repairs) {
	var made Repairs
	for _, verb := range c.verbs(rules.Unreturned) {
		var keep func(walk.Site) walk.Change
		keep = func(site walk.Site) walk.Change {
			old, masked := site.Source(), isMask(verb, site.Value)
			switch {
			case !old.IsKnown():
				return walk.Change{}
			case masked && old.IsNull():
				// Some APIs give the mask whether or not a value was ever written.
				return site.Set(old)
			case old.IsNull():
				return walk.Change{}
			case masked || value.IsOmitted(site.Value):
				return site.Set(cty.UnknownAsNull(old))
			default:
				return site.Children(keep)
			}
		}
		state = made.keep(c.edit(state, edit{
			verbs: []*rules.Verb{verb}, beside: beside{source: written}, pairing: c.pairing(likely), copies: true,
			at: keep, enter: besideSource, grow: always,
		}))
	}
	return state, made
}

func isMask(verb *rules.Verb, v cty.Value) bool {
	return value.IsPrimitive(v) && !verb.Mask.IsNull() && value.Includes(v, verb.Mask)
}

// keepPriorUnreturned is unreturned after a failed write. No Read will ever tell whether the planned value was written,
// and SDKv2 returns it either way, so the prior one goes back and the write is planned again.
func (c *call) keepPriorUnreturned(state wire.Object) (wire.Object, Repairs) {
	if c.request.Prior.IsNull() {
		return state, nil
	}
	return c.edit(state, edit{
		verbs: c.verbs(rules.Unreturned), beside: beside{source: c.request.Prior}, pairing: c.pairing(certain), copies: true, grow: always,
		at: func(site walk.Site) walk.Change {
			if site.Source() == cty.NilVal && site.IsAttribute() && site.Value != cty.NilVal {
				return site.Set(cty.NullVal(site.Value.Type()))
			}
			return site.Set(site.Source())
		},
	})
}

// removedUnreturned returns the values that an update takes away, from an item or an object that stays.
func (c *call) removedUnreturned(planned wire.Object) []cty.Path {
	var removed []cty.Path
	var look func(walk.Site) walk.Change
	look = func(site walk.Site) walk.Change {
		now := site.Source()
		if !now.IsKnown() || c.mirrors(site) {
			now = site.Config()
		}
		switch {
		case value.IsOmitted(site.Value) || site.Holder.IsItem() && site.Holder.Source() == cty.NilVal:
		case value.IsOmitted(now):
			removed = append(removed, site.Path)
		default:
			site.Children(look)
		}
		return walk.Change{}
	}
	c.edit(c.request.Prior, edit{
		verbs: c.verbs(rules.Unreturned), beside: beside{source: planned, config: c.request.Config},
		pairing: c.pairing(likely), copies: true, mirrors: true, at: look,
	})
	return removed
}
