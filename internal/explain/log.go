package explain

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/corelog"
	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/state"
	"github.com/tfshim/tfshim/normalize"
)

// Installed is what the project has of the provider that an error is about.
type Installed struct {
	Address, Version string
	// Resource and Data are the type's schemas, or nil.
	Resource, Data schema.Object
}

// Lookup finds a type's provider. The address is empty where the error names none.
type Lookup func(address, typeName string) Installed

const (
	// recordIt is the next step wherever a log lacks what a safe rule needs.
	recordIt = "A recording shows more than a log. Repeat your command with `tfshim run --` before it, and then run `tfshim explain`."
	logLacks = "the provider's replies"
)

const conditionalTypes contract.Failure = "Inconsistent conditional result types"

// logExplainer holds the work of one FromLog.
type logExplainer struct {
	corelog.Log
	file      *rules.File
	lookup    Lookup
	presets   []preset
	added     additions
	directory *state.Directory
	// parsed holds each preset's rules for a provider and a version.
	parsed map[[3]string]rules.Set
}

// incident is all the errors of one kind about one resource.
type incident struct {
	Installed
	subject  corelog.Subject
	typeName string
	errors   []corelog.Error
}

// FromLog is Explain for core's own output. It returns false if the log has neither an error that is about a provider nor a plan.
func FromLog(log corelog.Log, file *rules.File, lookup Lookup, options Options) (Explanation, bool) {
	e := &logExplainer{Log: log, file: file, lookup: lookup, presets: options.suggestable(), added: additions{}, parsed: map[[3]string]rules.Set{}}
	e.directory = state.NewDirectory(options.State, nil)
	var found []Finding
	failed := map[corelog.Subject]bool{}
	for _, i := range e.incidents() {
		failed[i.subject], found = true, append(found, e.finding(i))
	}
	e.added.pool()
	if log.Crashed {
		found = append(found, Finding{Error: "Terraform crashed", Step: "unknown", Status: Fails, Advice: []string{"The log does not show which value caused this. " +
			"Terraform 0.12 crashes on a null with no type in a dynamically typed attribute; for that, write typed_nulls with the attribute's path."}})
	}
	explanation := Explanation{Findings: merged(found), Notes: []string{}, Changes: e.accounts(failed), Rules: e.added.text()}
	explanation.OK = len(explanation.Findings) > 0 && !anyHas(explanation.Findings, Fails) && !log.Overflows
	if log.Overflows {
		explanation.Notes = append(explanation.Notes, "The log has more than 8 MiB of errors or 100,000 changes, and the rest were passed over.")
	}
	if len(explanation.Findings) == 0 {
		explanation.Notes = append(explanation.Notes, "A log cannot tell a real change from a diff that never ends. "+recordIt)
	}
	return explanation, len(explanation.Findings)+len(explanation.Changes) > 0
}

func (e *logExplainer) incidents() []*incident {
	var all []*incident
	index := map[[4]string]*incident{}
	for _, logged := range e.Errors {
		typeName := corelog.TypeOf(logged.Address)
		if logged.Summary == string(conditionalTypes) {
			typeName = corelog.ConditionalType(logged.Detail)
		} else if logged.Fault == nil && logged.Damage == "" {
			logged.Provider, typeName = e.subjectOf(logged, typeName)
			if typeName == "" || typeName == "data" {
				continue
			}
		}
		key := [4]string{logged.Unit, logged.Address, typeName, logged.Summary}
		if index[key] == nil {
			index[key] = &incident{Installed: e.lookup(logged.Provider, typeName), subject: logged.Subject, typeName: typeName}
			all = append(all, index[key])
		}
		index[key].errors = append(index[key].errors, logged)
	}
	return all
}

func (e *logExplainer) finding(i *incident) Finding {
	first := i.errors[0]
	found := Finding{Provider: i.Address, Type: i.typeName, Error: first.Summary, Step: diagnose.Planning.String()}
	if !normalize.Glob(i.typeName).IsLiteral() {
		found.Type = ""
	}
	if i.subject.Address != "" {
		found.Addresses = []string{i.subject.Address}
	}
	var p logProposal
	switch {
	case first.Summary == string(conditionalTypes):
		p = e.proposeAlign(i)
	case first.Summary == string(diagnose.AmbiguousItems):
		p = advising("The log does not show the items, but that run's recording does. To draft the key, run `tfshim explain` with no argument.")
	case diagnose.OwnerAdvice(contract.Failure(first.Summary)) != "":
		p = advising(diagnose.OwnerAdvice(contract.Failure(first.Summary)))
	case repair.SaysNoResult(first.Summary):
		found.Step, p = diagnose.Applying.String(), e.proposeForLost(i)
	case first.Fault == nil && first.Damage == "":
		// The provider's words can hold values.
		found.Error, found.Step, p = string(diagnose.ProviderError), "plan or apply", e.proposeForOwnError(i)
	default:
		found.Step, p = stageOf(contract.Failure(first.Summary)).String(), e.propose(i)
	}
	found.Differences, found.Quoted, found.Rules, found.Advice = p.lines, p.quoted, namesIn(p.Addition, e.presets), p.Advice
	switch {
	case len(p.Advice) > 0:
		found.Status = Fails
	case p.Empty():
		found.Status = Repaired
	default:
		found.Status, found.Lacks = Unproven, logLacks
	}
	found.Advice = append(found.Advice, p.remarks...)
	e.adviseOnState(&found, i, p.lost)
	e.added.add(ruled{i.Address, i.typeName}, p.Addition, reasonFor(contract.Failure(found.Error), i.Version), true)
	return found
}

func stageOf(failure contract.Failure) diagnose.Stage {
	switch failure {
	case contract.InvalidPlan:
		return diagnose.Planning
	case contract.InconsistentPlan:
		return diagnose.Replanning
	default:
		return diagnose.Applying
	}
}

// adviseOnState says what the failure left in state, before any advice leads to another apply.
func (e *logExplainer) adviseOnState(found *Finding, i *incident, lost bool) {
	planned, provider := e.Planned[i.subject], cmp.Or(i.errors[0].Provider, i.Address)
	untaint := []string{inUnit(i.subject.Unit, command(provider, "untaint", i.subject.Address))}
	switch {
	case found.Step != diagnose.Applying.String() || i.subject.Address == "":
	case lost:
		found.Commands = []string{inUnit(i.subject.Unit, command(provider, "import", i.subject.Address)+" ID")}
	case planned == nil:
		found.Advice, found.Commands = append(found.Advice, "If the resource was being created: "+tainted), untaint
	case planned.Action == contract.Create || planned.Action == contract.Replace:
		found.Advice, found.Commands = append(found.Advice, tainted), untaint
	}
}

func (e *logExplainer) accounts(failed map[corelog.Subject]bool) []Account {
	var all []Account
	byAddress := func(a, b corelog.Subject) int { return cmp.Compare(a.Address+a.Unit, b.Address+b.Unit) }
	for _, subject := range slices.SortedFunc(maps.Keys(e.Planned), byAddress) {
		account := Account{Type: corelog.TypeOf(subject.Address), Action: e.Planned[subject].Action, Verdict: realChange, Whence: Whence{Addresses: []string{subject.Address}}}
		if account.Action == contract.Update || account.Action == contract.Replace {
			account.Verdict = "a real change, unless it comes back in every plan, which a log cannot show"
		}
		if !failed[subject] {
			all = append(all, account)
		}
	}
	return merged(all)
}
