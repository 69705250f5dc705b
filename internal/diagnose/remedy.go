package diagnose

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// What to do where there is no rule.
const (
	LostResource = "The provider lost the resource. It may exist all the same, outside the state: look for it, and if it is there, import it " +
		"(`terraform import` or an import block) before you apply again. If the resource exists, the provider only read too early, and the verb read_again repairs that."
	LostWrite = "A value that you configured is not what the provider reports, so the write may have been lost, and no rule " +
		"is drafted for that. Look at what the server holds. Configure that value, or report the bug to the provider."
	ChangedAction = "The provider changed the planned action, and no rule may apply an action that nobody reviewed. " +
		"Plan again: the inputs that were unknown are known now, and the plan will show whether the resource is replaced."
	ChangedConfig = "The configuration changed between the plan and the apply, and no rule may hide that. Look for a file or a " +
		"function whose result changes during the apply, for a data source that is read during the apply and returns other values than its arguments had, " +
		"or for a value from a provider that was not traced; then plan again."
	notDeleted = "The provider says that the resource is still there after its delete. Check the server, and destroy it again."
	NoVerb     = "No verb repairs this. Report it to the provider; `tfshim explain --markdown` writes the report."
	OwnError   = "This is the provider's own error, which Terraform has shown. No rule is drafted to hide such an error."
	CutShort   = "The provider or the shim was stopped in the middle of this call, or is still at it. If it was an apply, " +
		"the server may hold an object that the state lacks: look for it, and import it."
)

// MadeUp is for a value that stable does not settle, since the provider plans it as known. The wider rule is the user's to choose.
func MadeUp(stable Draft) string {
	return fmt.Sprintf("The provider plans another %[1]s although nothing in the configuration changes. If the provider makes that value up anew in every plan, as from a "+
		"random number or the time, add: stable with paths = [%[1]s] and even_if_known = true. That also hides every real change that shows only there, "+
		"so it is not drafted.", value.PathName(stable.Path))
}

// Remedy is what to make of one difference.
type Remedy struct {
	// What says how the two sides differ, with no values.
	What   string
	Drafts []Draft
	// With Advice the drafts are not written, and the user decides. With Forbids, nothing else about the resource is drafted either.
	Advice  string
	Forbids bool
	// AddedKeys and AddedItems say that the difference is keys, or items, that only the server has.
	AddedKeys, AddedItems bool
}

// Drafter finds the narrowest claim that covers a difference.
type Drafter struct {
	Type
	// Quotable reports whether a draft may hold a value, as it may if the user chose to keep values in a trace. If nil, none may.
	Quotable func(cty.Value) bool
	// When narrows the drafts to one kind of object, on a type that holds many.
	When string
	// Theirs is set where the user says that someone else owns what the server brought in. It returns a when for this instance alone.
	Theirs func() (string, error)
	// HasValues says that the user chose to keep values, which also allows a draft to hold the keys of a sensitive map.
	HasValues bool
}

// Refusal returns why nothing at all may be drafted for a failure.
func (f *Failure) Refusal() string {
	atRoot := func(kind contract.Kind) bool {
		return slices.ContainsFunc(f.Violations, func(v contract.Violation) bool { return v.Kind == kind && len(v.Path) == 0 })
	}
	switch {
	case OwnerAdvice(f.Failure) != "":
		return OwnerAdvice(f.Failure)
	case f.Stage == Applying && atRoot(contract.ObjectAbsent):
		return LostResource
	case f.Stage == Applying && atRoot(contract.ObjectPresent):
		return notDeleted
	case len(f.ConfigChanges) > 0:
		return ChangedConfig
	case f.has(contract.ActionChanged):
		return ChangedAction + ifReplacing(f.Replacing)
	case f.has(contract.WriteOnlyReturned) || f.has(contract.BadReplacePath) || len(f.Differences) == 0 && f.Failure != ProviderError:
		return NoVerb
	default:
		return ""
	}
}

// ifReplacing shows replace, which destroys and so is never drafted.
func ifReplacing(inputs []string) string {
	if len(inputs) == 0 {
		return ""
	}
	return fmt.Sprintf(" To have the first plan show the replacement, add: replace { if_unknown = %s }. "+
		"That replaces the resource whenever such an input is unknown, even if the input turns out unchanged, so it is not drafted.", list(inputs))
}

