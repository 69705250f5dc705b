package repair

import (
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// stabilize is the verb stable. It is all or nothing: when anything else changes, the unknowns may be real.
func (c *call) stabilize(planned wire.Object, a attempt) (wire.Object, Repairs) {
	verbs, prior, config := c.verbs(rules.Stable), c.request.Prior, c.request.Config
	if len(verbs) == 0 || prior.IsNull() || config.HasUnknown() || c.replaces(a) {
		return planned, nil
	}
	settled := planned
	var made Repairs
	for _, verb := range verbs {
		if !verb.EvenIfKnown && !planned.HasUnknown() {
			continue
		}
		var settle func(walk.Site) walk.Change
		settle = func(site walk.Site) walk.Change {
			switch unset := c.unset(site.Path, site.Config()); {
			case unset && !site.Value.IsKnown():
				return fillUnknowns(site)
			case unset && verb.EvenIfKnown && c.leftToProvider(site):
				return site.Set(site.Source())
			default:
				return site.Children(settle)
			}
		}
		// Under even_if_known, what the user configures for an attribute such as object must not be taken for made up.
		e := edit{verbs: []*rules.Verb{verb}, beside: beside{source: prior, config: config}, copies: true, mirrors: verb.EvenIfKnown, at: settle}
		settled = made.keep(c.edit(settled, e))
	}
	if len(made) == 0 || !c.equal(settled, prior) {
		return planned, nil
	}
	return settled, made
}

// leftToProvider is false where an unset value can be one that the user has just removed.
func (c *call) leftToProvider(site walk.Site) bool {
	for s := &site; s != nil; s = s.Holder {
		if field, exact := c.Schema.At(s.Path); exact && field.Computed && s.Config().IsNull() {
			return true
		}
	}
	return c.mirrors(site)
}
