package auto

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// Accept is what reports and traces call it when auto lets a result into state that core would reject. No rule can say it.
const Accept normalize.Name = "accept"

// mendResult mends all that is wrong with a result, or leaves the error that there would be without auto.
func (c call) mendResult(ruled repair.Outcome) repair.Outcome {
	if mended, ok := c.whollyMended(ruled); ok {
		return mended
	}
	return c.withPriorBlanks(ruled)
}

func (c call) whollyMended(ruled repair.Outcome) (repair.Outcome, bool) {
	mended, isWhole := c.readBack(ruled)
	switch {
	case !isWhole || mended.Reply.Failed():
		return ruled, false
	case mended.Reply.Legacy:
		return mended, true
	}
	found := blanks{}
	if _, ok := c.excused(mended.Reply.State, found); !ok {
		return ruled, false
	}
	mended = c.over(mended, found.verbs()...)
	accepted, ok := c.excused(mended.Reply.State, nil)
	if !ok || len(accepted) == 0 {
		return mended, ok
	}
	mended.Reply.Diagnostics = append(slices.Clip(mended.Reply.Diagnostics), c.acceptedWarning(mended.Reply, c.showable(accepted)))
	mended.Reply.Legacy = true
	mended.Repairs = append(slices.Clip(mended.Repairs), normalize.Repair{Verb: derive(Accept, nil), Paths: c.showable(accepted)})
	return mended, true
}

// withPriorBlanks keeps the server's spelling of nothing out of state when an update fails. From state it would count as
// the user's value: the next plan would remove it, by a replacement or by an update that fails for ever.
// It edits single places, since a verb would reach the other items of a list, where a write may be lost.
func (c call) withPriorBlanks(ruled repair.Outcome) repair.Outcome {
	if c.request.Prior.IsNull() || ruled.Reply.Legacy {
		return ruled
	}
	names, intent := ruled.Reply.State.Differing(c.request.Planned), c.intent()
	var keep func(walk.Site) walk.Change
	keep = func(site walk.Site) walk.Change {
		switch {
		case hasPartsOfModel(site):
			return site.Children(keep)
		case intent.isOnlyRespelled(site) && value.Same(site.Prior(), site.Model()):
			return site.Set(site.Model())
		default:
			return walk.Change{}
		}
	}
	change, kept := c.beside(part(ruled.Reply.State, names), part(c.request.Planned, names), names).Children(keep), ruled
	if !change.Made() {
		return ruled
	}
	for _, name := range attributesAt(change.Paths) {
		var err error
		if kept.Reply.State, err = kept.Reply.State.With(name, change.Value.GetAttr(name)); err != nil {
			return ruled
		}
	}
	kept.Repairs = append(slices.Clip(kept.Repairs), normalize.Repair{Verb: derive(normalize.Equivalent, nil), Paths: c.showable(change.Paths)})
	return kept
}

func (c call) showable(paths []cty.Path) []cty.Path {
	shown := make([]cty.Path, len(paths))
	for i, path := range paths {
		shown[i] = c.Schema.Showable(path)
	}
	return shown
}

// readBack fills in the unknowns that a result still has. It is false if the Read fails or does not find the object:
// nulls in state would then hide a resource that may be lost.
func (c call) readBack(ruled repair.Outcome) (repair.Outcome, bool) {
	result := ruled.Reply.State
	if !result.HasUnknown() {
		return ruled, true
	}
	names := slices.DeleteFunc(c.Schema.Names(), func(name string) bool { return !result.HoldsUnknown(name) })
	var places []cty.Path
	for _, violation := range contract.CheckResult(part(result, names)) {
		places = append(places, violation.Path)
	}
	ask, isFound := c.Upstream, false
	c.Upstream = func(ctx context.Context, request wire.Request) (wire.Reply, error) {
		reply, err := ask(ctx, request)
		isFound = wire.Messages{Reply: reply, Err: err}.Accepted() && !reply.State.IsNull()
		return reply, err
	}
	outcome := c.over(ruled, derive(normalize.ReadBack, places))
	return outcome, isFound && !outcome.Reply.State.HasUnknown()
}

// excused returns the places where a result differs from its plan, and whether all of them are harmless. The legacy flag
// waives core's check for the whole resource, so the check is made here, with the planned values put back at those places.
// If spellings is not nil, another spelling of nothing is harmless too, and is added to it.
func (c call) excused(result wire.Object, spellings blanks) (places []cty.Path, ok bool) {
	planned := c.request.Planned
	names := slices.DeleteFunc(result.Differing(planned), planned.IsUnknown)
	if len(names) == 0 {
		return nil, true
	}
	names = attributesOf(contract.CheckCompatible(c.Schema.Only(names), part(planned, names), part(result, names)))
	if len(names) == 0 {
		return nil, true
	}
	intent := c.intent()
	var putBack func(walk.Site) walk.Change
	putBack = func(site walk.Site) walk.Change {
		switch {
		case fits(site.Model(), site.Value):
			return walk.Change{}
		case hasPartsOfModel(site):
			return site.Children(putBack)
		case spellings != nil && intent.isOnlyRespelled(site):
			spellings.add(c.blankKind(site), site.Path)
		case !intent.isSilentOn(site):
			return walk.Change{}
		}
		return site.Set(site.Model())
	}
	change := c.beside(part(result, names), part(planned, names), names).Children(putBack)
	return change.Paths, change.Made() && len(contract.CheckCompatible(c.Schema.Only(names), part(planned, names), change.Value)) == 0
}
