package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Unreturned says that the API takes a value and never gives it back.
const Unreturned Name = "unreturned"

func unreturnedKind() Kind {
	return Kind{
		Name: Unreturned, EntersDocuments: true,
		Arguments: pathsAnd(Argument{Name: "mask", Type: PrimitiveArgument}, Argument{Name: "where", Type: WhereArgument}),
		Check: func(verb *Verb) Mistake {
			if verb.hasWhere() && verb.Mask() != cty.NilVal {
				return Mistake{Summary: "Both mask and where", Detail: "mask is for values that come back masked, and where for items that do not come back. Use two unreturned blocks."}
			}
			return Mistake{}
		},
		idleAfter: []Occasion{Write, Refresh}, counts: readsOrWritesItsValue,
		passes: passes{refilled: keepWrittenItems, replied: keepWritten, failedWrite: keepPriorUnreturned, planned: planUnreturned},
	}
}

// Mask returns what the API gives in place of an unreturned value, or cty.NilVal.
func (v *Verb) Mask() cty.Value { return v.Settings["mask"].Primitive }

func (v *Verb) isMask(returned cty.Value) bool {
	return value.IsPrimitive(returned) && !v.Mask().IsNull() && value.Includes(returned, v.Mask())
}

// byWhere sets the verbs for values apart from those for items.
func byWhere(verbs []*Verb) (forValues, forItems []*Verb) {
	if !slices.ContainsFunc(verbs, (*Verb).hasWhere) {
		return verbs, nil
	}
	return slices.DeleteFunc(slices.Clone(verbs), (*Verb).hasWhere), those(verbs, (*Verb).hasWhere)
}

// keepWrittenItems puts back the items that were written. The reply may hold foreign items, which an index would not count.
func keepWrittenItems(s step) edited {
	_, forItems := byWhere(s.verbs)
	how := taking{verbs: forItems, sight: likelyBeside(s.state, s.earlier), settles: true, order: behindNeighbours, choose: takeIf(func(p place) bool {
		return p.Value == cty.NilVal && p.Model().IsKnown()
	})}
	if s.earlier.name == walk.Shown && s.has(Ignore) {
		// In a result, a foreign item is where the server has it, and goes to its planned index afterwards.
		how.views[walk.Config] = s.Config
		how.willMove = func(item walk.Site) bool {
			return item.Config() == cty.NilVal && s.scopeAt(item.Holder.Path).ignoresItem(item.Value)
		}
	}
	return s.take(how)
}

// keepWritten puts back the values that were written. A value that does come back, and is not the mask, is left to show as drift.
func keepWritten(s step) edited {
	forValues, _ := byWhere(s.verbs)
	done := unedited(s.state)
	for _, verb := range forValues {
		way := walk.Editor{Enter: besideModel, Grow: always}
		done.add(s.edit(edit{verbs: []*Verb{verb}, sight: likelyBeside(done.Object, s.earlier), skipsSame: true, at: verb.keepWritten, way: way}))
	}
	return done
}

func (v *Verb) keepWritten(site walk.Site) walk.Change {
	written, masked := site.Model(), v.isMask(site.Value)
	switch {
	case !written.IsKnown():
		return walk.Change{}
	case masked && written.IsNull():
		// Some APIs give the mask whether or not a value was ever written.
		return site.Set(written)
	case written.IsNull() || v.isMask(written):
		// A mask in state came from a reply, and was never written. Put back, it would be sent in the next update.
		return walk.Change{}
	case masked || value.IsOmitted(site.Value):
		return site.Set(cty.UnknownAsNull(written))
	default:
		return site.Inside(func(site walk.Site) walk.Change { return site.Children(v.keepWritten) })
	}
}

// keepPriorUnreturned puts the prior value back after a failed write, so that the write is planned again. No Read will
// ever tell whether the planned value was written, and SDKv2 returns it either way.
func keepPriorUnreturned(s step) edited {
	forValues, forItems := byWhere(s.verbs)
	done := s.take(taking{verbs: forItems, sight: s.besidePrior(s.state), choose: func(place) choice { return takeModel }})
	done.add(s.edit(edit{verbs: forValues, sight: s.besidePrior(done.Object), skipsSame: true, way: walk.Editor{Grow: always}, at: func(site walk.Site) walk.Change {
		if site.Prior() == cty.NilVal && site.Value != cty.NilVal {
			return site.Set(site.None())
		}
		return site.Set(site.Prior())
	}}))
	return done
}

// planUnreturned shows a configured value that upstream plans as null, in the attributes where core would reject that.
func planUnreturned(s step) edited {
	forValues, _ := byWhere(s.verbs)
	if s.attempt.Legacy {
		return unedited(s.state)
	}
	rejected := s.rejected(attributesOf(forValues...), s.attempt.request, s.state)
	if len(rejected) == 0 {
		return unedited(s.state)
	}
	var show func(walk.Site) walk.Change
	show = func(site walk.Site) walk.Change {
		switch {
		case !slices.Contains(rejected, value.TopLevel(site.Path)) || site.Model().IsNull():
			return walk.Change{}
		case site.Value.IsNull():
			return site.Set(site.Model())
		default:
			return site.Children(show)
		}
	}
	sight := sight{views: views{walk.Planned: s.state, walk.SentConfig: s.attempt.request.Config}, subject: walk.Planned, model: walk.SentConfig}
	done := s.edit(edit{verbs: forValues, sight: sight, skipsSame: true, way: walk.Editor{Grow: always}, at: show})
	done.Notes = noteOf(Unplanned, done.Repairs)
	return done
}

// removedUnreturned returns the values that an update takes away, from an item or an object that stays.
func (c *change) removedUnreturned(intended Object) []cty.Path {
	var removed []cty.Path
	var look func(walk.Site)
	look = func(site walk.Site) {
		now := site.Intended()
		if !now.IsKnown() || c.isInMirror(site) {
			now = site.Config()
		}
		switch {
		case value.IsOmitted(site.Value) || site.Holder.IsItem() && site.Holder.Intended() == cty.NilVal:
		case value.IsOmitted(now):
			removed = append(removed, site.Path)
		default:
			site.Inside(func(site walk.Site) walk.Change { return site.EachChild(look) })
		}
	}
	forValues, forItems := byWhere(c.byName[Unreturned])
	sight := sight{views: views{walk.Prior: c.Prior, walk.Intended: intended, walk.Config: c.Config}, subject: walk.Prior, model: walk.Intended, rigour: likely, mirrors: true}
	c.visit(edit{verbs: forValues, sight: sight, skipsSame: true}, look)
	sight.views[walk.Config] = Object{}
	for _, p := range c.find(forItems, sight, func(p place) bool { return p.Intended() == cty.NilVal && !p.Holder.Holder.Intended().IsNull() }) {
		removed = append(removed, p.Holder.Path)
	}
	return removed
}
