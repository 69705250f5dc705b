package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Mirror is the fact that the user configures an attribute, such as object, in another attribute, such as manifest.
// An ignore with from says the same.
const Mirror Name = "mirror"

func mirrorKind() Kind { return factKind(Mirror, Argument{Name: "from", Type: FromArgument}) }

// mirrorsOf lets a rule's word win over a fact. Between rules the choice must not depend on their order.
func mirrorsOf(verbs []*Verb) map[string]string {
	mirrored := map[string]string{}
	for _, verb := range verbs {
		if verb.From == "" || verb.GivesInput() {
			continue
		}
		for _, name := range attributesOf(verb) {
			wins := mirrored[name] == "" || verb.Name != Mirror && verb.From < mirrored[name]
			if wins && name != verb.From {
				mirrored[name] = verb.From
			}
		}
	}
	return mirrored
}

// isMirror reports whether an attribute's configuration is that of another attribute.
func (c *change) isMirror(name string) bool { return c.mirrored[name] != "" && c.Config.lacks(name) }

func (c *change) isInMirror(site walk.Site) bool { return c.isMirror(value.TopLevel(site.Path)) }

// configAsMirrored returns the configuration with, in each mirror, what the user wrote for it.
func (c *change) configAsMirrored() Object {
	config := c.Config
	for name, from := range c.mirrored {
		if c.isMirror(name) && c.schema[name].Type.Equals(c.schema[from].Type) {
			config = config.with(name, config.Attr(from))
		}
	}
	return config
}

// withMirrorsFilled does to a plan what kubernetes_manifest's Apply will do: an unknown in object becomes what manifest
// has there, or null. Foreign values can then go into it. Where only a rule's from describes the mirror, we know
// just that an unconfigured unknown becomes null.
func (c *change) withMirrorsFilled(planned Object) Object {
	if len(c.mirrored) == 0 || c.creates() || !planned.hasUnknown() {
		return planned
	}
	byFact := attributesOf(c.byName[Mirror]...)
	fill := func(site walk.Site) walk.Change {
		config := site.Config()
		switch {
		case !c.isInMirror(site) || !config.IsWhollyKnown():
			return walk.Change{}
		case config.IsNull():
			return site.Set(cty.NullVal(site.Value.Type()))
		case !slices.Contains(byFact, value.TopLevel(site.Path)):
			return walk.Change{}
		}
		if converted, err := convert.Convert(config, site.Value.Type()); err == nil {
			config = converted
		}
		return site.Set(config)
	}
	return c.edit(edit{
		verbs: c.byName[Ignore], way: walk.Editor{Unknown: fill},
		sight: sight{views: views{walk.Planned: planned, walk.Config: c.Config}, subject: walk.Planned, mirrors: true},
		atStop: func(site walk.Site, here stop) walk.Change {
			if site.Value.IsKnown() {
				return here.Below(site)
			}
			return fill(site)
		},
	}).Object
}
