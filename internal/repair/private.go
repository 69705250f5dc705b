package repair

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// rawValuesKey is where SDKv2 keeps, in a plan's private data, the configured value of each attribute with a StateFunc.
// They are filed by list index and by a set item's hash, and its Apply writes them in place of the planned ones.
const rawValuesKey = "_new_extra_shim"

// withFittingPrivate gives an Apply request that was edited the private data of a plan with the same edits,
// and a prior state from which SDKv2 carries nothing over that the plan did not show.
func (c *call) withFittingPrivate(request, before wire.Request, made Repairs) (wire.Request, []wire.Diagnostic) {
	var private map[string]json.RawMessage
	if json.Unmarshal(request.Private, &private) != nil || private[rawValuesKey] == nil {
		return request, nil
	}
	// With no raw values yet, edited items can still bring an unchanged attribute into the provider's diff, or another item's value.
	edited := slices.Concat(request.Planned.Differing(before.Planned), request.Prior.Differing(before.Prior))
	if len(edited) == 0 || string(private[rawValuesKey]) == "{}" && !slices.ContainsFunc(made, c.touchesItems) {
		return request, nil
	}

	plan, names := request, c.Schema.Names()
	delete(private, rawValuesKey)
	plan.RPC = wire.Plan
	plan.Private, _ = json.Marshal(private) // It came from JSON.
	proposed, err := wire.NewObject(c.Schema, contract.Proposed(c.Schema, c.part(request.Prior, names), c.part(request.Config, names)))
	c.fail(err)
	plan.Planned = proposed
	var differing []cty.Path
	// One more try is for values that were carried over by index, and one for what ignore_changes did to the plan's
	// configuration and not to Apply's.
	for try := range 3 {
		reply, err := c.ask(plan)
		if failures := failuresOf(wire.Plan, reply, err); failures != nil || reply.State.IsNull() {
			return request, append(failures, notSent("tfshim put the values that others own into this update, and the provider could not plan it with them. Nothing was changed."))
		}
		for _, name := range edited {
			request.Prior = c.editWhole(request.Prior, name, edit{beside: beside{source: reply.State, config: request.Planned}, byPosition: true, at: c.blankCarried()})
		}
		if try == 0 && len(request.Prior.Differing(plan.Prior)) > 0 {
			plan = c.revised(plan, request.Prior, plan.Config)
			continue
		}
		plan.Planned, differing = c.proposedAsPlanned(plan.Planned, reply.State, request.Planned)
		if len(differing) == 0 {
			request.Private = reply.Private
			return request, nil
		}
	}
	return request, []wire.Diagnostic{notSent(fmt.Sprintf(
		"With the values that others own put into this update, the provider plans something else than you were shown, at %s. It may keep only a digest of such a value, which cannot be sent back. Nothing was changed.\n\nIf the server keeps what a write leaves out, set resend = false in the ignore rule.",
		c.some(differing)))}
}

// touchesItems reports whether a repair is to the items of a list that can have several, or inside one.
func (c *call) touchesItems(repair Repair) bool {
	return repair.Verb.Where != nil || slices.ContainsFunc(repair.Paths, func(path cty.Path) bool {
		for i, step := range path {
			if field, _ := c.Schema.At(path[:i]); value.IsItemStep(step) && field != nil && !field.Once {
				return true
			}
		}
		return false
	})
}

// proposedAsPlanned gives proposed the planned value wherever replanned has another, and returns those places.
func (c *call) proposedAsPlanned(proposed, replanned, planned wire.Object) (wire.Object, []cty.Path) {
	var differing []cty.Path
	var follow func(walk.Site) walk.Change
	follow = func(site walk.Site) walk.Change {
		got, want := site.Source(), site.Planned()
		inStep := func(v cty.Value) bool {
			return value.IsKeyed(v) && value.IsKeyed(want) || value.IsSequence(v) && value.IsSequence(want) && v.LengthInt() == want.LengthInt()
		}
		switch {
		case !got.IsKnown() || !want.IsKnown() || value.OnlyZeros(got) && value.OnlyZeros(want) || value.Identical(got, want) || c.sameDocument(c.formatAt(site), got, want):
			return walk.Change{}
		case inStep(got) && inStep(site.Value):
			// Private data goes by index, so a list must agree by index.
			site.Pairing = nil
			if value.IsSet(site.Value) {
				site.Pairing = c.pairing(aligned)
			}
			return site.Children(follow)
		case value.CanBecome(want, got) || value.CanBecome(got, want):
			return walk.Change{}
		default:
			differing = append(differing, site.Path)
			return site.Set(cty.UnknownAsNull(want))
		}
	}
	for _, name := range replanned.Differing(planned) {
		proposed = c.editWhole(proposed, name, edit{beside: beside{source: replanned, planned: planned}, at: follow})
	}
	return proposed, differing
}
