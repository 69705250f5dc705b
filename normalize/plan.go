package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/value"
)

// Plan is upstream's answer to a Plan request, or a Fallback in its place. The zero Plan is a failure or a deferral.
type Plan struct {
	Planned         Object
	RequiresReplace []cty.Path
	Legacy          bool
	// Repairs are those that made a Fallback, or that ask for a replacement.
	Repairs Repairs

	// fallback names the kind of verb that made the plan. drifted says that such a plan is a change although
	// the configuration is the same.
	fallback Name
	drifted  bool
}

// IsPostponed reports whether postpone made the plan.
func (p Plan) IsPostponed() bool { return p.fallback == Postpone }

func (p Plan) isFallback() bool  { return p.fallback != "" }
func (p Plan) failed() bool      { return p.Planned.IsNull() }
func (p Plan) isUpstreams() bool { return !p.failed() && !p.isFallback() }

// attempt is a request to upstream's Plan, and its answer.
type attempt struct {
	request Change
	Plan
	// number counts the requests before this one.
	number int
}

// Planning is one Plan call on its way. Until it is done, the caller sends Request upstream and gives the answer to After.
type Planning struct {
	Request Change

	c    *change
	then func(Planning) Planning
	// sent counts the requests so far. last is the attempt that stands, and trial that of the unedited configuration.
	sent        int
	last, trial attempt
	// prior and config are for upstream, with the repairs that made them.
	prior  Result
	config edited
}

// Plan starts on a create or an update. live is from ProbeBeforePlan, or the zero Object.
func (r *Resource) Plan(core Change, live Object) Planning {
	c := &change{r, core, unheard}
	if c.creates() {
		return Planning{Request: core, c: c, then: Planning.afterCreate}
	}
	p := Planning{c: c, prior: c.priorWithClaims(live).Result, config: c.configWithForeign(Object{})}
	p.prior.Object = c.priorWithoutForeignItems(p.prior.Object)
	// A trial shows which item is which and what the provider's defaults are. If nothing is foreign, it is the only plan.
	if p.config.loose || len(p.config.Repairs) == 0 || len(c.copies()) > 0 {
		return p.ask(p.prior.Object, c.Config, Planning.afterTrial)
	}
	return p.askWithForeign()
}

// IsDone reports whether there is nothing more to ask.
func (p Planning) IsDone() bool { return p.then == nil }

// After takes the answer to Request.
func (p Planning) After(plan Plan) Planning {
	then := p.then
	p.last, p.sent, p.then = p.c.withReplacements(attempt{p.Request, plan, p.sent}), p.sent+1, nil
	return then(p)
}

// withReplacements adds the replacements that verbs ask for. Every later step then takes them for upstream's own.
func (c *change) withReplacements(a attempt) attempt {
	if c.creates() || a.failed() {
		return a
	}
	asked := c.run(replacing, step{state: a.Planned, attempt: a})
	a.Planned, a.Repairs = asked.Object, slices.Concat(a.Repairs, asked.Repairs)
	a.RequiresReplace = slices.Concat(a.RequiresReplace, asked.Repairs.Paths())
	return a
}

// Basis says which answer the reply to core is made from, counting from 0. If that answer is a failure, it is the reply.
func (p Planning) Basis() int { return p.last.number }

// ask makes no request that is the same as the one that stands.
func (p Planning) ask(prior, config Object, then func(Planning) Planning) Planning {
	if p.sent > 0 && len(prior.differing(p.last.request.Prior))+len(config.differing(p.last.request.Config)) == 0 {
		return then(p)
	}
	p.Request, p.then = p.c.revised(p.c.Change, prior, config), then
	return p
}

// afterCreate asks nothing more. A new object inherits nothing, so its plan is its own trial.
func (p Planning) afterCreate() Planning {
	if p.last.isUpstreams() {
		p.trial = p.last
	}
	return p
}

