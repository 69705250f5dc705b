package repair

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
)

// fallBack is on_plan_error and postpone in a Plan. It returns the failed attempt unless they name every error in it.
func (c *call) fallBack(planning normalize.Planning, failed attempt) attempt {
	reply := failed.Reply
	verbs := c.namingEveryError(c.engine.Verbs(normalize.OnPlanError), reply, failed.Err)
	if len(verbs) == 0 {
		verbs, reply = c.postponing(reply, failed.Err)
	}
	var excuses []normalize.Excuse
	for _, rule := range c.matched {
		for _, verb := range verbs {
			if slices.Contains(rule.Verbs, verb) {
				excuses = append(excuses, normalize.Excuse{Verb: verb, Rule: rule.Verbs})
			}
		}
	}
	if len(excuses) == 0 {
		return failed
	}
	plan := planning.Fallback(excuses, reply.Legacy)
	diagnostics := warningsOf(reply)
	switch {
	case plan.IsPostponed():
		diagnostics = append(diagnostics, c.postponedWarning(verbs, reply, failed.Err))
	case len(plan.Repairs.Paths()) == 0:
		// Under a glob, this type may lack what from names. Nothing then vouches for the plan, even for an empty one.
		diagnostics = append(diagnostics, c.alteredWarning(nil, true))
	}
	made := wire.Reply{State: c.patched(plan.Planned, wire.Object{}), Private: failed.Request.Private, Diagnostics: diagnostics}
	return attempt{wire.Messages{Request: failed.Request, Reply: made}, plan}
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
	return Outcome{Reply: waived, Matched: c.matched, Repairs: normalize.Firing(verbs)}, true
}

// postponing returns the verbs that hold now and between them name every failure, or none. A provider that may defer
// says in a warning what it otherwise says in an error, so the reply comes back with such a warning as the error.
func (c *call) postponing(reply wire.Reply, err error) ([]*normalize.Verb, wire.Reply) {
	creates := c.request.Prior.IsNull()
	holding := slices.DeleteFunc(c.engine.Verbs(normalize.Postpone), func(verb *normalize.Verb) bool {
		switch verb.On {
		case normalize.OnCreate:
			return !creates
		case normalize.OnUnknownProvider:
			return !creates || !c.ProviderUnknown
		default:
			return !c.request.Config.HasUnknown()
		}
	})
	if reply.Deferred {
		reply.Diagnostics = slices.Clone(reply.Diagnostics)
		for i, d := range reply.Diagnostics {
			if len(c.naming(holding, textsOf(d))) > 0 {
				reply.Diagnostics[i] = failure(d.Summary, d.Detail)
			}
		}
	}
	return c.namingEveryError(holding, reply, err), reply
}

// namingEveryError returns those of the verbs that name a failure, or none unless every failure is named.
func (c *call) namingEveryError(verbs []*normalize.Verb, reply wire.Reply, err error) []*normalize.Verb {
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
	var used []*normalize.Verb
	for _, texts := range failures {
		fitting := c.naming(verbs, texts)
		if len(fitting) == 0 {
			return nil
		}
		used = append(used, slices.DeleteFunc(fitting, func(verb *normalize.Verb) bool { return slices.Contains(used, verb) })...)
	}
	return used
}

func textsOf(d wire.Diagnostic) []string {
	return []string{d.Summary, d.Detail, d.Summary + ": " + d.Detail}
}

// naming returns the verbs whose message fits one of the texts.
func (c *call) naming(verbs []*normalize.Verb, texts []string) []*normalize.Verb {
	return slices.DeleteFunc(slices.Clone(verbs), func(verb *normalize.Verb) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return c.Judge.Fits(verb.Message, text) })
	})
}

func warningsOf(reply wire.Reply) []wire.Diagnostic {
	return slices.DeleteFunc(slices.Clone(reply.Diagnostics), func(d wire.Diagnostic) bool { return d.Severity == wire.Error })
}

func (c *call) postponedWarning(verbs []*normalize.Verb, reply wire.Reply, err error) wire.Diagnostic {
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

// Errors returns upstream's errors, and its status as one more, in a form that fits the reply to any call.
func Errors(reply wire.Reply, err error) []wire.Diagnostic {
	var failures []wire.Diagnostic
	if err != nil {
		failures = append(failures, failure(wire.StatusText(err), ""))
	}
	for _, d := range reply.Diagnostics {
		if d.Severity == wire.Error {
			failures = append(failures, failure(d.Summary, d.Detail))
		}
	}
	return failures
}
