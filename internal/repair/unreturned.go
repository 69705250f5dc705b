package repair

import (
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// keepWritten is the verb unreturned. A value that does come back, and is not the mask, is left to show as drift.
func (c *call) keepWritten(state, written wire.Object) (wire.Object, Repairs) {
	values, items := c.unreturnedVerbs()
	state, made := c.take(state, taking{
		verbs: items, beside: beside{source: written}, pairing: c.pairing(likely), settles: true,
		// The state may still hold foreign items, which an index would not count.
		anchors: true,
		wants:   func(p place) bool { return p.Value == cty.NilVal && p.Source().IsKnown() },
	})
	for _, verb := range values {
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
				return site.Inside(func(site walk.Site) walk.Change { return site.Children(keep) })
			}
		}
		state = made.keep(c.edit(state, edit{
			verbs: []*rules.Verb{verb}, beside: beside{source: written}, pairing: c.pairing(likely), copies: true,
			at: keep, enter: besideSource, grow: always,
		}))
	}
	return state, made
}

// asRead spells an item as a Read would have. SDKv2's has zero values for null, and without them its plan of an update
// differs from its plan of none.
func (c *call) asRead(item cty.Value) cty.Value {
	if item == cty.NilVal || c.request.RPC != wire.Read || !c.looksLegacy() {
		return item
	}
	zeros := map[cty.Type]cty.Value{cty.String: cty.StringVal(""), cty.Number: cty.Zero, cty.Bool: cty.False}
	item, _ = cty.Transform(item, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsNull() && v.Type().IsPrimitiveType() {
			return zeros[v.Type()], nil
		}
		return v, nil
	})
	return item
}

// unreturnedVerbs returns those for values, and those with where.
func (c *call) unreturnedVerbs() (values, items []*rules.Verb) {
	for _, verb := range c.byName[rules.Unreturned] {
		if verb.Where == nil {
			values = append(values, verb)
		} else {
			items = append(items, verb)
		}
	}
	return values, items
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
	values, items := c.unreturnedVerbs()
	prior := beside{source: c.request.Prior}
	state, made := c.take(state, taking{verbs: items, beside: prior, pairing: c.pairing(certain), wants: func(place) bool { return true }})
	state = made.keep(c.edit(state, edit{
		verbs: values, beside: prior, pairing: c.pairing(certain), copies: true, grow: always,
		at: func(site walk.Site) walk.Change {
			if site.Source() == cty.NilVal && site.IsAttribute() && site.Value != cty.NilVal && !site.IsInDocument() {
				return site.Set(cty.NullVal(site.Value.Type()))
			}
			return site.Set(site.Source())
		},
	}))
	return state, made
}

// planUnreturned shows a configured value that upstream plans as null, in the attributes where core would reject that.
func (c *call) planUnreturned(planned wire.Object, a attempt) (wire.Object, Repairs) {
	values, _ := c.unreturnedVerbs()
	if len(values) == 0 || a.reply.Legacy {
		return planned, nil
	}
	rejected := c.rejected(slices.Sorted(maps.Keys(reaches(values, false))), a.request, planned)
	if len(rejected) == 0 {
		return planned, nil
	}
	var show func(walk.Site) walk.Change
	show = func(site walk.Site) walk.Change {
		switch {
		case !slices.Contains(rejected, value.TopLevel(site.Path)) || site.Source().IsNull():
			return walk.Change{}
		case site.Value.IsNull():
			return site.Set(site.Source())
		default:
			return site.Children(show)
		}
	}
	return c.edit(planned, edit{verbs: values, beside: beside{source: a.request.Config}, copies: true, grow: always, at: show})
}

func (c *call) unplannedWarnings(made Repairs) []wire.Diagnostic {
	if len(made) == 0 {
		return nil
	}
	return []wire.Diagnostic{warning("tfshim shows a value that the provider did not plan", fmt.Sprintf(
		"The provider plans %s as null. Its apply gets what you configured there, and it may have no use for that.", c.some(made.paths())))}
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
			site.Inside(func(site walk.Site) walk.Change { return site.Children(look) })
		}
		return walk.Change{}
	}
	values, items := c.unreturnedVerbs()
	c.edit(c.request.Prior, edit{
		verbs: values, beside: beside{source: planned, config: c.request.Config},
		pairing: c.pairing(likely), copies: true, mirrors: true, at: look,
	})
	c.take(c.request.Prior, taking{verbs: items, beside: beside{source: planned}, pairing: c.pairing(likely), wants: func(p place) bool {
		if p.Source() == cty.NilVal && !p.Holder.Holder.Source().IsNull() {
			removed = append(removed, p.Holder.Path)
		}
		return false
	}})
	return removed
}