func (p Planning) afterTrial() Planning {
	first := p.last
	if !first.isUpstreams() {
		return p.askWithForeign()
	}
	if p.config.loose {
		p.config = p.c.configWithForeign(first.Planned)
	}
	return p.ask(p.c.priorWithoutDefaults(first), p.c.Config, func(p Planning) Planning {
		if p.last.failed() {
			return p
		}
		p.trial, p.last = p.last, first
		return p.askWithForeign()
	})
}

func (p Planning) askWithForeign() Planning {
	return p.ask(p.prior.Object, p.config.Object, Planning.askAgainstSettledPrior)
}

// askAgainstSettledPrior takes out of the prior state what misled upstream: old spellings, and values that it carried over.
func (p Planning) askAgainstSettledPrior() Planning {
	if p.last.isUpstreams() {
		p.prior.add(p.c.respellPrior(p.last, nil))
		p.prior.add(p.c.priorWithoutCarried(p.prior.Object, p.last))
	}
	return p.ask(p.prior.Object, p.config.Object, Planning.askForgiving)
}

// askForgiving plans again with the prior state in the user's spelling, at the places that force a replacement.
// A new spelling is an edit, but nobody wants an object destroyed for a comment. That plan stands if it replaces nothing.
func (p Planning) askForgiving() Planning {
	strict := p.last
	forcing := p.c.forcing(strict)
	if strict.failed() || len(forcing) == 0 {
		return p
	}
	forgiven := p.c.respellPrior(strict, forcing)
	if len(forgiven.Repairs) == 0 {
		return p
	}
	return p.ask(forgiven.Object, strict.request.Config, func(p Planning) Planning {
		switch {
		case p.last.failed():
		case p.last.isFallback() != strict.isFallback() || p.c.replaces(p.last):
			p.last = strict
		default:
			forgiven.Notes = noteOf(Forgiven, forgiven.Repairs)
			p.prior.add(forgiven)
		}
		return p
	})
}

// revised returns a Plan request as core would have made it with another prior state and configuration.
func (r *Resource) revised(request Change, prior, config Object) Change {
	for _, name := range slices.Concat(prior.differing(request.Prior), config.differing(request.Config)) {
		proposed := contract.Proposed(r.schema.Only([]string{name}), prior.only(name), config.only(name))
		request.Proposed = request.Proposed.with(name, proposed.GetAttr(name))
	}
	return Change{prior, config, request.Proposed}
}

func (c *change) replaces(a attempt) bool { return len(c.forcing(a)) > 0 }

// forcing returns the places that force a replacement in an attempt.
func (c *change) forcing(a attempt) []cty.Path {
	if c.creates() {
		return nil
	}
	return c.replacements(a, func(string) bool { return true })
}

// replacements returns the paths that force a replacement. Core drops those whose value did not change, but in
// an edited attribute it would judge our values, so there we judge upstream's values for it.
func (c *change) replacements(a attempt, isEdited func(attribute string) bool) []cty.Path {
	return those(a.RequiresReplace, func(path cty.Path) bool {
		name := value.TopLevel(path)
		if field, _ := c.schema.At(path); field == nil || field.WriteOnly || !isEdited(name) {
			return true
		}
		return !value.Same(value.At(a.request.Prior.Attr(name), path[1:]), value.At(a.Planned.Attr(name), path[1:]))
	})
}

// overlapsAny reports whether path is at, above or below one of paths. Providers give indexes loosely, so no index counts.
func overlapsAny(paths []cty.Path, path cty.Path) bool {
	path = value.WithoutItems(path)
	return slices.ContainsFunc(paths, func(other cty.Path) bool {
		other = value.WithoutItems(other)
		shared := min(len(path), len(other))
		return slices.EqualFunc(path[:shared], other[:shared], func(a, b cty.PathStep) bool {
			x, _ := value.StepKey(a)
			y, _ := value.StepKey(b)
			return x == y
		})
	})
}
