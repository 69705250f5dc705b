package repair

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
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
					c.note(Repair{Verb: verb, Paths: []cty.Path{cty.GetAttrPath(computed.From)}})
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
	var complete func(normalize.Site) normalize.Change
	complete = func(site normalize.Site) normalize.Change {
		switch field, exact := c.Schema.At(site.Path); {
		case field == nil:
			return normalize.Change{}
		case exact && field.WriteOnly:
			return site.Set(cty.NullVal(field.Type))
		case exact && field.Computed && site.Value.IsNull() && request.Prior.IsNull():
			return site.Set(cty.UnknownVal(field.Type))
		case field.Fields == nil:
			return normalize.Change{}
		default:
			return site.Children(complete)
		}
	}
	planned := request.Planned
	for name := range c.Schema {
		if change := c.root(name, planned, edit{}).Children(complete); change.Made() {
			planned = c.with(planned, name, change.Value.GetAttr(name))
		}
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
		c.try(subject, edit{verb: verb, others: []wire.Object{other}, copies: true, Editor: normalize.Editor{
			At: func(site normalize.Site) normalize.Change {
				if !value.Same(site.Value, site.Others[0]) {
					changed = append(changed, site.Path)
				}
				return normalize.Change{}
			},
		}})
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
	c.try(request.Prior, edit{verb: computed, Editor: normalize.Editor{
		Enter: func(site normalize.Site) bool {
			holds = holds && (!site.Value.IsNull() || value.At(input, site.Path[1:]).IsNull())
			return true
		},
		At: func(site normalize.Site) normalize.Change {
			holds = holds && value.Includes(c.respelledLike(site, value.At(input, site.Path[1:])), value.At(input, site.Path[1:]))
			return normalize.Change{}
		},
	}})
	return holds
}

// respelledLike lets equivalent and unreturned excuse a difference between the server's copy and the user's input.
func (c *call) respelledLike(site normalize.Site, input cty.Value) cty.Value {
	if len(site.Path) > 1 || site.Declared != cty.DynamicPseudoType || input.IsNull() {
		return site.Value
	}
	name, repairs := value.TopLevel(site.Path), c.repairs
	c.repairs = nil
	defer func() { c.repairs = repairs }()
	written := c.with(c.request.Prior, name, input)
	return c.get(c.respellReply(c.keepWritten(c.request.Prior, written), written), name)
}
