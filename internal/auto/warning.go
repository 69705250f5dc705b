package auto

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

const pathsInWarning = 10

// acceptedWarning says what may come of a result that differs from its plan, and gives the rule that prevents it.
func (c call) acceptedWarning(result wire.Reply, accepted []cty.Path) wire.Diagnostic {
	some := func(paths []cty.Path) string { return brief.List(value.PathNames(paths), pathsInWarning) }
	paragraphs := []string{fmt.Sprintf("In this %s the result differs from the plan at %s. You configured nothing there and removed nothing, so auto let the result into state as it is.",
		c.request.Type, some(accepted)),
		"An output or a resource that uses such a value may lag one apply behind, or stop before its write. If so, apply again."}
	if uncomputed := slices.DeleteFunc(slices.Clone(accepted), c.Schema.InComputed); len(uncomputed) > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("The provider does not compute %s, so the next plan removes that, perhaps by a replacement. An update fails if the server puts the value back.", some(uncomputed)))
	}
	if rule := c.ruleFor(result); rule != "" {
		// Core does not wrap a line that starts with a space.
		paragraphs = append(paragraphs, "To end this, add to .tfshim.hcl:", "  "+strings.ReplaceAll(strings.TrimSpace(rule), "\n", "\n  "))
	} else {
		paragraphs = append(paragraphs, "For a rule that ends this, run: tfshim explain")
	}
	return wire.Diagnostic{Severity: wire.Warning, Summary: "tfshim accepted a result that differs from its plan", Detail: strings.Join(paragraphs, "\n\n")}
}

// ruleFor is empty where a draft needs more than this one call shows.
func (c call) ruleFor(result wire.Reply) string {
	drafter := diagnose.Drafter{Type: diagnose.Type{Fields: c.Schema, Judge: c.Judge}}
	failure := drafter.Rejection(diagnose.Course{diagnose.Applying: {Request: c.request, Reply: result}})
	if failure == nil {
		return ""
	}
	var addition diagnose.Addition
	for _, difference := range failure.Differences {
		remedy := drafter.Remedy(failure, difference)
		if remedy.Advice != "" {
			return ""
		}
		addition.Drafts = append(addition.Drafts, remedy.Drafts...)
	}
	return diagnose.RulesText(c.Provider, diagnose.Section{Addition: addition.Plus(), Name: c.request.Type})
}
