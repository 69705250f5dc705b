// Package repair is what the rules do to one Read, Plan or Apply. It knows nothing of gRPC, so it can also run against
// a recording. The order of the verbs is in read.go, plan.go and apply.go, and each verb has a file of its own.
package repair

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/guard"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

// Resource is one resource type and the rules for it.
type Resource struct {
	Schema schema.Object
	// Rules come from rules.Set.For.
	Rules []*rules.Rule
	// Upstream makes a call. Its errors reach core as they are, unless on_plan_error names them.
	Upstream func(context.Context, wire.Request) (wire.Reply, error)
	// Judge is nil for the real values' own answers.
	Judge Judge
}

// Judge answers the questions that take a value's content, not just its shape and what it equals.
// A recording whose values are masked has its own.
type Judge interface {
	// Holds returns true, false or unknown for a when or a where.
	Holds(condition *rules.Condition, variables map[string]cty.Value) cty.Value
	// Canonical returns one text for all the spellings of a string or a number that the kinds make equivalent.
	Canonical(kinds []value.Spelling, primitive cty.Value) string
	// Fits reports whether an on_plan_error message matches one of upstream's texts.
	Fits(message rules.Glob, text string) bool
}

// Values is the Judge for real values.
type Values struct{}

// Holds evaluates the condition.
func (Values) Holds(condition *rules.Condition, variables map[string]cty.Value) cty.Value {
	return condition.Judge(variables)
}

// Canonical spells the value.
func (Values) Canonical(kinds []value.Spelling, primitive cty.Value) string {
	return value.Canonical(kinds, primitive)
}

// Fits matches the glob.
func (Values) Fits(message rules.Glob, text string) bool { return message.Matches(text) }

// Outcome is the reply for core, and how it came about.
type Outcome struct {
	Reply wire.Reply
	// Matched are the rules whose when held.
	Matched []*rules.Rule
	Repairs []Repair
}

// Repair is what one verb did in one call.
type Repair struct {
	Verb  *rules.Verb
	Paths []cty.Path
	// Kept are foreign values that state holds and that the plan leaves in place.
	Kept []cty.Path
}

// Serve answers a Read, a Plan or an Apply. Its error is always upstream's: its own failures are diagnostics.
func (r Resource) Serve(ctx context.Context, request wire.Request) (Outcome, error) {
	c := &call{Resource: r, ctx: ctx, request: request}
	if c.Judge == nil {
		c.Judge = Values{}
	}
	var reply wire.Reply
	var err error
	c.guard(func() { reply, err = c.serve() })
	switch {
	case c.err == nil:
		return Outcome{reply, c.matched, c.repairs}, err
	case c.applied != nil:
		return Outcome{Reply: Unrepaired(*c.applied, c.err), Matched: c.matched}, nil
	default:
		return Outcome{Reply: c.refusal(Failure(c.err)), Matched: c.matched}, nil
	}
}

// call is the state of one Serve. Its helpers do nothing once err is set, so the verbs need not check it.
type call struct {
	Resource
	ctx context.Context
	// request is core's, with upstream's private data in place of an envelope.
	request wire.Request
	matched []*rules.Rule
	repairs []Repair
	// applied is upstream's reply to Apply. Losing it would lose the resource from state.
	applied *wire.Reply
	err     error
}

func (c *call) serve() (wire.Reply, error) {
	envelope, err := wire.OpenEnvelope(c.request.Private)
	c.fail(err)
	c.request.Private = envelope.Private
	switch c.request.RPC {
	case wire.Plan:
		return c.plan()
	case wire.Apply:
		return c.apply(envelope)
	default:
		return c.read()
	}
}

func (c *call) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *call) guard(work func()) { c.fail(guard.Run(work)) }

// ask is the only way to upstream, so nothing that a failed edit left behind can get there.
func (c *call) ask(request wire.Request) (wire.Reply, error) {
	if c.err != nil {
		return wire.Reply{}, c.err
	}
	return c.Upstream(c.ctx, request)
}

// Failure is the error for a fault of our own before upstream has changed anything.
func Failure(err error) wire.Diagnostic {
	return wire.Diagnostic{
		Severity: wire.Error, Summary: "tfshim failed",
		Detail: fmt.Sprintf("Nothing was changed. The cause: %s.\n\nTFSHIM_DISABLE=1 turns the repairs off.", err),
	}
}

// Unrepaired is upstream's reply to Apply, with a warning of a fault of our own after it.
func Unrepaired(reply wire.Reply, err error) wire.Reply {
	return withDiagnostic(reply, wire.Diagnostic{
		Severity: wire.Warning, Summary: "tfshim could not repair this result",
		Detail: fmt.Sprintf("The provider made the change, and its reply was passed on as it is. The cause: %s.", err),
	})
}

// refusal gives back the prior state, so that core keeps it.
func (c *call) refusal(diagnostics ...wire.Diagnostic) wire.Reply {
	return wire.Reply{State: c.request.Prior, Private: c.request.Private, Diagnostics: diagnostics}
}

func withDiagnostic(reply wire.Reply, diagnostic wire.Diagnostic) wire.Reply {
	reply.Diagnostics = append(slices.Clip(reply.Diagnostics), diagnostic)
	return reply
}

// match picks the rules for this resource. An unknown counts as true, as it may turn out so.
func (c *call) match(subject wire.Object) {
	for _, rule := range c.Rules {
		if rule.When != nil {
			holds := c.Judge.Holds(rule.When, c.part(subject, rule.When.Names).AsValueMap())
			if holds.IsKnown() && holds.False() {
				continue
			}
		}
		c.matched = append(c.matched, rule)
	}
}

// matchChange judges what stays the same from the first plan to Apply.
func (c *call) matchChange() {
	if c.request.Prior.IsNull() {
		c.match(c.request.Config)
	} else {
		c.match(c.request.Prior)
	}
}

func (c *call) verbs(name rules.Name) []*rules.Verb {
	var verbs []*rules.Verb
	for _, rule := range c.matched {
		for _, verb := range rule.Verbs {
			if verb.Name == name {
				verbs = append(verbs, verb)
			}
		}
	}
	return verbs
}

func (c *call) note(repair Repair) {
	if len(repair.Paths) == 0 {
		return
	}
	i := slices.IndexFunc(c.repairs, func(r Repair) bool { return r.Verb == repair.Verb })
	if i < 0 {
		i, c.repairs = len(c.repairs), append(c.repairs, Repair{Verb: repair.Verb})
	}
	c.repairs[i].Paths = append(c.repairs[i].Paths, repair.Paths...)
	c.repairs[i].Kept = append(c.repairs[i].Kept, repair.Kept...)
}
