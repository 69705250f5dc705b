package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// This is what on_plan_error and postpone share: both stand in for a plan that upstream failed to make.

// excusing returns those of the verbs that name a failure, or none unless every failure is named.
func (c *call) excusing(verbs []*rules.Verb, reply wire.Reply, err error) []*rules.Verb {
	var failures [][]string
	switch {
	case c.err != nil || wire.IsBrokenOff(err):
		// A provider that has crashed or was interrupted has not refused to plan.
		return nil
	case err != nil:
		failures = append(failures, []string{wire.StatusText(err)})
	}
	for _, d := range reply.Diagnostics {
		if d.Severity == wire.Error {
			failures = append(failures, textsOf(d))
		}
	}
	var used []*rules.Verb
	for _, texts := range failures {
		fitting := c.naming(verbs, texts)
		if len(fitting) == 0 {
			return nil
		}
		used = append(used, slices.DeleteFunc(fitting, func(verb *rules.Verb) bool { return slices.Contains(used, verb) })...)
	}
	return used
}

func textsOf(d wire.Diagnostic) []string {
	return []string{d.Summary, d.Detail, d.Summary + ": " + d.Detail}
}

// naming returns the verbs whose message fits one of the texts.
func (c *call) naming(verbs []*rules.Verb, texts []string) []*rules.Verb {
	return slices.DeleteFunc(slices.Clone(verbs), func(verb *rules.Verb) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return c.Judge.Fits(verb.Message, text) })
	})
}

func warningsOf(reply wire.Reply) []wire.Diagnostic {
	return slices.DeleteFunc(slices.Clone(reply.Diagnostics), func(d wire.Diagnostic) bool { return d.Severity == wire.Error })
}

// firing returns repairs that are about a whole reply, and so have no paths.
func firing(verbs []*rules.Verb) Repairs {
	made := make(Repairs, len(verbs))
	for i, verb := range verbs {
		made[i].Verb = verb
	}
	return made
}

// completed does to a proposed state or a configuration what every provider does: write-only values go, and
// what the provider may fill in is unknown.
func (c *call) completed(planned wire.Object, mayFill func(*schema.Field, cty.Value) bool) wire.Object {
	var complete func(walk.Site) walk.Change
	complete = func(site walk.Site) walk.Change {
		switch field, exact := c.Schema.At(site.Path); {
		case field == nil:
			return walk.Change{}
		case exact && field.WriteOnly:
			return site.Set(cty.NullVal(field.Type))
		case exact && mayFill(field, site.Value):
			return site.Set(cty.UnknownVal(field.Type))
		case field.Fields == nil:
			return walk.Change{}
		default:
			return site.Children(complete)
		}
	}
	for name := range c.Schema {
		planned = c.editWhole(planned, name, edit{at: complete})
	}
	return planned
}

// changedIdentity returns the places under replace_on that differ from the prior state, or may.
func (c *call) changedIdentity(verb *rules.Verb, request wire.Request) []cty.Path {
	var changed []cty.Path
	// Each object is walked beside the other, since a walk does not enter what its own object lacks.
	compare := func(subject, other wire.Object) {
		if request.Prior.IsNull() {
			return
		}
		c.visit(subject, edit{verbs: []*rules.Verb{verb}, beside: beside{source: other}, copies: true}, func(site walk.Site) {
			if !value.Same(site.Value, site.Source()) {
				changed = append(changed, site.Path)
			}
		})
	}
	compare(request.Prior, request.Planned)
	compare(request.Planned, request.Prior)
	return changed
}
