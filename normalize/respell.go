package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// respelling is one round of the stage respelt: where the subject is another spelling of the model, it takes the model's.
type respelling struct {
	sight
	// planning is for a plan that is respelt as the prior state. Its re-plan must fit it, whatever its unknowns turn out to be.
	planning bool
	// undecided plans an unknown in place of the model's spelling.
	undecided bool
	// allowed can refuse a site. It is nil for a Read or a result, since verbs forgive whatever the server says.
	allowed func(*Verb, walk.Site) bool
}

func (r respelling) isReply() bool { return r.allowed == nil }

// setter returns the function with which some verbs put the model's spelling at a site.
func (r respelling) setter(verbs ...*Verb) func(walk.Site, cty.Value) walk.Change {
	return func(site walk.Site, v cty.Value) walk.Change {
		if !r.isReply() && slices.ContainsFunc(verbs, func(verb *Verb) bool { return !r.allowed(verb, site) }) {
			return walk.Change{}
		}
		if change := site.Set(v); !r.undecided || !change.Made() {
			return change
		}
		return site.Set(unknownFor(site))
	}
}

func (c *change) respell(r respelling) edited {
	if r.views[r.model].IsNull() {
		return unedited(r.views[r.subject])
	}
	return c.run(respelt, step{state: r.views[r.subject], respelling: r})
}

// respellAt is one verb's walk in a round.
func (s step) respellAt(state Object, verb *Verb, at func(walk.Site) walk.Change) edited {
	e := edit{verbs: []*Verb{verb}, sight: s.respelling.sight, skipsSame: true, way: walk.Editor{Enter: besideModel}}
	e.views[e.subject] = state
	e.atStop = func(site walk.Site, here stop) walk.Change {
		// The kind omitted looks at the named place alone, so another of its paths may name a place inside.
		if change := at(site); change.Made() || verb.Spelling != value.Omitted {
			return here.credit(here.verbs, change)
		}
		return here.Below(site)
	}
	return s.edit(e)
}

// respellReply keeps the spelling of an earlier object in a reply, as that of the plan in a result.
func (c *change) respellReply(state Object, earlier view) edited {
	return c.respell(respelling{sight: replyBeside(state, earlier)})
}

// planning returns the sight of a respelling in a plan.
func (c *change) planning(subject, model view, other ...view) sight {
	all := views{walk.Prior: c.Prior, walk.Config: c.Config}.with(subject).with(model)
	for _, v := range other {
		all = all.with(v)
	}
	return sight{views: all, subject: subject.name, model: model.name}
}

// respellPrior returns the prior state in the spelling of upstream's plan. Planned against that, upstream sees no
// difference, so it asks for no replacement and marks nothing unknown. A spelling that the user has changed stays
// a difference, except at the places in forgiven.
func (c *change) respellPrior(a attempt, forgiven []cty.Path) edited {
	sight := c.planning(view{walk.SentPrior, a.request.Prior}, view{walk.Planned, a.Planned}, view{walk.SentConfig, a.request.Config})
	return c.respell(respelling{sight: sight, allowed: func(verb *Verb, site walk.Site) bool {
		if !canHideAnEditAt(verb, site) {
			return notAddedByUser(verb, site)
		}
		configured := site.Of(walk.SentConfig)
		isUnedited := !site.IsInDocument() && value.Filled(configured) && value.Same(configured, site.Prior())
		return isUnedited || c.isRewritten(verb, site) || overlapsAny(forgiven, site.Path)
	}})
}

// isRewritten reports whether the prior state is the planned document, laid out as a merge writes it. A refresh leaves
// state so when a value that state follows has come and gone, and that is no edit of the user's. State follows the
// server under even_if_configured and in a mirror.
func (c *change) isRewritten(verb *Verb, site walk.Site) bool {
	name := value.TopLevel(site.Path)
	following := those(c.byName[Ignore], func(verb *Verb) bool { return verb.EvenIfConfigured || c.isMirror(name) })
	if verb.Name != Document || !slices.Contains(attributesOf(following...), name) {
		return false
	}
	configured := c.parse(verb.Format, site.Planned()).Document
	if configured == nil || !configured.IsContainer() {
		return false
	}
	rewritten, err := configured.With(configured.Value())
	return err == nil && value.Same(cty.StringVal(rewritten), site.Prior())
}

// respellAsPrior shows core the old spelling, wherever upstream's plan agrees with the prior state that upstream got.
func (c *change) respellAsPrior(planned, sentPrior Object) edited {
	sight := c.planning(view{walk.Planned, planned}, view{walk.Prior, c.Prior}, view{walk.SentPrior, sentPrior})
	return c.respell(respelling{sight: sight, planning: true, allowed: func(verb *Verb, site walk.Site) bool {
		if !canHideAnEditAt(verb, site) {
			return notAddedByUser(verb, site)
		}
		return value.Same(site.Value, site.Of(walk.SentPrior))
	}})
}

// leaveRespellingsOpen is for a postponed plan. Only upstream's own plan will show whether a new spelling is written,
// or is left out since it would force a replacement.
func (c *change) leaveRespellingsOpen(shown Object) edited {
	sight := c.planning(view{walk.Shown, shown}, view{walk.Prior, c.Prior})
	return c.respell(respelling{sight: sight, planning: true, undecided: true, allowed: func(verb *Verb, site walk.Site) bool {
		return verb.CanHideAnEdit() && !site.IsInDocument()
	}})
}

// respellAsConfigured is for a provider that respells the configuration in its plan, which core rejects
// unless the provider is on the legacy SDK. Block counts must agree between two plans even there.
func (c *change) respellAsConfigured(planned Object, a attempt) edited {
	sight := c.planning(view{walk.Planned, planned}, view{walk.SentConfig, a.request.Config})
	return c.respell(respelling{sight: sight, allowed: func(verb *Verb, site walk.Site) bool {
		leftToProvider := site.Model().IsNull() && c.schema.InComputed(site.Path)
		asBefore := !c.creates() && value.Same(site.Value, site.Prior())
		isChecked := verb.Name == EmptyBlocks || !a.Legacy
		return isChecked && !leftToProvider && !asBefore
	}})
}

// CanHideAnEdit reports whether the verb takes for the same two spellings that a user may mean differently.
func (v *Verb) CanHideAnEdit() bool {
	meaningless := []value.Spelling{value.Quantity, value.Duration, "timestamp", value.Empty, value.Omitted}
	return v.Name == Document || v.Name == Equivalent && !slices.Contains(meaningless, v.Spelling.Label())
}

// canHideAnEditAt is true for any kind inside a document, since the text around the value may have changed too.
func canHideAnEditAt(verb *Verb, site walk.Site) bool {
	return verb.CanHideAnEdit() || site.IsInDocument()
}
