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

// recoverPlan is the verb on_plan_error. It stands in for upstream only if every error is one that a rule names.
func (c *call) recoverPlan(request wire.Request, reply wire.Reply, err error) (attempt, bool) {
	verbs := c.excusing(c.verbs(rules.OnPlanError), reply, err)
	if len(verbs) == 0 {
		return attempt{}, false
	}
	planned := c.completed(request.Planned, func(field *schema.Field, v cty.Value) bool {
		return field.Computed && v.IsNull() && request.Prior.IsNull()
	})
	a := attempt{request: request, recovered: true, reply: wire.Reply{State: planned, Private: request.Private, Diagnostics: warningsOf(reply)}}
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
	if len(a.repairs) == 0 {
		// Under a glob, this type may lack what from names. Nothing then vouches for the plan, even for an empty one.
		a.repairs = firing(verbs)
		a.reply = withDiagnostics(a.reply, c.alteredWarning(a, nil))
	}
	return a, true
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
