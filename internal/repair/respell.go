package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// respelling is one pass of equivalent, empty_blocks and document: where the subject is another spelling of model, it takes model's.
type respelling struct {
	model wire.Object
	// planning is for a plan that is respelled as the prior state. Its re-plan must fit it, whatever its unknowns turn out to be.
	planning bool
	// undecided plans an unknown in place of the model's spelling.
	undecided bool
	// allowed can refuse a site, whose source is the model. It sees asked in the role of the plan.
	asked   wire.Object
	allowed func(verb *rules.Verb, site walk.Site) bool
}

func (c *call) respell(subject wire.Object, r respelling) (wire.Object, Repairs) {
	if r.model.IsNull() {
		return subject, nil
	}
	var made Repairs
	pass := func(verb *rules.Verb, at func(walk.Site) walk.Change) {
		e := edit{verbs: []*rules.Verb{verb}, beside: beside{source: r.model}, copies: true, at: at, enter: besideSource}
		if r.allowed != nil {
			e.prior, e.config, e.planned = c.request.Prior, c.request.Config, r.asked
		}
		if verb.Spelling == value.Omitted {
			// It looks at the named place alone, so another of its paths may name a place inside.
			e.atStop = func(site walk.Site, here stop) walk.Change {
				if change := at(site); change.Made() {
					return here.credit(here.verbs, change)
				}
				return here.Below(site)
			}
		}
		subject = made.keep(c.edit(subject, e))
	}
	setter := func(verbs ...*rules.Verb) func(walk.Site, cty.Value) walk.Change {
		return func(site walk.Site, v cty.Value) walk.Change {
			if r.allowed != nil && slices.ContainsFunc(verbs, func(verb *rules.Verb) bool { return !r.allowed(verb, site) }) {
				return walk.Change{}
			}
			if change := site.Set(v); !r.undecided || !change.Made() {
				return change
			}
			return site.Set(unknownFor(site))
		}
	}

	for _, verb := range c.verbs(rules.EmptyBlocks) {
		pass(verb, keepBlockCount(c.request.RPC == wire.Plan, setter(verb)))
	}
	for _, verb := range c.verbs(rules.Document) {
		pass(verb, c.keepLayout(verb.Format, setter(verb)))
	}
	verbs, none := c.verbs(rules.Equivalent), speller{judge: c.Judge}
	for _, verb := range verbs {
		pass(verb, equivalence{none.with(verb), r.planning, r.allowed == nil, setter(verb), c.isStructured}.keep)
	}
	// What is left may differ in two ways at once. Each kind has had its turn alone, so that the right rule gets the credit.
	verbs = slices.DeleteFunc(verbs, func(verb *rules.Verb) bool { return verb.Spelling == value.Omitted })
	if !none.with(verbs...).combines() {
		return subject, made
	}
	for _, verb := range verbs {
		pass(verb, func(site walk.Site) walk.Change {
			here := slices.DeleteFunc(slices.Clone(verbs), func(verb *rules.Verb) bool { return !covered([]*rules.Verb{verb}, site.Path) })
			if together := none.with(here...); together.combines() {
				return equivalence{together, r.planning, r.allowed == nil, setter(here...), c.isStructured}.keep(site)
			}
			return walk.Change{}
		})
	}
	return subject, made
}

// isStructured reports whether a site, or its source, is an object or an array that a document or a kind of layout names.
func (c *call) isStructured(site walk.Site) bool {
	layouts := slices.DeleteFunc(c.verbs(rules.Equivalent), func(verb *rules.Verb) bool { return !verb.Spelling.IsLayout() })
	if !covered(layouts, site.Path) && (site.IsDocument() || c.formatAt(site) == "") {
		return false
	}
	return slices.ContainsFunc([]cty.Value{site.Value, site.Source()}, func(v cty.Value) bool { return isText(v) && document.Detect(v.AsString()) != nil })
}

