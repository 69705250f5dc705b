package normalize

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
)

// Computed says that a value is not known until the apply, although upstream plans one.
const Computed Name = "computed"

func computedKind() Kind {
	return Kind{
		Name: Computed, passes: passes{opened: planUnknown},
		Arguments: pathsAnd(
			Argument{Name: "on", Type: TextArgument, Choices: []string{"unknown_input", "change"}},
			Argument{Name: "inputs", Type: PathsArgument},
			Argument{Name: "from", Type: FromArgument},
		),
		misfit: func(_ *Verb, e end) string {
			if e.field != nil && e.field.Block && e.field.Nesting == schema.Map {
				return "is a map of blocks, and Terraform crashes on one that is unknown. Name the attributes in it"
			}
			return ""
		},
		idleAfter: []Occasion{PlanUpdate},
		counts: func(verb *Verb, _ Occasion, c Change) bool {
			if len(verb.Inputs()) == 0 {
				return verb.OnChange() || c.Config.hasUnknown()
			}
			inputs := verb.at(verb.Inputs()...)
			isUnknown := slices.ContainsFunc(attributesOf(inputs), c.Config.holdsUnknown)
			return isUnknown || verb.OnChange() && readsOrWritesItsValue(inputs, Write, c)
		},
	}
}

// OnChange reports whether a computed holds for a change, and not only for an unknown input. With inputs, that is the default.
func (v *Verb) OnChange() bool {
	on := v.Settings["on"].Text
	return on == "change" || on == "" && len(v.Inputs()) > 0
}

// Inputs returns the only paths at which a change or an unknown makes a computed hold. With none, every path counts.
func (v *Verb) Inputs() []Path { return v.Settings["inputs"].Paths }

// GivesInput reports whether the verb is a computed with from, under which upstream's Apply gets the user's own input.
func (v *Verb) GivesInput() bool { return v.Name == Computed && v.From != "" }

func planUnknown(s step) edited {
	done, changes := unedited(s.state), s.attempt.drifted || !s.state.equals(s.Prior)
	for _, verb := range s.verbs {
		// A fallback plan has nothing but the user's input for Apply, whatever the trigger.
		needsInput := s.attempt.isFallback() && verb.GivesInput()
		if needsInput && changes || !needsInput && s.triggers(verb, changes) {
			sight := sight{views: views{walk.Shown: done.Object, walk.Config: s.Config}, subject: walk.Shown}
			done.add(s.edit(edit{verbs: []*Verb{verb}, sight: sight, at: s.makeUnknown}))
		}
	}
	return done
}

// triggers reports whether a computed holds for the plan, which changes something or not.
func (s step) triggers(verb *Verb, changes bool) bool {
	inputs, shown := verb.at(verb.Inputs()...), view{walk.Shown, s.state}
	switch {
	case len(inputs.Paths) == 0 && verb.OnChange():
		return changes
	case len(inputs.Paths) == 0:
		return s.Config.hasUnknown()
	case len(s.unknownsAt(inputs, view{walk.Config, s.Config})) > 0:
		return true
	case !verb.OnChange():
		return false
	}
	// The plan decides, and not the configuration, which lacks defaults and may be spelled otherwise.
	return s.creates() || len(s.unknownsAt(inputs, shown)) > 0 || slices.ContainsFunc(s.changes([]*Verb{inputs}, shown), func(site walk.Site) bool {
		return !s.isBlank(site.Path, site.Prior()) || !s.isBlank(site.Path, site.Shown())
	})
}

// makeUnknown never covers what the configuration sets and knows: nobody would have reviewed what is applied there.
func (c *change) makeUnknown(site walk.Site) walk.Change {
	config := site.Config()
	switch {
	case site.Value == cty.NilVal || !site.Value.IsKnown():
		return walk.Change{}
	case config == cty.NilVal && !c.schema.InComputed(site.Path):
		// An item that could not be paired with a configured item may be configured all the same.
		return walk.Change{}
	case site.Declared == cty.DynamicPseudoType && c.isField(site.Path) && !value.Filled(config):
		return site.Set(cty.DynamicVal)
	case !config.IsKnown() || c.unset(site.Path, config):
		return site.Set(unknownFor(site))
	}
	return site.Children(func(child walk.Site) walk.Change {
		if field := c.fieldAt(child.Path); c.unset(child.Path, child.Config()) && (field == nil || !field.Computed) {
			return walk.Change{}
		}
		return c.makeUnknown(child)
	})
}

// withOwnInput gives upstream's plan what the user wrote in from, wherever core is shown an unknown.
func (c *change) withOwnInput(planned, shown, config Object) Object {
	for _, verb := range those(c.byName[Computed], (*Verb).GivesInput) {
		sight := sight{views: views{walk.Planned: planned, walk.Shown: shown}, subject: walk.Planned}
		planned = c.edit(edit{verbs: []*Verb{verb}, sight: sight, at: func(site walk.Site) walk.Change {
			if site.Shown().IsKnown() {
				return walk.Change{}
			}
			return site.Set(value.At(config.Attr(verb.From), site.Path[1:]))
		}}).Object
	}
	return planned
}

// notTaken does core's check of a result for what the user configures in a mirror, where computed has shown core
// an unknown. promised is upstream's plan: what that leaves unknown, the provider has not promised.
func (c *change) notTaken(result, promised Object) []Note {
	if len(c.mirrored) == 0 || !c.has(Computed) || !c.Proposed.hasUnknown() {
		return nil
	}
	result = c.agreeingWith(result, view{walk.Planned, promised})
	var differing []cty.Path
	var compare func(walk.Site)
	compare = func(site walk.Site) {
		switch {
		case !value.Filled(site.Value) || site.Config().IsNull() || anyFollows(c.ignoresOf(site.Path)):
		case site.Model().IsNull() && value.OnlyZeros(site.Value):
			// Servers leave out what is empty. If that means something, the next plan shows it.
		case value.IsContainer(site.Value):
			site.EachChild(compare)
		case !site.Shown().IsKnown() && !value.Includes(site.Model(), site.Value):
			differing = append(differing, site.Path)
		}
	}
	all := views{walk.Planned: promised, walk.Result: result, walk.Config: c.Config, walk.Shown: c.Proposed}
	c.visit(edit{verbs: c.byName[Computed], sight: sight{views: all, subject: walk.Planned, model: walk.Result, mirrors: true}}, func(site walk.Site) {
		if c.isInMirror(site) {
			compare(site)
		}
	})
	return noteAt(NotTaken, differing)
}
