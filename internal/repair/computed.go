package repair

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// planUnknown is the verb computed.
func (c *call) planUnknown(planned wire.Object, a attempt) (wire.Object, Repairs) {
	verbs := c.verbs(rules.Computed)
	if len(verbs) == 0 {
		return planned, nil
	}
	changes := a.drifted || !c.equal(planned, c.request.Prior)
	var made Repairs
	for _, verb := range verbs {
		// A recovered plan has nothing but the user's input for Apply, whatever the trigger.
		onChange := verb.OnChange || a.recovered && verb.From != ""
		if onChange && !changes || !onChange && !c.request.Config.HasUnknown() {
			continue
		}
		planned = made.keep(c.edit(planned, edit{verbs: []*rules.Verb{verb}, beside: beside{config: c.request.Config}, at: c.makeUnknown}))
	}
	return planned, made
}

// makeUnknown never covers what the configuration sets and knows: nobody would have reviewed what is applied there.
func (c *call) makeUnknown(site walk.Site) walk.Change {
	config := site.Config()
	switch {
	case site.Value == cty.NilVal || !site.Value.IsKnown():
		return walk.Change{}
	case config == cty.NilVal && !c.Schema.InComputed(site.Path):
		// An item that could not be paired with the configuration's may be configured all the same.
		return walk.Change{}
	case site.Declared == cty.DynamicPseudoType && c.isField(site.Path) && !value.Filled(config):
		return site.Set(cty.DynamicVal)
	case !config.IsKnown() || c.unset(site.Path, config):
		return site.Set(unknownFor(site))
	}
	return site.Children(func(child walk.Site) walk.Change {
		if field, exact := c.Schema.At(child.Path); c.unset(child.Path, child.Config()) && (!exact || !field.Computed) {
			return walk.Change{}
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
		planned, _ = c.edit(planned, edit{verbs: []*rules.Verb{verb}, beside: beside{planned: shown}, at: func(site walk.Site) walk.Change {
			if site.Planned().IsKnown() {
				return walk.Change{}
			}
			return site.Set(value.At(c.get(config, verb.From), site.Path[1:]))
		}})
	}
	return planned
}
