package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// OfferTheirs ends advice about a value that the server holds and the plan would undo.
const OfferTheirs = "If the value belongs to someone else, such as a controller or another resource, do not apply. Run `tfshim explain` again with --theirs."

// foreign drafts an ignore for what the server added, and for nothing else.
func (r Drafter) foreign(found Remedy, f *Failure, d Difference) Remedy {
	// The server has live where Terraform wanted own. Only live has the added items, and only own the missing ones.
	live, own, added, missing := d.After, d.Before, d.OnlyAfter, d.OnlyBefore
	if f.Failure == EndlessDiff {
		live, own, added, missing = own, live, missing, added
	}
	path, last := r.rulePath(d.Path), d.Path[len(d.Path)-1]
	// A block that the schema allows once is a value and not an item.
	field, exact := r.Fields.At(d.Path)
	found.AddedItems = len(added) > 0 && len(missing) == 0 && (!exact || !field.Once)
	isMap := value.IsKeyed(live) && live.Type().IsMapType()
	canBeHandedOver := d.FromServer && value.IsPrimitive(live) && !d.AmongItems
	overwritten := d.Written && (!IsEmpty(own) || !isMap)
	switch {
	case found.AddedItems && r.where(added, own) != "":
		found.Drafts = []Draft{{Path: path, Where: r.where(added, own)}}
	case found.AddedItems && own != cty.NilVal:
		// An ignore of the whole list would also hide every item that a stranger adds.
		found.Advice = fmt.Sprintf("The server adds items to %s, and a rule must tell them from yours by a value. %s an ignore for it "+
			"with a where, such as: where = item.name == \"sidecar\"", value.PathName(path), r.withValuesOr("write"))
	case overwritten && canBeHandedOver && r.Theirs != nil && r.hidesKey(d.Path):
		// A rule for the whole value would also freeze the user's other keys.
		found.Advice = fmt.Sprintf("The server changed a key of %s, which is sensitive, so the key is not named here. %s an ignore for "+
			"just that key, with even_if_configured = true.", value.PathName(path), r.withValuesOr("write"))
	case overwritten && canBeHandedOver && r.Theirs != nil:
		return Remedy{What: found.What, Drafts: []Draft{{Verb: normalize.Ignore, Path: path, EvenIfConfigured: true}}}
	case overwritten:
		found.Advice, found.Forbids = LostWrite+cmp.Or(ifStale(f, d), r.ifRespelled(d)), true
		if canBeHandedOver {
			found.Advice += " " + OfferTheirs
		}
	case live.IsNull() || !IsEmpty(own) || value.IsItemStep(last):
		found.Advice = NoVerb
	case r.hidesKey(d.Path) || isMap && !r.HasValues && r.Fields.InSensitive(d.Path):
		found.AddedKeys = true
		found.Advice = fmt.Sprintf("The server adds keys to %s, which is sensitive, so they are not named here. %s an ignore for it with those keys.",
			value.PathName(path), r.withValuesOr("write"))
	case own == cty.NilVal && len(path) > 1:
		found.Drafts = []Draft{{Path: path[:len(path)-1], Key: new(keyOf(last))}}
	case isMap && !r.isBlock(d.Path):
		for _, key := range slices.Sorted(maps.Keys(live.AsValueMap())) {
			found.Drafts = append(found.Drafts, Draft{Path: path, Key: &key})
		}
	default:
		found.Drafts = []Draft{{Path: path}}
	}
	for i, draft := range found.Drafts {
		found.Drafts[i], found.AddedKeys = r.asIgnore(draft, f, d, live), draft.Key != nil
	}
	if claimed := d.FromServer && r.Theirs != nil; found.Advice == "" && !claimed && mayBeRemoved(d.Held, added) {
		found.Advice = fmt.Sprintf("You may have removed a value at %s from the configuration, so that write may have been lost. "+
			"If the value is somebody else's, add: %s", value.PathName(path), Hint(found.Drafts))
	}
	return found
}

