package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// Core and SDKv2 fill an optional, computed attribute of a list's item from the prior item at the same index, whichever
// item that is. The only way to stop them is a prior state that has nothing there.

// priorWithoutForeignItems is for a provider such as kubernetes_manifest's, which fills all that an item of the manifest
// leaves out in the same way. keepForeignInPlan puts the items back.
func (c *call) priorWithoutForeignItems(prior wire.Object) wire.Object {
	if len(c.mirrored) == 0 || prior.IsNull() {
		return prior
	}
	prior, _ = c.take(prior, taking{
		verbs:   slices.DeleteFunc(c.verbs(rules.Ignore), func(verb *rules.Verb) bool { return verb.Where == nil }),
		beside:  beside{source: prior, config: c.request.Config},
		pairing: c.line(walk.PriorConfig, then(walk.Config, certain), then(walk.Own, certain), then(walk.Source, aligned)),
		wants:   func(p place) bool { return c.mirrors(p.Site) && c.unconfigured(p) }, leavesOut: func(place) bool { return true },
	})
	return prior
}

// priorWithoutCarried blanks the foreign values that upstream's plan has carried over onto another item.
func (c *call) priorWithoutCarried(prior, config, planned wire.Object) (wire.Object, Repairs) {
	return c.edit(prior, edit{
		verbs: c.verbs(rules.Ignore), beside: beside{source: planned, config: config},
		copies: true, holders: true, byPosition: true, at: c.blankCarried(),
	})
}

// blankCarried returns an edit of a prior state, by position, beside upstream's plan as the source and what is wanted
// as the configuration.
func (c *call) blankCarried() func(walk.Site) walk.Change {
	rows := map[*walk.Site][]*walk.Row{}
	displaced := func(site walk.Site) bool {
		moved := false
		for item := site.Holder; item != nil; item = item.Holder {
			if !item.IsItem() {
				continue
			}
			list := item.Holder
			if !value.IsOrdered(list.Value) {
				return false
			}
			if rows[list] == nil {
				rows[list] = c.pairing(likely).Rows(*list)
			}
			index := value.StepIndex(item.Path[len(item.Path)-1])
			planned := rows[list][index].Of(walk.Source)
			moved = moved || planned.Value == cty.NilVal || planned.Index != index
		}
		return moved
	}
	var blank func(walk.Site) walk.Change
	blank = func(site walk.Site) walk.Change {
		// The schema does not say which of SDKv2's blocks are computed.
		field, exact := c.Schema.At(site.Path)
		fills := exact && (field.Block || field.Optional && field.Computed)
		switch wanted := site.Config(); {
		case !fills || wanted.IsKnown() && !value.OnlyZeros(wanted) || value.OnlyZeros(site.Value) || !value.Same(site.Value, site.Source()):
			return site.Children(blank)
		case !displaced(site):
			return walk.Change{}
		case field.Block && value.IsSequence(site.Value):
			return site.SetItems(nil, site.Declared)
		default:
			return site.Set(cty.NilVal)
		}
	}
	return blank
}
