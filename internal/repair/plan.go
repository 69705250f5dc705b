package repair

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

const pathsInWarning = 10

// attempt is a Plan request as upstream got it, and the reply.
type attempt struct {
	request wire.Request
	reply   wire.Reply
	// recovered says that upstream failed and on_plan_error made the reply; drifted, that it is a change although
	// the configuration is the same.
	recovered, drifted bool
}

func (a attempt) usable() bool {
	return !a.reply.Failed() && !a.reply.Deferred && !a.reply.State.IsNull()
}

func (c *call) plan() (wire.Reply, error) {
	if c.request.Planned.IsNull() {
		return c.ask(c.request)
	}
	c.matchChange()
	prior, failures := c.priorWithLiveValues()
	if failures != nil {
		return c.refusal(failures...), nil
	}
	config := c.configWithForeign()

	a, err := c.attemptPlan(c.revised(c.request, prior, config))
	if err == nil && a.usable() && !a.recovered {
		if respelled := c.respellPrior(prior, a.reply.State); len(respelled.Differing(prior)) > 0 {
			a, err = c.attemptPlan(c.revised(a.request, respelled, config))
		}
	}
	if err != nil || !a.usable() {
		c.repairs = nil
		return a.reply, err
	}
	return c.show(a), nil
}

func (c *call) attemptPlan(request wire.Request) (attempt, error) {
	reply, err := c.ask(request)
	if recovered, ok := c.recoverPlan(request, reply, err); ok {
		return recovered, nil
	}
	return attempt{request: request, reply: reply}, err
}

// show turns upstream's plan into the one for core.
func (c *call) show(a attempt) wire.Reply {
	reply, prior := a.reply, c.request.Prior
	valid := c.respellAsConfigured(c.typeNulls(reply.State), a)
	shown := c.respellAsPrior(valid)
	shown = c.keepForeignInPlan(shown)
	shown = c.stabilize(shown, a)
	shown, unknowns := c.planUnknown(shown, a)
	if len(c.repairs) == 0 {
		return reply
	}

	reply.State = shown
	reply.RequiresReplace = c.replacements(a, func(name string) bool {
		return string(shown.Raw(name)) != string(a.reply.State.Raw(name)) || string(prior.Raw(name)) != string(a.request.Prior.Raw(name))
	})
	reply.Legacy = reply.Legacy || c.needsLegacyFlag(a, valid, shown, unknowns)
	if c.equal(shown, prior) {
		return reply
	}
	reply.Private = c.envelope(a, shown).Seal()
	return withDiagnostic(reply, c.alteredWarning(a))
}

// replacements returns the paths that force a replacement. Core drops those whose value did not change, but in
// an edited attribute it would judge our values, so there we judge upstream's for it.
func (c *call) replacements(a attempt, edited func(attribute string) bool) []cty.Path {
	return slices.DeleteFunc(slices.Clone(a.reply.RequiresReplace), func(path cty.Path) bool {
		name := value.TopLevel(path)
		if field, _ := c.Schema.At(path); field == nil || field.WriteOnly || !edited(name) {
			return false
		}
		return value.Same(value.At(c.get(a.request.Prior, name), path[1:]), value.At(c.get(a.reply.State, name), path[1:]))
	})
}

func (c *call) alteredWarning(a attempt) wire.Diagnostic {
	var lines []string
	if a.recovered {
		lines = append(lines, "The provider failed to plan this resource, so the plan is your configuration.")
	}
	for _, rule := range c.matched {
		before := len(lines)
		for _, repair := range c.repairs {
			if slices.Contains(rule.Verbs, repair.Verb) {
				lines = append(lines, fmt.Sprintf("%s (%s) on %s: %s", repair.Verb.Name, repair.Verb.Origin, c.request.Type, some(value.PathNames(repair.Paths))))
			}
		}
		if len(lines) > before && rule.Reason != "" {
			lines = append(lines, "Reason: "+rule.Reason)
		}
	}
	return wire.Diagnostic{Severity: wire.Warning, Summary: "tfshim altered this plan", Detail: strings.Join(lines, "\n")}
}

func some(names []string) string {
	if len(names) <= pathsInWarning {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:pathsInWarning], ", "), len(names)-pathsInWarning)
}
