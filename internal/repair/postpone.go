package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/walk"
	"github.com/tfshim/tfshim/internal/wire"
)

// postponePlan is the verb postpone in Plan: the configuration stands in for the plan that upstream cannot make yet.
func (c *call) postponePlan(request wire.Request, reply wire.Reply, err error) (attempt, bool) {
	verbs, reply := c.postponing(reply, err)
	if len(verbs) == 0 {
		return attempt{}, false
	}
	// SDKv2 gives defaults to attributes that its schema does not call computed, and plans an empty value as null.
	// Core lets us leave room for that only under its flag.
	legacy := reply.Legacy || c.looksLegacy()
	planned := c.completed(request.Config, func(field *schema.Field, v cty.Value) bool {
		return field.Computed && v.IsNull() || legacy && !field.Block && value.IsOmitted(v)
	})
	a := attempt{request: request, recovered: true, postponed: true, repairs: firing(verbs), reply: wire.Reply{
		State: c.withKept(planned, verbs, request), Private: request.Private, Legacy: legacy,
		Diagnostics: append(warningsOf(reply), c.postponedWarning(verbs, reply, err)),
	}}
	for _, verb := range verbs {
		a.reply.RequiresReplace = append(a.reply.RequiresReplace, c.changedIdentity(verb, request)...)
	}
	return a, true
}

// Waive is postpone in ValidateResource, ValidateProvider and Configure. It returns false if upstream's reply stands.
func (r Resource) Waive(failed wire.Messages) (Outcome, bool) {
	c := r.newCall(context.Background(), failed.Request)
	c.match(c.request.Config)
	verbs, reply := c.postponing(failed.Reply, failed.Err)
	if len(verbs) == 0 {
		return Outcome{}, false
	}
	waived := wire.Reply{Diagnostics: append(warningsOf(reply), c.postponedWarning(verbs, reply, failed.Err))}
	return Outcome{Reply: waived, Matched: c.matched, Repairs: firing(verbs)}, true
}

// postponing returns the verbs that hold now and between them name every failure, or none. A provider that may defer
// says in a warning what it otherwise says in an error, so the reply comes back with such a warning as the error.
func (c *call) postponing(reply wire.Reply, err error) ([]*rules.Verb, wire.Reply) {
	creates := c.request.Prior.IsNull()
	holding := slices.DeleteFunc(c.verbs(rules.Postpone), func(verb *rules.Verb) bool {
		switch verb.On {
		case rules.OnCreate:
			return !creates
		case rules.OnUnknownProvider:
			return !creates || !c.ProviderUnknown
		default:
			return !c.request.Config.HasUnknown()
		}
	})
	if reply.Deferred {
		reply.Diagnostics = slices.Clone(reply.Diagnostics)
		for i, d := range reply.Diagnostics {
			if len(c.naming(holding, textsOf(d))) > 0 {
				reply.Diagnostics[i] = wire.Diagnostic{Severity: wire.Error, Summary: d.Summary, Detail: d.Detail}
			}
		}
	}
	return c.excusing(holding, reply, err), reply
}

// looksLegacy guesses at SDKv2 by the optional, computed id that it adds to a type which declares none.
func (c *call) looksLegacy() bool {
	id := c.Schema["id"]
	return id != nil && id.Optional && id.Computed
}

// withKept gives the prior value to what is under keep, unless the configuration says otherwise. A rule's own list
// wins over the default of another, such as a preset.
func (c *call) withKept(planned wire.Object, verbs []*rules.Verb, request wire.Request) wire.Object {
	if request.Prior.IsNull() {
		return planned
	}
	listed := slices.ContainsFunc(verbs, func(verb *rules.Verb) bool { return !verb.KeepsByDefault })
	var keeps []*rules.Verb
	for _, verb := range verbs {
		if verb.KeepsByDefault != listed {
			keeps = append(keeps, verb.Keep)
		}
	}
	var keep func(walk.Site) walk.Change
	keep = func(site walk.Site) walk.Change {
		switch {
		case site.Value.IsKnown():
			return site.Children(keep)
		case site.Config().IsNull() && site.Config() != cty.NilVal && site.Prior() != cty.NilVal:
			return site.Set(site.Prior())
		default:
			return walk.Change{}
		}
	}
	planned, _ = c.edit(planned, edit{verbs: keeps, beside: beside{prior: request.Prior, config: request.Config}, at: keep})
	return planned
}

func (c *call) postponedWarning(verbs []*rules.Verb, reply wire.Reply, err error) wire.Diagnostic {
	summary, lines := "tfshim postponed the provider's configuration", []string{
		"The provider cannot be configured yet. Until the apply it can only create: it can read, import and update nothing.",
	}
	switch c.request.RPC {
	case wire.Plan:
		summary, lines[0] = "tfshim postponed this plan", fmt.Sprintf(
			"The provider cannot plan this %s yet, and so has not checked this plan. It is asked again during the apply, and the object is not written, nor an old one deleted, unless it can.", c.request.Type)
	case wire.ValidateResource:
		summary, lines[0] = "tfshim postponed this validation", fmt.Sprintf(
			"The provider cannot validate this %s yet. It is asked again before anything is written.", c.request.Type)
	}
	for _, rule := range c.matched {
		for _, verb := range rule.Verbs {
			if slices.Contains(verbs, verb) {
				lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s (%s). %s", verb.Name, verb.Origin, rule.Reason)))
			}
		}
	}
	for _, d := range Errors(reply, err) {
		lines = append(lines, "", strings.TrimSuffix("The provider said: "+d.Summary+": "+d.Detail, ": "))
	}
	return warning(summary, strings.Join(lines, "\n"))
}

// Errors returns upstream's errors, and its status as one, in a form that fits the reply to any call.
func Errors(reply wire.Reply, err error) []wire.Diagnostic {
	var failures []wire.Diagnostic
	if err != nil {
		failures = append(failures, wire.Diagnostic{Severity: wire.Error, Summary: wire.StatusText(err)})
	}
	for _, d := range reply.Diagnostics {
		if d.Severity == wire.Error {
			failures = append(failures, wire.Diagnostic{Severity: wire.Error, Summary: d.Summary, Detail: d.Detail})
		}
	}
	return failures
}
