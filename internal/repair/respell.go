package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// respelling is one pass of equivalent and empty_blocks: where the subject is another spelling of model, it takes model's.
type respelling struct {
	model wire.Object
	// planning is for a plan that is respelled as the prior state. Its re-plan must fit it, whatever its unknowns turn out to be.
	planning bool
	// allowed can refuse a site, whose other values are the model, the prior state and the configuration.
	allowed func(verb *rules.Verb, site normalize.Site) bool
}

func (c *call) respell(subject wire.Object, r respelling) wire.Object {
	if r.model.IsNull() {
		return subject
	}
	pass := func(verb *rules.Verb, at func(normalize.Site) normalize.Change, spell func(cty.Value) string) {
		e := edit{verb: verb, others: []wire.Object{r.model}, copies: true, spell: spell, Editor: normalize.Editor{At: at, Enter: besideOther}}
		if r.allowed != nil {
			e.others = append(e.others, c.request.Prior, c.request.Config)
		}
		subject = c.repair(subject, e)
	}
	setter := func(verb *rules.Verb) func(normalize.Site, cty.Value) normalize.Change {
		return func(site normalize.Site, v cty.Value) normalize.Change {
			if r.allowed != nil && !r.allowed(verb, site) {
				return normalize.Change{}
			}
			return site.Set(v)
		}
	}

	for _, verb := range c.verbs(rules.EmptyBlocks) {
		pass(verb, keepBlockCount(c.request.RPC == wire.Plan, setter(verb)), nil)
	}
	verbs := c.verbs(rules.Equivalent)
	for _, verb := range verbs {
		alone := equivalence{c.Judge, []value.Spelling{verb.Spelling}, r.planning, setter(verb)}
		pass(verb, alone.keep, alone.spell)
	}
	// What is left may differ in two ways at once. Each kind has had its turn alone, so that the right rule gets the credit.
	for _, verb := range verbs {
		if slices.ContainsFunc(verbs, func(other *rules.Verb) bool { return other.Spelling != verb.Spelling }) {
			pass(verb, func(site normalize.Site) normalize.Change {
				together := equivalence{c.Judge, kindsAt(verbs, site.Path), r.planning, setter(verb)}
				if site.Spell = together.spell; len(together.kinds) < 2 {
					return normalize.Change{}
				}
				return together.keep(site)
			}, nil)
		}
	}
	return subject
}

func kindsAt(verbs []*rules.Verb, path cty.Path) []value.Spelling {
	var kinds []value.Spelling
	for _, verb := range verbs {
		if !slices.Contains(kinds, verb.Spelling) && covered([]*rules.Verb{verb}, path) {
			kinds = append(kinds, verb.Spelling)
		}
	}
	return kinds
}

// respellReply keeps the spelling of the prior state in a Read, or of the plan in a result.
func (c *call) respellReply(state, earlier wire.Object) wire.Object {
	return c.respell(state, respelling{model: earlier})
}

// respellPrior returns the prior state in the spelling of upstream's plan. Planned against that, upstream sees no
// difference, and so asks for no replacement and marks nothing unknown on account of it.
func (c *call) respellPrior(prior, planned wire.Object) wire.Object {
	return c.respell(prior, respelling{model: planned, allowed: notAddedByUser})
}

// respellAsPrior shows core the old spelling.
func (c *call) respellAsPrior(planned wire.Object) wire.Object {
	return c.respell(planned, respelling{model: c.request.Prior, planning: true, allowed: notAddedByUser})
}

// respellAsConfigured is for a provider that respells the configuration in its plan, which core rejects
// unless the provider is on the legacy SDK. Block counts must agree between two plans even there.
func (c *call) respellAsConfigured(planned wire.Object, a attempt) wire.Object {
	return c.respell(planned, respelling{model: a.request.Config, allowed: func(verb *rules.Verb, site normalize.Site) bool {
		leftToProvider := site.Others[0].IsNull() && c.Schema.InComputed(site.Path)
		asBefore := !c.request.Prior.IsNull() && value.Same(site.Value, site.Others[1])
		return !leftToProvider && !asBefore && (verb.Name == rules.EmptyBlocks || !a.reply.Legacy)
	}})
}
