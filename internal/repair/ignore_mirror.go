package repair

import (
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// withMirrorsFilled does for a provider such as kubernetes_manifest's what its Apply will do: an unknown in object becomes
// what manifest has there, or null. Foreign values can then go into it. Of a type that only a rule's from describes,
// we know just the second.
func (c *call) withMirrorsFilled(planned wire.Object) wire.Object {
	filled := reaches(c.verbs(rules.Mirror), true)
	fill := func(site walk.Site) walk.Change {
		config := site.Config()
		switch {
		case !c.mirrors(site) || !config.IsWhollyKnown():
			return walk.Change{}
		case config.IsNull():
			return site.Set(cty.NullVal(site.Value.Type()))
		case filled[value.TopLevel(site.Path)] == nil:
			return walk.Change{}
		}
		if converted, err := convert.Convert(config, site.Value.Type()); err == nil {
			config = converted
		}
		return site.Set(config)
	}
	if len(c.mirrored) == 0 || c.request.Prior.IsNull() || !planned.HasUnknown() {
		return planned
	}
	planned, _ = c.edit(planned, edit{
		verbs: c.verbs(rules.Ignore), beside: beside{config: c.request.Config}, mirrors: true, unknown: fill,
		atStop: func(site walk.Site, here stop) walk.Change {
			if site.Value.IsKnown() {
				return here.Below(site)
			}
			return fill(site)
		},
	})
	return planned
}

// configAsMirrored returns the configuration with, in an attribute such as object, what the user wrote for it.
func (c *call) configAsMirrored() wire.Object {
	config := c.request.Config
	for name, from := range c.mirrored {
		if config.Lacks(name) && c.Schema[name].Type.Equals(c.Schema[from].Type) {
			config = c.withRaw(config, map[string][]byte{name: config.Raw(from)})
		}
	}
	return config
}

// mirrors reports whether the configuration at a site is that of another attribute.
func (c *call) mirrors(site walk.Site) bool {
	name := value.TopLevel(site.Path)
	return c.mirrored[name] != "" && c.request.Config.Lacks(name)
}
