package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/brief"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

const pathsInNote = 5

// notes adds to the notes on gaps. guess is set where there is no finding, since the user is then still looking for a cause.
func (e *explainer) notes(notes []string, guess bool) []string {
	for _, c := range e.Changes {
		if unclear := e.today[c].unclear; len(unclear) > 0 && c.Steps[diagnose.Applying] == nil {
			notes = append(notes, e.unclearNote(c, unclear))
		}
		if e.final[c].failsWith(diagnose.OwnerUnknown) && e.failures[c] == nil {
			notes = append(notes, c.First().Type+": "+willAsk)
		}
		if f := e.harmless[c]; guess && f != nil {
			notes = append(notes, fmt.Sprintf("%s changed %s after planning it as known. That caused no failure in the trace, but whatever uses the value can fail.",
				c.First().Type, some(e.pathsOf(c, f.Differences))))
		}
	}
	for _, o := range e.Owners() {
		if note := e.alignNote(o); guess && note != "" {
			notes = append(notes, note)
		}
	}
	slices.Sort(notes)
	return append([]string{}, slices.Compact(notes)...)
}

func some(names []string) string { return brief.List(names, pathsInNote) }

// alignNote guesses at an error in a conditional expression. Core finds that error by itself, so no trace shows it.
func (e *explainer) alignNote(o history.Owner) string {
	data, resource := e.Schemas[o][schema.Data], e.Schemas[o][schema.Resource]
	if data == nil || resource == nil || data.Type().Equals(resource.Type()) || rules.WhyNotAligned(o.Name, data, resource) != "" ||
		e.file.Select(o.Provider, o.Version).Names(schema.Data, o.Name) {
		return ""
	}
	return fmt.Sprintf("The data source %s lacks attributes of its resource. That matters only in a conditional expression, which a trace does not show. "+
		"If Terraform said \"Inconsistent conditional result types\" about the two, add:\n\n%s",
		o.Name, strings.TrimSpace(diagnose.RulesText(o.Provider, diagnose.Section{Name: o.Name, Addition: diagnose.Addition{Drafts: []diagnose.Draft{{Verb: normalize.Align}}}})))
}