// Remedy says what a difference is, and what to do about it.
func (r Drafter) Remedy(f *Failure, d Difference) Remedy {
	found := r.remedy(f, d)
	if d.Document.Format != "" {
		found = r.declaring(found, d)
	}
	for i := range found.Drafts {
		found.Drafts[i].When, found.Drafts[i].Seen = r.When, found.What
		if r.Theirs == nil || !d.FromServer {
			continue
		}
		var err error
		if found.Drafts[i].When, err = r.Theirs(); err != nil {
			found.Advice = fmt.Sprintf("No rule is drafted, since it must be for this instance alone, and %v. The rule needs a when, and: %s", err, Hint(found.Drafts))
		}
	}
	if len(r.Shown(d)) < len(d.Path) {
		found.What = "something in it " + found.What
	}
	return found
}

// rulePath is the path that a rule may have for a place.
func (r Drafter) rulePath(path cty.Path) cty.Path {
	if !r.HasValues {
		path = r.Fields.Showable(path)
	}
	return value.WithoutItems(path)
}

// hidesKey reports whether rulePath stops short of a place, at the sensitive value around it.
func (r Drafter) hidesKey(path cty.Path) bool {
	return !r.HasValues && len(r.Fields.Showable(path)) < len(path)
}

func (r Drafter) remedy(f *Failure, d Difference) Remedy {
	if f.Failure == AmbiguousItems {
		return r.itemKey(d)
	}
	if f.Stage == Applying && !d.After.IsKnown() {
		return Remedy{What: "is still unknown after the apply", Drafts: []Draft{{Verb: normalize.ReadBack, Path: r.fieldPath(d)}}}
	}
	found, ok := r.Respelling(d)
	if ok {
		return found
	}
	found = Remedy{What: r.describe(d)}
	computed := Draft{Verb: normalize.Computed, Path: r.fieldPath(d), OnChange: !f.UnknownInput}
	isComputed := r.Fields.InComputed(d.Path) && d.Document.Format == ""
	switch {
	case f.Failure == EndlessDiff && !d.After.IsKnown():
		found.What, found.Drafts = "is planned as unknown although nothing changes", []Draft{{Verb: normalize.Stable, Path: computed.Path}}
	case f.Failure == EndlessDiff:
		found.What = "is not what the server reports, so every plan changes it"
		if IsEmpty(d.After) {
			found.What = "is on the server and not in the configuration, so every plan removes it"
		}
		return r.foreign(found, f, d)
	case f.Failure == contract.InvalidPlan && !d.Config.IsKnown():
		found.What, found.Drafts = "is unknown in the configuration, and planned as known", []Draft{computed}
	case f.Failure == contract.InvalidPlan && d.Before.IsNull() && r.isField(d.Path):
		// computed repairs the plans that change something, and ignore keeps the other plans empty.
		computed.OnChange = true
		found.What, found.Drafts = "is planned although it is neither configured nor computed", []Draft{computed, {Verb: normalize.Ignore, Path: computed.Path}}
	case f.Failure == contract.InvalidPlan:
		found.Advice = NoVerb
	case f.Stage == Replanning && (!d.Config.IsWhollyKnown() || isComputed && !d.Written):
		found.Drafts = []Draft{computed}
	case f.Stage == Replanning:
		found.Advice = NoVerb
	case isComputed && !d.Written && (d.From == "" || !d.Before.IsNull()):
		computed.OnChange = true
		// A mirror changes with its source and with the server, and no list of inputs narrows that.
		if d.From == "" {
			computed.Inputs = d.Edited
		}
		found.Drafts = []Draft{computed}
	default:
		return r.foreign(found, f, d)
	}
	return found
}

func (r Drafter) isField(path cty.Path) bool {
	_, exact := r.Fields.At(path)
	return exact
}

func (r Drafter) isBlock(path cty.Path) bool {
	field, exact := r.Fields.At(path)
	return exact && field.Block
}

// fieldPath returns where to plan an unknown. That is the whole attribute, since a computed value's keys change with it.
// An unknown mirror would hide what the user wrote, so in a mirror it is the place itself, or the map where a key came or went.
func (r Drafter) fieldPath(d Difference) cty.Path {
	path := d.Path
	if d.From != "" && (d.Before == cty.NilVal || d.After == cty.NilVal) {
		path = path[:len(path)-1]
	}
	for d.From == "" && len(path) > 1 && !r.isField(path) {
		path = path[:len(path)-1]
	}
	return r.rulePath(path)
}
