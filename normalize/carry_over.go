package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Core and SDKv2 fill an optional, computed attribute of a list's item from the prior item at the same index, whichever
// item that is. The only way to stop them is a prior state that has nothing there.

// priorWithoutForeignItems is for a provider such as kubernetes_manifest's, which fills in the same way all that an item
// of the manifest leaves out. keepForeignInPlan puts the items back.
func (c *change) priorWithoutForeignItems(prior Object) Object {
	if len(c.mirrored) == 0 {
		return prior
	}
	return c.take(taking{
		verbs: those(c.byName[Ignore], (*Verb).hasWhere), drops: true,
		sight: sight{views: views{walk.SentPrior: prior, walk.Prior: prior, walk.Config: c.Config}, subject: walk.SentPrior, model: walk.Prior, rigour: certain},
		choose: func(p place) choice {
			if c.isInMirror(p.Site) && ownerOf(p) == others {
				return drop
			}
			return keepOwn
		},
	}).Object
}

// priorWithoutCarried blanks the foreign values that upstream's plan has carried over onto another item.
func (c *change) priorWithoutCarried(prior Object, a attempt) edited {
	return c.edit(edit{
		verbs: c.byName[Ignore], skipsSame: true, holders: true, at: c.blankCarried(walk.SentConfig),
		sight: carryOverIn(prior, a.Planned, view{walk.SentConfig, a.request.Config}),
	})
}

func carryOverIn(prior, planned Object, wanted view) sight {
	return sight{views: views{walk.SentPrior: prior, walk.Planned: planned}.with(wanted), subject: walk.SentPrior, model: walk.Planned, rigour: byIndex}
}

// blankCarried returns the edit for carryOverIn. The view wanted has what each item should hold.
func (c *change) blankCarried(wanted walk.View) func(walk.Site) walk.Change {
	rows, pairing := map[*walk.Site][]*walk.Row{}, c.Pairing()
	isDisplaced := func(site walk.Site) bool {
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
				rows[list] = pairing.Rows(*list)
			}
			index := value.StepIndex(item.Path[len(item.Path)-1])
			planned := rows[list][index].Model()
			moved = moved || planned.Value == cty.NilVal || planned.Index != index
		}
		return moved
	}
	var blank func(walk.Site) walk.Change
	blank = func(site walk.Site) walk.Change {
		switch {
		case !c.isFilledFromPrior(site, site.Of(wanted)):
			return site.Children(blank)
		case !isDisplaced(site):
			return walk.Change{}
		case c.fieldAt(site.Path).Block && value.IsSequence(site.Value):
			return site.SetItems(nil, site.Declared)
		default:
			return site.Set(cty.NilVal)
		}
	}
	return blank
}

// isFilledFromPrior reports whether upstream's plan has the prior value of this index, where no value is wanted.
func (c *change) isFilledFromPrior(site walk.Site, wanted cty.Value) bool {
	field := c.fieldAt(site.Path)
	if field == nil || wanted.IsKnown() && !value.OnlyZeros(wanted) {
		return false
	}
	// The schema does not say which of SDKv2's blocks are computed.
	isFilled := field.Block || field.Optional && field.Computed
	return isFilled && !value.OnlyZeros(site.Value) && value.Same(site.Value, site.Planned())
}
