package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Shown is the plan for core. If it has Stops, nothing else in it counts.
type Shown struct {
	Result
	RequiresReplace []cty.Path
	Legacy          bool
	IsNoOp          bool
	// ForApply is the plan that upstream's Apply must get in place of the one shown.
	ForApply Object
}

// Shown turns upstream's plan into the plan for core. The Planning is done, and its Basis is no failure.
func (p Planning) Shown() Shown {
	a, c := p.last, p.c.in(DialectOf(p.last.Legacy))
	done := Result{Repairs: slices.Concat(p.prior.Repairs, p.config.Repairs, a.Repairs)}
	done.add(c.run(received, step{state: a.Planned}))
	done.add(c.respellAsConfigured(done.Object, a))
	valid := done.add(c.run(planned, step{state: done.Object, attempt: a}))
	kept := c.keepForeignInPlan(done.add(c.respellAsPrior(valid, a.request.Prior)))
	if stops := c.ownerStops(a, p.trial, done.add(kept)); len(stops) > 0 {
		return Shown{Result: Result{Notes: stops}}
	}
	done.add(c.keepNullWhereHidden(done.Object))
	done.Repairs = append(done.Repairs, c.keptByUpstream(a, done.Object)...)
	intended := done.add(c.run(settled, step{state: done.Object, attempt: a}))
	done.add(c.run(opened, step{state: intended, attempt: a}))
	if a.IsPostponed() {
		done.add(c.leaveRespellingsOpen(done.Object))
	}

	shown := c.withFlags(done, a, valid)
	shown.Notes = slices.Concat(p.prior.Notes, c.unopened())
	if shown.IsNoOp = done.Object.equals(c.Prior); shown.IsNoOp {
		return shown
	}
	// A configured value that the provider forgot to plan is shown, so it must be sent.
	shown.ForApply = c.withOwnInput(c.run(planned, step{state: a.Planned, attempt: a}).Object, done.Object, a.request.Config)
	shown.Notes = slices.Concat(shown.Notes, c.undeclared(), done.Notes, alteration(a, done.Repairs))
	// A replacement inherits nothing, and is sent nothing.
	if !c.replaces(a) {
		shown.Notes = slices.Concat(shown.Notes, kept.doubts, p.config.doubts, c.unshowable(intended))
	}
	return shown
}

// alteration returns no note for repairs that have no paths, since those bring their own warning.
func alteration(a attempt, made Repairs) []Note {
	switch {
	case len(made.Paths()) == 0:
		return nil
	case a.isFallback():
		return noteOf(AlteredFallback, made)
	default:
		return noteOf(Altered, made)
	}
}

// unshowable notes what the write will do that its plan cannot show.
func (c *change) unshowable(intended Object) []Note {
	notes := noteOf(MustResend, Firing(c.resending(intended)))
	if c.creates() {
		return notes
	}
	removed := slices.DeleteFunc(c.removedUnreturned(intended), c.isMoved)
	return slices.Concat(notes, noteAt(Renamed, c.listsWithRenames(intended)), noteAt(UncheckedRemoval, removed))
}

// withFlags adds what core needs beside a plan. valid is upstream's plan in the configuration's spelling.
func (c *change) withFlags(done Result, a attempt, valid Object) Shown {
	if len(done.Repairs) == 0 {
		return Shown{Result: Result{Object: a.Planned}, RequiresReplace: a.RequiresReplace, Legacy: a.Legacy}
	}
	return Shown{Result: done, Legacy: a.Legacy || c.needsLegacyFlag(a, valid, done), RequiresReplace: c.replacements(a, func(name string) bool {
		return !done.Object.sameAttr(a.Planned, name) || !c.Prior.sameAttr(a.request.Prior, name)
	})}
}

// needsLegacyFlag reports whether to set legacy_type_system. Core rejects a plan that differs from the configuration,
// as some repairs must, unless the flag is set. But the flag waives the check for the whole resource, so it is set only
// if upstream's own plan passes, once the places that our rules took over are put back to the configuration.
func (c *change) needsLegacyFlag(a attempt, valid Object, shown Result) bool {
	var edited []string
	for _, path := range shown.Repairs.Paths() {
		edited = append(edited, value.TopLevel(path))
	}
	slices.Sort(edited)
	if len(c.rejected(slices.Compact(edited), c.Change, shown.Object)) == 0 {
		return false
	}
	faulty := c.rejected(c.schema.Names(), a.request, valid)
	return len(faulty) == 0 || len(c.rejected(faulty, a.request, c.putBack(valid, a.request.Config, shown.Object))) == 0
}

// putBack gives upstream's plan the configured value where computed shows an unknown, and where a value is foreign.
func (c *change) putBack(planned, config, shown Object) Object {
	var back func(walk.Site) walk.Change
	back = func(site walk.Site) walk.Change {
		if site.Intended().IsKnown() {
			return site.Children(back)
		}
		return site.Set(site.Model())
	}
	sight := sight{views: views{walk.Planned: planned, walk.SentConfig: config, walk.Intended: shown}, subject: walk.Planned, model: walk.SentConfig}
	planned = c.edit(edit{verbs: c.byName[Computed], sight: sight, way: walk.Editor{Prune: true}, at: back}).Object
	if c.creates() {
		return planned
	}
	sight.views[walk.Planned], sight.views[walk.Prior], sight.views[walk.Config] = planned, c.Prior, c.Config
	return c.takeForeign(taking{sight: sight, prunes: true, choose: takeIf(func(p place) bool { return isForeign(p) || ownerOf(p) == pending })}).Object
}

// rejected returns those of the named attributes that core would find fault with.
func (r *Resource) rejected(names []string, request Change, planned Object) []string {
	// What is planned as it is configured, to the byte, needs no decoding.
	names = those(names, func(name string) bool { return !planned.sameAttr(request.Config, name) })
	var faulty []string
	for _, v := range contract.CheckPlan(r.schema.Only(names), request.Prior.only(names...), request.Config.only(names...), planned.only(names...)) {
		faulty = append(faulty, value.TopLevel(v.Path))
	}
	return slices.Compact(faulty)
}

// WithCoresChanges returns upstream's plan with the changes that core made to the plan after it was shown, as
// ignore_changes does. cores is the plan in core's Apply request.
func (r *Resource) WithCoresChanges(planned, shown, cores Object, names ...string) Object {
	all := views{walk.Planned: planned, walk.Shown: shown, walk.Proposed: cores}
	return (&change{Resource: r}).editAttributes(sight{views: all, subject: walk.Planned, model: walk.Proposed, rigour: byIndex}, keepCoresChanges, names...)
}

func keepCoresChanges(site walk.Site) walk.Change {
	cores, shown := site.Model(), site.Shown()
	areKeyed := value.IsKeyed(site.Value) && value.IsKeyed(cores) && value.IsKeyed(shown)
	switch {
	case value.CanBecome(shown, cores) && value.CanBecome(cores, shown) && cores.IsKnown() == shown.IsKnown():
		return walk.Change{}
	case areKeyed || areListsOfOneLength(site.Value, cores) && areListsOfOneLength(site.Value, shown):
		return site.Children(keepCoresChanges)
	default:
		return site.Set(cores)
	}
}
