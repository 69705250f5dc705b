package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// State is the memory of what the user last wrote, so it must not run ahead of the server. After a failed write SDKv2
// returns the plan. The next Read would then hide a removed value, or keep a spelling that was never written.

// ProbeAfterFailure looks for the values under ignore that a failed update adds. State must have each that was
// written, or the user could never remove it.
func (a Applying) ProbeAfterFailure() Probe {
	c := a.c
	if c.creates() {
		return Probe{}
	}
	sight := sight{views: views{walk.Shown: c.Proposed, walk.Prior: c.Prior, walk.Config: c.Config}, subject: walk.Shown, model: walk.Prior, rigour: certain}
	return c.probe(verbsAt(c.find(c.byName[Ignore], sight, place.isAdded)), c.Prior, c.Proposed)
}

// Failed repairs the result of a write that failed. After an update, state gets the prior value wherever a spelling,
// an ignore or an unreturned reaches. live is from ProbeAfterFailure, or null.
func (a Applying) Failed(result, live Object) Result {
	c := a.c
	done := c.run(received, step{state: result}).Result
	done.add(a.hideInResult(done.Object, true))
	done.add(c.respellReply(done.Object, view{walk.Shown, c.Proposed}))
	if c.creates() {
		return done
	}
	done.add(c.keepPriorSpellings(done.Object))
	done.add(c.keepPriorUnderIgnore(done.Object))
	done.add(c.keepWhatLanded(done.Object, live))
	done.add(c.restoreRemoved(done.Object))
	done.add(c.run(failedWrite, step{state: done.Object}))
	return done
}

func (c *change) keepPriorSpellings(state Object) edited {
	verbs := those(c.Verbs(Document, Equivalent), (*Verb).CanHideAnEdit)
	return c.edit(edit{verbs: verbs, sight: c.besidePrior(state), skipsSame: true, way: walk.Editor{Enter: besideModel}, at: func(site walk.Site) walk.Change {
		if site.Prior() == cty.NilVal {
			return walk.Change{}
		}
		return site.Set(site.Prior())
	}})
}

func (c *change) keepPriorUnderIgnore(state Object) edited {
	return c.takeForeign(taking{sight: c.besidePrior(state), order: behindNeighbours, prunes: true, choose: takeIf(func(p place) bool {
		// A refresh drops a new item that was not written, with all that is in it.
		return !anyFollows(p.verbs) && (p.IsItem() || !p.isNewTo(walk.Prior))
	})})
}

// keepWhatLanded puts back each configured value that a Read shows to have been written.
func (c *change) keepWhatLanded(state, live Object) edited {
	if live.IsNull() {
		return unedited(state)
	}
	all := views{walk.Result: state, walk.Live: live, walk.Config: c.Config, walk.Shown: c.Proposed}
	return c.takeForeign(taking{
		sight: sight{views: all, subject: walk.Result, model: walk.Live, rigour: certain, ownText: true}, order: behindNeighbours,
		choose: takeIf(func(p place) bool {
			isConfigured := !p.lacks(walk.Config) && value.Filled(p.Shown())
			return isConfigured && p.lacks(walk.Result) && value.Includes(p.Model(), cty.UnknownAsNull(p.Shown()))
		}),
	})
}

// restoreRemoved takes from the prior state each key, item and object that is gone and in which an ignore names something.
func (c *change) restoreRemoved(state Object) edited {
	done := unedited(state)
	byAttribute := reaches(c.byName[Ignore], false)
	for _, name := range attributesOf(c.byName[Ignore]...) {
		restored := done.Object
		if from := c.mirrored[name]; from != "" {
			// The next plan tells a removal by the configuration that state has there.
			restored = restored.withAttrsOf(c.Prior, from)
		}
		restored = c.editAttributes(c.besidePrior(restored), c.restoreAt, name)
		for _, changed := range restored.differing(done.Object) {
			done.Repairs = append(done.Repairs, Repair{Verb: byAttribute[name].verbs[0], Paths: []cty.Path{cty.GetAttrPath(changed)}})
		}
		done.Object = restored
	}
	return done
}

func (c *change) restoreAt(site walk.Site) walk.Change {
	at := c.scopeAt(site.Path)
	switch {
	case !at.holdsIgnored(site.Prior()):
		return walk.Change{}
	case c.isBlank(site.Path, site.Value) || value.IsOmitted(site.Value):
		return site.Set(site.Prior())
	case !value.IsSequence(site.Value):
		return site.Children(c.restoreAt)
	}
	var all members
	for _, row := range site.Rows() {
		switch was := row.Model(); {
		case row.Own.Value != cty.NilVal:
			item := row.Own.Value
			if change := c.restoreAt(site.Row(row)); change.Made() {
				item = change.Value
			}
			all.staying = append(all.staying, slot{item, value.NoIndex})
		case at.isIgnored() || at.ignoresItem(was.Value) || at.item(was.Index).holdsIgnored(was.Value):
			all.placed = append(all.placed, slot{was.Value, was.Index})
		}
	}
	return site.SetItems(all.inOrder(atModelsIndex), site.Declared)
}
