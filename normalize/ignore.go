package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Ignore says that someone else writes a value. It has no passes, since it changes what upstream is asked: its steps
// stand in the flows of a Read, a Plan and an Apply. This file has the steps on replies.
const Ignore Name = "ignore"

// Ignoring is the settings that only ignore has.
type Ignoring struct {
	// Resend is nil where the rule does not say.
	Resend *bool
	// NeverResend leaves out of a write even the foreign values that its plan keeps.
	NeverResend      bool
	EvenIfConfigured bool
	Owner            Owner
}

// Owner is an ignore's word on whose a matching value is when state holds it and the configuration does not.
type Owner string

// The owners. The zero Owner is a block that does not say.
const (
	// Others claims that the user never sets a matching value.
	Others Owner = "others"
	// Shared claims that the user sets some matching values, so a value that leaves the configuration was removed.
	Shared Owner = "shared"
)

func ignoreKind() Kind {
	return Kind{Name: Ignore, EntersDocuments: true, misfit: func(verb *Verb, e end) string {
		if e.isItem && !verb.HasKeys() && !verb.hasWhere() {
			return "is an item, whose position can change. Name the list or set, and choose its items with where"
		}
		return ""
	}}
}

func (c *change) takeForeign(t taking) edited {
	t.verbs = c.byName[Ignore]
	return c.take(t)
}

// ignoresOf returns the blocks that name a key, or something around it.
func (r *Resource) ignoresOf(path cty.Path) []*Verb {
	return those(r.byName[Ignore], func(verb *Verb) bool {
		return !verb.hasWhere() && slices.ContainsFunc(verb.Paths, func(p Path) bool { return verb.places(p).Covers(path) })
	})
}

// isHeldStill reports whether state keeps a foreign value as it first had it, and where it first had it. In a document,
// any change to the value would look like an edit of the text.
func (p place) isHeldStill() bool { return p.IsInDocument() && p.statedOwner() == Others }

// hideInRead takes out of a Read what the state before it lacked. A Read has no configuration, so it cannot ask who
// owns a value. After an import it hides nearly everything, and the plan then reads again for what is configured.
func (c *change) hideInRead(state Object) edited {
	sight := c.besidePrior(state)
	sight.rigour = wary
	return c.takeForeign(taking{sight: sight, prunes: true, refreshes: true, choose: takeIf(func(p place) bool {
		isNew := p.lacks(walk.Prior) || p.isBlank(walk.Prior) && !p.isBlank(walk.Result)
		return !anyFollows(p.verbs) && (isNew || p.isHeldStill())
	})})
}

// keepLayoutAroundForeign keeps the prior text's layout for a document in which only values that state holds for others
// have changed. In the server's layout the document would look edited to the next plan.
func (c *change) keepLayoutAroundForeign(state Object) edited {
	if !c.has(Document) {
		return unedited(state)
	}
	merged := c.takeForeign(taking{
		sight:  sight{views: views{walk.Prior: c.Prior, walk.Result: state}, subject: walk.Prior, model: walk.Result, rigour: likely, ownText: true},
		choose: takeIf(func(p place) bool { return p.IsInDocument() }),
	})
	if len(merged.Repairs) == 0 {
		return unedited(state)
	}
	return keepLayouts(step{change: c, verbs: c.byName[Document], state: state, respelling: respelling{sight: replyBeside(state, view{walk.Prior, merged.Object})}})
}

// hideInResult makes a result agree with the plan shown about what is foreign.
func (a Applying) hideInResult(state Object, failed bool) edited {
	all := views{walk.Result: state, walk.Shown: a.c.Proposed, walk.Intended: a.intended, walk.Prior: a.c.Prior, walk.Config: a.c.Config}
	return a.c.takeForeign(taking{
		sight: sight{views: all, subject: walk.Result, model: walk.Shown, rigour: likely}, prunes: true,
		choose: takeIf(func(p place) bool {
			// If state lost a value whose removal has failed, that removal would never be planned again.
			isRemoved := p.lacks(walk.Shown) && !p.lacks(walk.Prior)
			if isRemoved && (failed || p.isStillThere()) {
				return false
			}
			if !p.Shown().IsKnown() {
				return p.isNewAndForeign()
			}
			switch ownerOf(p) {
			case user, claimed:
				return false
			case provider:
				// A key or an item that upstream planned stands as the result has it.
				return p.c.isField(p.Path)
			default:
				return true
			}
		}),
	})
}

// isNewAndForeign is for a place that core was shown as unknown. Core accepts any value there, so only a key or an item
// that would get into state for the first time is hidden.
func (p place) isNewAndForeign() bool {
	if !p.lacks(walk.Prior) || p.c.isField(p.Path) || anyFollows(p.verbs) {
		return false
	}
	whose := ownerOf(p)
	return whose == others || whose == pending && p.configTells()
}

// isStillThere reports whether a result has the prior state's item or value, in any spelling. Another value is a new
// foreign one, such as a default that took the place of what the user removed.
func (p place) isStillThere() bool {
	switch {
	case p.IsItem():
		return true
	case p.isBlank(walk.Result):
		return false
	case value.IsPrimitive(p.Value) && value.IsPrimitive(p.Prior()):
		spelling := p.c.scopeAt(p.Path).speller
		return spelling.spell(p.Value) == spelling.spell(p.Prior())
	default:
		return !value.IsOmitted(p.Value) && value.Same(p.Value, p.Prior())
	}
}

// notRemoved notes the values under ignore that the plan removed and that a result still holds.
func (c *change) notRemoved(state Object) []Note {
	sight := sight{views: views{walk.Result: state, walk.Shown: c.Proposed, walk.Prior: c.Prior}, subject: walk.Result, model: walk.Shown, rigour: likely}
	return noteAt(NotRemoved, pathsOf(c.find(c.byName[Ignore], sight, func(p place) bool {
		return p.lacks(walk.Shown) && !p.isBlank(walk.Prior) && !p.isBlank(walk.Result)
	})))
}
