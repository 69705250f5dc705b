package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// planUnknown is the verb computed. It returns the places that it made unknown too.
func (c *call) planUnknown(planned wire.Object, a attempt) (wire.Object, []cty.Path) {
	verbs := c.verbs(rules.Computed)
	if len(verbs) == 0 {
		return planned, nil
	}
	changes := a.drifted || !c.equal(planned, c.request.Prior)
	var unknowns []cty.Path
	for _, verb := range verbs {
		// A recovered plan has nothing but the user's input for Apply, whatever the trigger.
		onChange := verb.OnChange || a.recovered && verb.From != ""
		if onChange && !changes || !onChange && !c.request.Config.HasUnknown() {
			continue
		}
		var paths []cty.Path
		planned, paths = c.try(planned, edit{verb: verb, others: []wire.Object{c.request.Config}, Editor: normalize.Editor{At: c.makeUnknown}})
		c.note(Repair{Verb: verb, Paths: paths})
		unknowns = append(unknowns, paths...)
	}
	return planned, unknowns
}

// makeUnknown never covers what the configuration sets and knows: nobody would have reviewed what is applied there.
func (c *call) makeUnknown(site normalize.Site) normalize.Change {
	config := site.Others[0]
	switch {
	case site.Value == cty.NilVal || !site.Value.IsKnown():
		return normalize.Change{}
	case config == cty.NilVal && !c.Schema.InComputed(site.Path):
		// An item that could not be paired with the configuration's may be configured all the same.
		return normalize.Change{}
	case site.Declared == cty.DynamicPseudoType && c.isField(site.Path) && !value.Filled(config):
		return site.Set(cty.DynamicVal)
	case !config.IsKnown() || c.unset(site.Path, config):
		return site.Set(unknownFor(site))
	}
	return site.Children(func(child normalize.Site) normalize.Change {
		if field, exact := c.Schema.At(child.Path); c.unset(child.Path, child.Others[0]) && (!exact || !field.Computed) {
			return normalize.Change{}
		}
		return c.makeUnknown(child)
	})
}

// withOwnInput is from: where core is shown an unknown, upstream's Apply gets what the user wrote in that place.
func (c *call) withOwnInput(planned, shown, config wire.Object) wire.Object {
	for _, verb := range c.verbs(rules.Computed) {
		if verb.From == "" {
			continue
		}
		planned, _ = c.try(planned, edit{verb: verb, others: []wire.Object{shown}, Editor: normalize.Editor{
			At: func(site normalize.Site) normalize.Change {
				if site.Others[0].IsKnown() {
					return normalize.Change{}
				}
				return site.Set(value.At(c.get(config, verb.From), site.Path[1:]))
			},
		}})
	}
	return planned
}
