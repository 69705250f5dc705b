package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// maxReplans leaves one more try for values that were carried over by index, and one for what ignore_changes did to
// the plan's configuration and not to that of the Apply.
const maxReplans = 3

// Replanning looks for a plan of SDKv2's that is the same as an edited write. SDKv2 keeps the raw value of each attribute
// with a StateFunc in a plan's private data, filed by list index and by a set item's hash, and writes those values in
// place of the planned ones. So an edited write needs the private data of such a plan.
type Replanning struct {
	// Request is for upstream's Plan, until IsDone.
	Request Change
	// Write has a prior state from which SDKv2 carries nothing over that the plan did not show.
	Write Request
	// Differing are the places where the last plan is not the write. If there are none once IsDone, its private data fits.
	Differing []cty.Path
	IsDone    bool

	c      *change
	edited []string
	tries  int
}

// Replan starts a Replanning, which is done at once if the write needs none. hasRawValues says whether the plan's
// private data holds any yet.
func (a Applying) Replan(write Request, hasRawValues bool) Replanning {
	c, edited := a.c, slices.Concat(write.Proposed.differing(a.sent.Proposed), write.Prior.differing(a.sent.Prior))
	// With no raw values yet, edited items can still bring an unchanged attribute into the provider's diff, or another item's value.
	if len(edited) == 0 || !hasRawValues && !slices.ContainsFunc(write.Repairs, c.touchesItems) {
		return Replanning{Write: write, IsDone: true}
	}
	request, names := write.Change, c.schema.Names()
	request.Proposed.patch = contract.Proposed(c.schema, write.Prior.only(names...), write.Config.only(names...)).AsValueMap()
	return Replanning{Request: request, Write: write, c: c, edited: edited}
}

// After takes upstream's plan.
func (r Replanning) After(replanned Object) Replanning {
	r.tries++
	sight := carryOverIn(r.Write.Prior, replanned, view{walk.Written, r.Write.Proposed})
	r.Write.Prior = r.c.editAttributes(sight, r.c.blankCarried(walk.Written), r.edited...)
	if r.tries == 1 && len(r.Write.Prior.differing(r.Request.Prior)) > 0 {
		r.Request = r.c.revised(r.Request, r.Write.Prior, r.Request.Config)
		return r
	}
	r.Request.Proposed, r.Differing = r.c.proposedAsWritten(r.Request.Proposed, replanned, r.Write.Proposed)
	r.IsDone = len(r.Differing) == 0 || r.tries == maxReplans
	return r
}

// touchesItems reports whether a repair is to the items of a list that can have several, or inside such an item.
func (r *Resource) touchesItems(repair Repair) bool {
	return repair.Verb.hasWhere() || slices.ContainsFunc(repair.Paths, func(path cty.Path) bool {
		for i, step := range path {
			if field, _ := r.schema.At(path[:i]); value.IsItemStep(step) && field != nil && !field.Once {
				return true
			}
		}
		return false
	})
}

// proposedAsWritten gives proposed the written value wherever replanned has another, and returns those places.
func (c *change) proposedAsWritten(proposed, replanned, written Object) (Object, []cty.Path) {
	var differing []cty.Path
	var follow func(walk.Site) walk.Change
	follow = func(site walk.Site) walk.Change {
		got, want := site.Planned(), site.Of(walk.Written)
		switch {
		case !got.IsKnown() || !want.IsKnown() || c.areAlikeToSDKv2(site, got, want):
			return walk.Change{}
		case haveOneShape(got, want) && haveOneShape(site.Value, want):
			// Private data goes by index, so a list must agree by index.
			return c.byIndexUnlessSet(site).Children(follow)
		case value.CanBecome(want, got) || value.CanBecome(got, want):
			return walk.Change{}
		default:
			differing = append(differing, site.Path)
			return site.Set(cty.UnknownAsNull(want))
		}
	}
	sight := sight{views: views{walk.Proposed: proposed, walk.Planned: replanned, walk.Written: written}, subject: walk.Proposed, model: walk.Planned}
	proposed = c.editAttributes(sight, follow, replanned.differing(written)...)
	return proposed, differing
}

func (c *change) areAlikeToSDKv2(site walk.Site, a, b cty.Value) bool {
	areZeros := value.OnlyZeros(a) && value.OnlyZeros(b)
	return areZeros || value.Identical(a, b) || c.sameDocument(c.formatAt(site), a, b)
}

func haveOneShape(a, b cty.Value) bool {
	if value.IsSequence(a) && value.IsSequence(b) {
		return a.LengthInt() == b.LengthInt()
	}
	return value.IsKeyed(a) && value.IsKeyed(b)
}