// asIgnore gives the ignore of a live value the arguments that make it safe to commit.
func (r Drafter) asIgnore(draft Draft, f *Failure, d Difference, live cty.Value) Draft {
	draft.Verb = normalize.Ignore
	// A map such as tags_all is known by its name for a copy of tags, so one block with no from serves both.
	if d.From != "" && r.inDynamic(d.Path) {
		draft.From = d.From
	} else if f.Failure != EndlessDiff || isStored(d) {
		// State holds the value, so the next plan would stop and ask whose it is. Core stores even a result that it rejects.
		draft.Owner = normalize.Others
	}
	if config, err := d.WholeConfig.Value(); err == nil && draft.Key == nil && draft.Where == "" && repeats(live, config) {
		// The server works the value out from a configured one. Sent back, it would contradict the user's next edit.
		draft.Resend = map[normalize.Owner]string{"": "false", normalize.Others: `"never"`}[draft.Owner]
	}
	return draft
}

// isStored reports whether state held, before the plan's Read, what the plan would remove.
func isStored(d Difference) bool {
	if len(d.OnlyBefore) == 0 {
		return !IsEmpty(d.Past.Stored)
	}
	return len(value.Items(d.Past.Stored)) > len(value.Items(d.After))
}

// repeats reports whether a live value holds a text that is also in the configuration.
func repeats(live, config cty.Value) bool {
	texts := map[string]bool{}
	for _, v := range cty.DeepValues(config) {
		if isText(v) {
			texts[v.AsString()] = true
		}
	}
	for _, v := range cty.DeepValues(live) {
		if isText(v) && texts[v.AsString()] {
			return true
		}
	}
	return false
}

func isText(v cty.Value) bool { return value.Filled(v) && v.Type() == cty.String && !IsEmpty(v) }

// mayBeRemoved reports whether the user may once have configured the value, or one of the added items.
func mayBeRemoved(held cty.Value, added []cty.Value) bool {
	if len(added) == 0 || !held.IsKnown() {
		return !IsEmpty(held)
	}
	return slices.ContainsFunc(added, func(item cty.Value) bool { return CountItem(held, item) > 0 })
}

// CountItem returns how often a collection holds an item: under the same name, or without what the server has filled in.
func CountItem(collection, item cty.Value) int {
	count, name := 0, value.Entries(item)["name"]
	for _, other := range value.Children(collection) {
		if value.Includes(item, other) || value.Filled(name) && value.Same(name, value.Entries(other)["name"]) {
			count++
		}
	}
	return count
}

// ifRespelled adds to the warning of a lost write the rule for two texts that may mean the same in a way that no kind knows.
func (r Drafter) ifRespelled(d Difference) string {
	path := value.PathName(r.rulePath(d.Path))
	switch {
	case slices.ContainsFunc(d.OnlyBefore, isText) && slices.ContainsFunc(d.OnlyAfter, isText):
		return fmt.Sprintf(` If the server only stores your items as others that mean the same, add: equivalent "custom" with paths = [%s], `+
			"whole = true, and a form that gives both spellings the same text.", path)
	case !isText(d.Before) || !isText(d.After):
		return ""
	case r.isField(d.Path) && r.Fields.InSensitive(d.Path):
		return fmt.Sprintf(" %[1]s is sensitive, so tfshim does not show what differs inside it. If it holds JSON and the server only adds keys, "+
			`add: document "json" { paths = [%[1]s] }, and ignore with paths = [%[1]s], just those keys, and owner = "others". `+
			"Where the server keeps keys that an update leaves out, also set resend = false. What you set stays managed.", path)
	}
	return fmt.Sprintf(` If the server only respells your value, add: equivalent "custom" with paths = [%s] and a form that gives both spellings `+
		`the same text, such as form = trimsuffix(value, "/").`, value.PathName(value.WithoutItems(r.Shown(d))))
}

// withValuesOr starts a sentence with a verb. Unless the trace has values, it first suggests recording them.
func (r Drafter) withValuesOr(verb string) string {
	if r.HasValues {
		return strings.ToUpper(verb[:1]) + verb[1:]
	}
	return "Record a new trace with --trace DIR --trace-values and run `tfshim explain DIR`, or " + verb
}
