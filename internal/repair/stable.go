package repair

import (
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// stabilize is the verb stable. It is all or nothing: when anything else changes, the unknowns may be real.
func (c *call) stabilize(planned wire.Object, a attempt) (wire.Object, Repairs) {
	verbs, prior, config := c.verbs(rules.Stable), c.request.Prior, c.request.Config
	if len(verbs) == 0 || prior.IsNull() || config.HasUnknown() || !planned.HasUnknown() || c.replaces(a) {
		return planned, nil
	}
	var fill func(walk.Site) walk.Change
	fill = func(site walk.Site) walk.Change {
		switch {
		case site.Value.IsKnown():
			return site.Children(fill)
		case c.unset(site.Path, site.Config()):
			return fillUnknowns(site)
		default:
			return walk.Change{}
		}
	}
	settled, made := c.edit(planned, edit{verbs: verbs, beside: beside{source: prior, config: config}, copies: true, at: fill})
	if !c.equal(settled, prior) {
		return planned, nil
	}
	return settled, made
}
