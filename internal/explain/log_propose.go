package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/corelog"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// logProposal is what to do about an incident. With any advice, the incident is not wholly repaired.
type logProposal struct {
	diagnose.Proposal
	lines []diagnose.Line
	// quoted are the errors with their values masked.
	quoted []string
	// remarks are advice that does not stand in for a rule.
	remarks []string
	lost    bool
}

func advising(advice string) logProposal {
	return logProposal{Proposal: diagnose.Proposal{Advice: []string{advice}}}
}

func (e *logExplainer) propose(i *incident) logProposal {
	var p logProposal
	var faults []corelog.Fault
	for _, logged := range i.errors {
		if logged.Fault == nil {
			// The rest of the error could be about a lost write.
			return advising(fmt.Sprintf("This error cannot be read: %s. Give the log as Terraform wrote it, or that of a run with -json. %s", logged.Damage, recordIt))
		}
		faults, p.quoted = append(faults, *logged.Fault), append(p.quoted, logged.Fault.Masked(i.Resource))
	}
	r := newLogReading(i, e.Planned[i.subject], faults)
	switch refusal := r.refusal(); refusal {
	case "":
	case diagnose.LostResource:
		p.Proposal, p.lost = e.proposeForLost(i).Proposal, true
		return p
	default:
		p.Advice = []string{refusal}
		return p
	}
	forbidden := ""
	for _, place := range r.places() {
		p.lines = append(p.lines, diagnose.Line{Path: value.PathName(i.Resource.Showable(place.path)), What: place.What})
		switch {
		case place.Forbids:
			forbidden = place.Advice
		case e.take(&p, i, place.Drafts):
		case e.take(&p, i, withoutOwner(place.Drafts)):
			// The rules match the value and do not say whose it is. With no schema, they may name a mirror, where no plan asks.
			if place.Advice == "" && i.Resource != nil {
				p.Drafts = append(p.Drafts, place.Drafts...)
			}
		case place.Advice != "":
			p.Advise(place.Advice)
		default:
			p.Drafts = append(p.Drafts, place.Drafts...)
		}
	}
	p.Addition, p.lines = p.Plus(), slices.Compact(p.lines)
	if forbidden != "" {
		p.Proposal = diagnose.Proposal{Advice: []string{forbidden}}
	}
	if slices.ContainsFunc(p.Drafts, func(d diagnose.Draft) bool { return d.Verb == normalize.Computed && !d.OnChange }) {
		p.remarks = append(p.remarks, "The rule acts only while an argument is unknown. If no argument was unknown, or the error comes again, the log is not enough. "+recordIt)
	}
	return p
}

func (e *logExplainer) proposeForLost(i *incident) logProposal {
	shown := readAgain(i.typeName, i.Resource, e.file.Select(i.Address, i.Version), e.directory)
	return logProposal{Proposal: diagnose.Proposal{Advice: []string{diagnose.LostResource, shown}}, lost: true}
}

func withoutOwner(drafts []diagnose.Draft) []diagnose.Draft {
	drafts = slices.Clone(drafts)
	for i := range drafts {
		drafts[i].Owner = ""
	}
	return drafts
}

// take reports whether today's rules or a preset do what the drafts would, and adds that preset.
func (e *logExplainer) take(p *logProposal, i *incident, drafts []diagnose.Draft) bool {
	return len(drafts) > 0 && e.takeIf(p, i, func(set rules.Set) bool {
		return !slices.ContainsFunc(drafts, func(d diagnose.Draft) bool {
			// A log does not show whether a when holds, but a key that a rule spells out is a sign that it does.
			return !hasVerb(set, i.typeName, func(rule *rules.Rule, verb *normalize.Verb) bool {
				return (rule.When == nil || verb.HasKeys()) && d.IsIn(verb) && !isForAnError(rule)
			})
		})
	})
}

func (e *logExplainer) takeIf(p *logProposal, i *incident, suffices func(rules.Set) bool) bool {
	if suffices(e.file.Select(i.Address, i.Version)) {
		return true
	}
	// A preset that this incident has taken already is tried first.
	for _, taken := range []bool{true, false} {
		for _, candidate := range e.presets {
			if slices.Contains(p.Presets, candidate.name) == taken && suffices(e.presetRules(candidate.name, i)) {
				p.Presets = append(slices.DeleteFunc(p.Presets, func(name string) bool { return name == candidate.name }), candidate.name)
				return true
			}
		}
	}
	return false
}

