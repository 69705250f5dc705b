package repair

import (
	"cmp"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Read keeps foreign values out of state. So a matching value that state holds and the configuration lacks is one that
// the user removed, or a foreign one from before the rule. Only the argument owner can say which.

// speaker returns the block whose word on the owner counts. One that states an owner wins over one that does not,
// then the user's over a preset's, then "others" over "shared".
func speaker(verbs []*rules.Verb) *rules.Verb {
	first := func(a, b bool) int {
		return slices.Index([]bool{true, false}, a) - slices.Index([]bool{true, false}, b)
	}
	return slices.MinFunc(verbs, func(a, b *rules.Verb) int {
		return cmp.Or(
			first(a.Owner != "", b.Owner != ""),
			first(!rules.IsPreset(a.Origin), !rules.IsPreset(b.Origin)),
			first(a.Owner == rules.Others, b.Owner == rules.Others),
		)
	})
}

func (p place) owner() rules.Owner { return speaker(p.verbs).Owner }

// staysForeign reports whether the plan keeps what the prior state, as the source, has at a place that is not configured.
func (c *call) staysForeign(p place) bool {
	switch {
	case !c.unconfigured(p) || c.copiesConfigured(p):
		return false
	case p.owner() == rules.Others || c.isBlank(p.Path, p.Source()):
		return true
	case c.isInCopy(p.Path):
		// It may be one of the provider's defaults, which no configuration of the resource shows.
		return false
	default:
		return c.mirrors(p.Site) || !c.canBeRemoved(p.Path)
	}
}

// canBeRemoved reports whether leaving a value out of the configuration asks for its removal.
func (c *call) canBeRemoved(path cty.Path) bool {
	for i := range path {
		if field, exact := c.Schema.At(path[:i+1]); exact && !field.Block && !field.Optional && !field.Required {
			return false
		}
	}
	// SDKv2 keeps such a value, but loses it when its item moves.
	field, exact := c.Schema.At(path)
	keptBySDK := exact && field.Computed && c.looksLegacy()
	return !keptBySDK || !slices.ContainsFunc(path, value.IsItemStep)
}

// undecided returns the places that no block claims, and where the plan would keep a value if it were foreign.
func (c *call) undecided(planned wire.Object) (Repairs, *pairing) {
	if !c.request.Config.HasUnknown() {
		planned = c.withRaw(planned, nulls(c.unknownCopies(planned)))
	}
	_, made, pairs := c.takeFromPrior(planned, func(p place) bool {
		if p.owner() != "" || p.evenIfConfigured() || value.CanBecome(p.Value, p.Source()) {
			return false
		}
		return c.unconfigured(p) && !c.copiesConfigured(p) && !c.staysForeign(p) && c.isLeftAlone(p)
	})
	return made, pairs
}

// trespasses returns the places that the user sets although the block that counts gives them to others.
// unedited is upstream's plan of the configuration as the user wrote it.
func (c *call) trespasses(unedited attempt) Repairs {
	if !slices.ContainsFunc(c.byName[rules.Ignore], func(verb *rules.Verb) bool { return verb.Owner == rules.Others }) {
		return nil
	}
	var found Repairs
	note := func(p place, path cty.Path) {
		if len(p.verbs) > 0 && p.owner() == rules.Others && !p.evenIfConfigured() {
			found.add(Repair{Verb: speaker(p.verbs), Paths: []cty.Path{path}})
		}
	}
	c.takeForeign(c.configAsMirrored(), taking{wants: func(p place) bool {
		switch {
		case p.IsItem():
			note(p, p.Holder.Path)
		case value.IsContainer(p.Value) && p.Value.LengthInt() == 0, p.Value.IsNull():
		case p.Value.IsKnown() || !p.IsAttribute():
			// An unknown attribute may turn out to be null.
			note(p, p.Path)
		}
		return false
	}})
	for _, copyName := range c.copies() {
		for _, key := range c.keysPlannedInto(copyName, unedited.request.Prior, unedited.reply.State) {
			for _, name := range c.family(copyName) {
				path := cty.GetAttrPath(name).IndexString(key)
				note(place{verbs: c.ignoresOf(path)}, path)
			}
		}
	}
	return found
}

// ignoresOf returns the blocks that name a key, or something around it.
func (c *call) ignoresOf(path cty.Path) []*rules.Verb {
	return slices.DeleteFunc(c.verbs(rules.Ignore), func(verb *rules.Verb) bool {
		return verb.Where != nil || !slices.ContainsFunc(verb.Paths, func(p rules.Path) bool { return verb.Places(p).Covers(path) })
	})
}

// ownerStops are the errors for a plan in which it is open, or contradictory, whose a value is.
func (c *call) ownerStops(a, unedited attempt, shown wire.Object) []wire.Diagnostic {
	if found := c.trespasses(unedited); len(found) > 0 {
		return []wire.Diagnostic{c.trespassError(found)}
	}
	open, pairs := c.undecided(shown)
	if forcing := c.forcing(a); len(forcing) > 0 {
		// A new object inherits nothing, so the answer matters only where it decides on the replacement.
		if !slices.ContainsFunc(open.paths(), func(path cty.Path) bool { return overlapsAny(forcing, path) }) {
			return nil
		}
	}
	if len(open) > 0 {
		return []wire.Diagnostic{c.ownerQuestion(open)}
	}
	return pairs.refusals()
}
