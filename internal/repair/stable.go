package repair

import (
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// stabilize is the verb stable. It is all or nothing: when anything else changes, the unknowns may be real.
func (c *call) stabilize(planned wire.Object, a attempt) wire.Object {
	verbs, prior, config := c.verbs(rules.Stable), c.request.Prior, c.request.Config
	if len(verbs) == 0 || prior.IsNull() || config.HasUnknown() || !planned.HasUnknown() {
		return planned
	}
	if len(c.replacements(a, func(string) bool { return true })) > 0 {
		return planned
	}
	var fill func(normalize.Site) normalize.Change
	fill = func(site normalize.Site) normalize.Change {
		switch {
		case site.Value.IsKnown():
			return site.Children(fill)
		case c.unset(site.Path, site.Others[1]):
			return fillUnknowns(site)
		default:
			return normalize.Change{}
		}
	}
	settled := planned
	repairs := make([]Repair, len(verbs))
	for i, verb := range verbs {
		repairs[i].Verb = verb
		settled, repairs[i].Paths = c.try(settled, edit{verb: verb, others: []wire.Object{prior, config}, copies: true, Editor: normalize.Editor{At: fill}})
	}
	if !c.equal(settled, prior) {
		return planned
	}
	for _, repair := range repairs {
		c.note(repair)
	}
	return settled
}