func (e *logExplainer) presetRules(name string, i *incident) rules.Set {
	key := [3]string{name, i.Address, i.Version}
	if _, parsed := e.parsed[key]; !parsed {
		preset, _ := rules.FindPreset(name)   // The name is a preset's.
		file, _ := preset.ParseFor(i.Address) // One for another provider gives no rules.
		e.parsed[key] = file.Select(i.Address, i.Version)
	}
	return e.parsed[key]
}

// isForAnError reports whether a rule's other verbs serve a plan that the provider could not make.
func isForAnError(rule *rules.Rule) bool {
	return slices.ContainsFunc(rule.Verbs, func(verb *normalize.Verb) bool { return verb.Name == normalize.OnPlanError })
}

func hasVerb(set rules.Set, typeName string, wanted func(*rules.Rule, *normalize.Verb) bool) bool {
	return slices.ContainsFunc(set.Rules, func(rule *rules.Rule) bool {
		return rule.Types.Matches(typeName) && slices.ContainsFunc(rule.Verbs, func(verb *normalize.Verb) bool { return wanted(rule, verb) })
	})
}

// names reports whether a verb's message fits an error. A log has a line of the configuration between the summary and the detail.
func names(verb *normalize.Verb, logged corelog.Error) bool {
	return verb.Message != "" && normalize.Glob("*"+strings.Replace(string(verb.Message), ": ", ": *", 1)+"*").Matches(logged.Summary+": "+logged.Detail)
}

// subjectOf returns the provider and the type that an error of a provider's own is about. Where it names no resource,
// as in old versions of Terraform, only a preset that knows the error can tell.
func (e *logExplainer) subjectOf(logged corelog.Error, typeName string) (provider, name string) {
	for _, p := range e.presets {
		for _, block := range p.file.Providers {
			for _, rule := range block.Rules {
				known := slices.ContainsFunc(rule.Verbs, func(verb *normalize.Verb) bool { return names(verb, logged) })
				if known && typeName == "" && block.Source != rules.AnyProvider {
					return "registry.terraform.io/" + diagnose.SourceOf(block.Source), string(rule.Types)
				}
			}
		}
	}
	return "", typeName
}

// proposeForOwnError takes only a rule that names the error. A provider gives the same error for a configuration that is
// not known yet and for one that is wrong, and a log does not show which it was. So a postpone in a provider block is only shown.
func (e *logExplainer) proposeForOwnError(i *incident) logProposal {
	var p logProposal
	for _, logged := range i.errors {
		naming := func(inProviderBlock bool) func(rules.Set) bool {
			return func(set rules.Set) bool {
				return hasVerb(set, i.typeName, func(_ *rules.Rule, verb *normalize.Verb) bool {
					return names(verb, logged) && inProviderBlock == (verb.Name == normalize.Postpone && verb.On == normalize.OnUnknownProvider)
				})
			}
		}
		switch shown := (logProposal{}); {
		case e.takeIf(&p, i, naming(false)):
		case e.takeIf(&shown, i, naming(true)) && !shown.Empty():
			return advising(fmt.Sprintf("Check the provider's configuration first. Only if it is right, and comes from a resource that this same apply makes, "+
				"add: use = [%s]. %s", rules.Quote(shown.Presets[0]), recordIt))
		default:
			return advising(diagnose.OwnError)
		}
	}
	return p
}

func (e *logExplainer) proposeAlign(i *incident) logProposal {
	var p logProposal
	align := []diagnose.Draft{{Verb: normalize.Align}}
	switch {
	case i.typeName == "":
		return advising("The expression that the log shows does not name a data source and its resource. If its two sides are such a pair, " +
			"write align for the data source; else no rule applies.")
	case i.Data != nil && i.Resource != nil && rules.WhyNotAligned(i.typeName, i.Data, i.Resource) != "":
		return advising(rules.WhyNotAligned(i.typeName, i.Data, i.Resource))
	case !e.take(&p, i, align):
		p.Drafts = align
	}
	return p
}
