package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// recoverPlan is the verb on_plan_error. It stands in for upstream only if every error is one that a rule names.
func (c *call) recoverPlan(request wire.Request, reply wire.Reply, err error) (attempt, bool) {
	verbs := c.excusing(reply, err)
	if len(verbs) == 0 {
		return attempt{}, false
	}
	a := attempt{request: request, recovered: true, reply: wire.Reply{
		State:       c.proposedPlan(request),
		Private:     request.Private,
		Diagnostics: slices.DeleteFunc(slices.Clone(reply.Diagnostics), func(d wire.Diagnostic) bool { return d.Severity == wire.Error }),
	}}
	for _, rule := range c.matched {
		for _, verb := range verbs {
			if !slices.Contains(rule.Verbs, verb) {
				continue
			}
			a.reply.RequiresReplace = append(a.reply.RequiresReplace, c.changedIdentity(verb, request)...)
			for _, computed := range rule.Verbs {
				if computed.From != "" {
					a.drifted = a.drifted || !c.holdsOwnInput(computed, request)
					a.repairs.add(Repair{Verb: verb, Paths: []cty.Path{cty.GetAttrPath(computed.From)}})
				}
			}
		}
	}
	return a, true
}

func (c *call) excusing(reply wire.Reply, err error) []*rules.Verb {
	var failures [][]string
	switch code := status.Code(err); {
	case c.err != nil || code == codes.Unavailable || code == codes.Canceled:
		// A provider that has crashed or was interrupted has not refused to plan.
		return nil
	case err != nil:
		failures = append(failures, []string{status.Convert(err).Message()})
	}
	for _, d := range reply.Diagnostics {
		if d.Severity == wire.Error {
			failures = append(failures, []string{d.Summary, d.Detail, d.Summary + ": " + d.Detail})
		}
	}
	var used []*rules.Verb
	for _, texts := range failures {
		fitting := slices.DeleteFunc(c.verbs(rules.OnPlanError), func(verb *rules.Verb) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return c.Judge.Fits(verb.Message, text) })
		})
		if len(fitting) == 0 {
			return nil
		}
		used = append(used, slices.DeleteFunc(fitting, func(verb *rules.Verb) bool { return slices.Contains(used, verb) })...)
	}
	return used
}

// proposedPlan does to the proposed state what every provider does: write-only values go, and on a create
// what the provider will fill in is unknown.
func (c *call) proposedPlan(request wire.Request) wire.Object {
	var complete func(walk.Site) walk.Change
	complete = func(site walk.Site) walk.Change {
		switch field, exact := c.Schema.At(site.Path); {
		case field == nil:
			return walk.Change{}
		case exact && field.WriteOnly:
			return site.Set(cty.NullVal(field.Type))
		case exact && field.Computed && site.Value.IsNull() && request.Prior.IsNull():
			return site.Set(cty.UnknownVal(field.Type))
		case field.Fields == nil:
			return walk.Change{}
		default:
			return site.Children(complete)
		}
	}
	planned := request.Planned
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

// holdsOwnInput reports whether the prior state still has, at computed's paths, all that the user wrote there.
func (c *call) holdsOwnInput(computed *rules.Verb, request wire.Request) bool {
	input := c.get(request.Config, computed.From)
	if request.Prior.IsNull() || !input.IsWhollyKnown() {
		return false
	}
	holds := true
	enter := func(site walk.Site) bool {
		holds = holds && (!site.Value.IsNull() || value.At(input, site.Path[1:]).IsNull())
		return true
	}
	c.visit(request.Prior, edit{verbs: []*rules.Verb{computed}, enter: enter}, func(site walk.Site) {
		written := value.At(input, site.Path[1:])
		holds = holds && value.Includes(c.respelledLike(site, written), written)
	})
	return holds
}

// respelledLike lets equivalent and unreturned excuse a difference between the server's copy and the user's input.
func (c *call) respelledLike(site walk.Site, input cty.Value) cty.Value {
	if len(site.Path) > 1 || site.Declared != cty.DynamicPseudoType || input.IsNull() {
		return site.Value
	}
	name := value.TopLevel(site.Path)
	written := c.with(c.request.Prior, name, input)
	state, _ := c.keepWritten(c.request.Prior, written)
	state, _ = c.respellReply(state, written)
	return c.get(state, name)
}