// respellReply keeps the spelling of the prior state in a Read, or of the plan in a result.
func (c *call) respellReply(state, earlier wire.Object) (wire.Object, Repairs) {
	return c.respell(state, respelling{model: earlier})
}

// respellPrior returns the prior state in the spelling of upstream's plan. Planned against that, upstream sees no
// difference, and so asks for no replacement and marks nothing unknown on account of it. A spelling that the user
// has changed stays a difference, but for the places in forgiven.
func (c *call) respellPrior(a attempt, forgiven []cty.Path) (wire.Object, Repairs) {
	return c.respell(a.request.Prior, respelling{model: a.reply.State, asked: a.request.Config, allowed: func(verb *rules.Verb, site walk.Site) bool {
		if !canHideAnEdit(verb, site) {
			return notAddedByUser(verb, site)
		}
		configured := site.Planned()
		isUnedited := !site.IsInDocument() && value.Filled(configured) && value.Same(configured, site.Prior())
		return isUnedited || c.isRewritten(verb, site) || overlapsAny(forgiven, site.Path)
	}})
}

// isRewritten reports whether the prior state is the planned document as a merge writes it. A refresh leaves it so when
// a value that state follows has come and gone, and that is no edit of the user's. State follows the server under
// even_if_configured and in a mirror.
func (c *call) isRewritten(verb *rules.Verb, site walk.Site) bool {
	following := slices.DeleteFunc(c.verbs(rules.Ignore), func(verb *rules.Verb) bool { return !verb.EvenIfConfigured && !c.mirrors(site) })
	if verb.Name != rules.Document || reaches(following, true)[value.TopLevel(site.Path)] == nil {
		return false
	}
	configured := c.parse(verb.Format, site.Source()).Document
	if configured == nil || !configured.IsContainer() {
		return false
	}
	rewritten, err := configured.With(configured.Value())
	return err == nil && value.Same(cty.StringVal(rewritten), site.Prior())
}

// respellAsPrior shows core the old spelling. asked is the prior state that upstream planned against.
func (c *call) respellAsPrior(planned, asked wire.Object) (wire.Object, Repairs) {
	return c.respell(planned, respelling{model: c.request.Prior, asked: asked, planning: true, allowed: func(verb *rules.Verb, site walk.Site) bool {
		if !canHideAnEdit(verb, site) {
			return notAddedByUser(verb, site)
		}
		return value.Same(site.Value, site.Planned())
	}})
}

// leaveRespellingsOpen is for a postponed plan. Only upstream's own plan will show whether a new spelling is written,
// or is left out since it would force a replacement.
func (c *call) leaveRespellingsOpen(planned wire.Object, a attempt) (wire.Object, Repairs) {
	if !a.postponed {
		return planned, nil
	}
	return c.respell(planned, respelling{model: c.request.Prior, planning: true, undecided: true, allowed: func(verb *rules.Verb, site walk.Site) bool {
		return verb.CanHideAnEdit() && !site.IsInDocument()
	}})
}

// canHideAnEdit is true for any kind inside a document, since the text around the value may have changed too.
func canHideAnEdit(verb *rules.Verb, site walk.Site) bool {
	return verb.CanHideAnEdit() || site.IsInDocument()
}

// respellAsConfigured is for a provider that respells the configuration in its plan, which core rejects
// unless the provider is on the legacy SDK. Block counts must agree between two plans even there.
func (c *call) respellAsConfigured(planned wire.Object, a attempt) (wire.Object, Repairs) {
	return c.respell(planned, respelling{model: a.request.Config, allowed: func(verb *rules.Verb, site walk.Site) bool {
		leftToProvider := site.Source().IsNull() && c.Schema.InComputed(site.Path)
		asBefore := !c.request.Prior.IsNull() && value.Same(site.Value, site.Prior())
		return !leftToProvider && !asBefore && (verb.Name == rules.EmptyBlocks || !a.reply.Legacy)
	}})
}
