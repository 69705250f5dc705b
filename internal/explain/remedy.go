package explain

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/trace"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// What to do where there is no rule.
const (
	lostResource = "The provider lost the resource, and no rule may hide that. It may exist all the same, outside the state: " +
		"look for it, and if it is there, import it (`terraform import` or an import block) before you apply again."
	lostWrite = "A value that you configured is not what the provider reports, so the write may have been lost, and no rule " +
		"is drafted for that. See what the server holds; configure that, or report the bug to the provider."
	changedAction = "The provider changed the planned action, and no rule may apply an action that nobody reviewed. " +
		"Plan again: the inputs that were unknown are known now."
	changedConfig = "The configuration changed between the plan and the apply, and no rule may hide that. Look for a file or a " +
		"function whose result changes during the apply, or for a value from a provider that was not traced; then plan again."
	notDeleted = "The provider says that the resource is still there after its delete. Check the server, and destroy it again."
	noVerb     = "No verb repairs this. Report it to the provider; `tfshim trace export` makes a file for the report."
	ownError   = "This is the provider's own error, which Terraform has shown. No rule is drafted to hide one."
	cutShort   = "The provider or the shim was stopped in the middle of this call, or is still at it. If it was an apply, " +
		"the server may hold an object that the state lacks: look for it, and import it."
)

// remedy is what to make of one difference.
type remedy struct {
	// what says how the two sides differ, with no values.
	what   string
	drafts []draft
	// advice stands in for the drafts, which are then for the user to decide on. With forbids, nothing else about the resource is drafted either.
	advice  string
	forbids bool
}

// drafter finds the narrowest claim that covers a difference.
type drafter struct {
	fields schema.Object
	judge  repair.Judge
	// quotes allows a draft to hold a value that the user chose to keep in a trace.
	quotes bool
	// shared holds the lists and sets where the server puts its items beside the user's, in any resource of the type.
	shared map[string]bool
}

// refusal returns why nothing at all may be drafted for a failure.
func (f *failure) refusal() string {
	atRoot := func(kind contract.Kind) bool {
		return slices.ContainsFunc(f.Violations, func(v contract.Violation) bool { return v.Kind == kind && len(v.Path) == 0 })
	}
	switch {
	case f.stage == applying && atRoot(contract.ObjectAbsent):
		return lostResource
	case f.stage == applying && atRoot(contract.ObjectPresent):
		return notDeleted
	case len(f.configChanges) > 0:
		return changedConfig
	case f.has(contract.ActionChanged):
		return changedAction
	case f.has(contract.WriteOnlyReturned) || f.has(contract.BadReplacePath) || len(f.differences) == 0 && f.Failure != providerError:
		return noVerb
	default:
		return ""
	}
}

func (r drafter) remedy(f *failure, d difference) remedy {
	if f.stage == applying && !d.after.IsKnown() {
		return remedy{what: "is still unknown after the apply", drafts: []draft{{verb: rules.ReadBack, path: r.fieldPath(d)}}}
	}
	found, ok := r.respelling(d)
	if ok {
		return found
	}
	found = remedy{what: r.describe(d)}
	computed := draft{verb: rules.Computed, path: r.fieldPath(d), onChange: !f.unknownInput}
	isComputed := r.fields.InComputed(d.path)
	switch {
	case f.Failure == endlessDiff && !d.after.IsKnown():
		found.what, found.drafts = "is planned as unknown although nothing changes", []draft{{verb: rules.Stable, path: computed.path}}
	case f.Failure == endlessDiff:
		if found.what = "is not what the server reports, so every plan changes it"; isEmpty(d.after) {
			found.what = "is on the server and not in the configuration, so every plan removes it"
		}
		return r.foreign(found, d, d.before, d.after)
	case f.Failure == contract.InvalidPlan && !d.config.IsKnown():
		found.what, found.drafts = "is unknown in the configuration, and planned as known", []draft{computed}
	case f.Failure == contract.InvalidPlan && d.before.IsNull() && r.isField(d.path):
		// computed serves a change, and ignore the plans in between.
		computed.onChange = true
		found.what, found.drafts = "is planned although it is neither configured nor computed", []draft{computed, {verb: rules.Ignore, path: computed.path}}
	case f.Failure == contract.InvalidPlan:
		found.advice = noVerb
	case f.stage == replanning && (!d.config.IsWhollyKnown() || isComputed && !d.written):
		found.drafts = []draft{computed}
	case f.stage == replanning:
		found.advice = noVerb
	case isComputed && !d.written && (!d.mirror || !d.before.IsNull()):
		computed.onChange = true
		found.drafts = []draft{computed}
	default:
		return r.foreign(found, d, d.after, d.before)
	}
	return found
}

func (r drafter) isField(path cty.Path) bool {
	_, exact := r.fields.At(path)
	return exact
}

func (r drafter) isBlock(path cty.Path) bool {
	field, exact := r.fields.At(path)
	return exact && field.Block
}

// fieldPath is where to plan an unknown. A computed value's keys change with it, so it is the whole attribute;
// in a mirror that would hide what the user wrote, so it is the place itself or, where a key came or went, its holder.
func (r drafter) fieldPath(d difference) cty.Path {
	path := d.path
	if d.mirror && (d.before == cty.NilVal || d.after == cty.NilVal) {
		path = path[:len(path)-1]
	}
	for !d.mirror && len(path) > 1 && !r.isField(path) {
		path = path[:len(path)-1]
	}
	return withoutItems(path)
}

// respelling recognises two sides that mean the same.
func (r drafter) respelling(d difference) (remedy, bool) {
	path := withoutItems(d.path)
	equivalent := func(kind value.Spelling, what string) (remedy, bool) {
		return remedy{what: what, drafts: []draft{{verb: rules.Equivalent, spelling: kind, path: path}}}, true
	}
	// An empty block or a false can switch something on or off, so one that the user wrote may be a lost write.
	unlessWritten := func(found remedy, ok bool) (remedy, bool) {
		if d.written && d.config.IsKnown() {
			found.advice = fmt.Sprintf("You configured %s, and the server may not have taken it. If the two mean the same there, add: %s",
				normalize.Format(path), hint(found.drafts))
		}
		return found, ok
	}
	switch zeros := value.OnlyZeros(d.before) && value.OnlyZeros(d.after); {
	case !d.before.IsKnown() || !d.after.IsKnown():
		return remedy{}, false
	case zeros && r.isBlock(d.path) && value.BlockCount(d.before) != value.BlockCount(d.after):
		return unlessWritten(remedy{what: r.describe(d) + ", and the blocks are empty", drafts: []draft{{verb: rules.EmptyBlocks, path: path}}}, true)
	case isEmpty(d.before) && isEmpty(d.after):
		return equivalent(value.Empty, "differs only in null against empty")
	case zeros && !value.IsSequence(d.before) && !value.IsSequence(d.after):
		return unlessWritten(equivalent(value.Zero, "differs only in null against 0 or false"))
	case reordered(d.before, d.after):
		return equivalent(value.Order, "has the same items in another order")
	}
	for _, kind := range []value.Spelling{value.Quantity, value.Duration, value.JSON, value.Case, value.Whitespace} {
		canonical := func(primitive cty.Value) string { return r.judge.Canonical([]value.Spelling{kind}, primitive) }
		if spelled(d.before, canonical) == spelled(d.after, canonical) {
			return equivalent(kind, map[value.Spelling]string{
				value.Quantity: "is the same quantity in another spelling", value.Duration: "is the same duration in another spelling",
				value.JSON: "is the same JSON in another spelling", value.Case: "differs only in case", value.Whitespace: "differs only in whitespace",
			}[kind])
		}
	}
	return remedy{}, false
}

// foreign is for a place where the server has live and Terraform wanted own. Only what the server added can be ignored.
func (r drafter) foreign(found remedy, d difference, live, own cty.Value) remedy {
	path := withoutItems(d.path)
	added, onlyAdded := addedItems(live, own)
	isMap := value.IsKeyed(live) && live.Type().IsMapType()
	switch last := d.path[len(d.path)-1]; {
	case onlyAdded && r.where(added, own) != "":
		found.drafts = []draft{{verb: rules.Ignore, path: path, where: r.where(added, own)}}
	case onlyAdded && (d.written && len(value.Children(own)) > 0 || r.shared[normalize.Format(path)]):
		found.advice = fmt.Sprintf("The server adds items to %s, and a rule must tell them from yours by a value. Record a new trace with --trace-values, "+
			"or write an ignore for it with a where, such as: where = item.name == \"sidecar\"", normalize.Format(path))
	case d.written && (!isEmpty(own) || !isMap):
		found.advice, found.forbids = lostWrite, true
	case live.IsNull() || !isEmpty(own) || isItem(last):
		found.advice = noVerb
	case own == cty.NilVal && len(path) > 1:
		found.drafts = []draft{{verb: rules.Ignore, path: path[:len(path)-1], key: new(keyOf(last))}}
	case isMap && !r.isBlock(d.path):
		for _, key := range slices.Sorted(maps.Keys(live.AsValueMap())) {
			found.drafts = append(found.drafts, draft{verb: rules.Ignore, path: path, key: &key})
		}
	default:
		found.drafts = []draft{{verb: rules.Ignore, path: path}}
	}
	wasHeld := func(item cty.Value) bool {
		return slices.ContainsFunc(value.Children(d.held), func(other cty.Value) bool { return value.Identical(item, other) })
	}
	if found.advice == "" && !isEmpty(d.held) && (!onlyAdded || slices.ContainsFunc(added, wasHeld)) {
		found.advice = fmt.Sprintf("Terraform had a value at %s and asked for its removal, so that write may have been lost. "+
			"If the value is somebody else's, add: %s", normalize.Format(withoutItems(d.path)), hint(found.drafts))
	}
	return found
}

// addedItems returns the items that only live has, and whether it has all of own's besides.
func addedItems(live, own cty.Value) ([]cty.Value, bool) {
	if !value.IsSequence(live) || !own.IsKnown() || !own.IsNull() && !value.IsSequence(own) {
		return nil, false
	}
	items, wanted := live.AsValueSlice(), value.Children(own)
	var added []cty.Value
	for i, j := range normalize.Pair(items, wanted, nil) {
		if j < 0 || !value.CanBecome(wanted[j], items[i]) {
			added = append(added, items[i])
		}
	}
	return added, len(added) > 0 && len(items)-len(added) == len(wanted)
}

// where returns a condition that picks the added items by name, or nothing if there is no name to quote.
func (r drafter) where(added []cty.Value, own cty.Value) string {
	for _, name := range []string{"", "name", "key", "id"} {
		label := func(item cty.Value) cty.Value {
			if name == "" {
				return item
			}
			return value.Entries(item)[name]
		}
		var tests []string
		for _, item := range added {
			v := label(item)
			taken := slices.ContainsFunc(value.Children(own), func(other cty.Value) bool { return value.Identical(label(other), v) })
			if r.quotes && value.Filled(v) && v.Type() == cty.String && !trace.Masked(v) && !taken {
				tests = append(tests, strings.TrimSuffix(rules.Item+"."+name, ".")+" == "+quoted(v.AsString()))
			}
		}
		if len(tests) == len(added) {
			return strings.Join(slices.Compact(tests), " || ")
		}
	}
	return ""
}

func (r drafter) describe(d difference) string {
	switch before, after := d.before, d.after; {
	case before == cty.NilVal:
		return "has appeared"
	case after == cty.NilVal:
		return "has vanished"
	case !after.IsKnown():
		return "was known, but is now unknown"
	case !before.IsKnown():
		return "was unknown, and is not of the type or in the range that was promised"
	case r.isBlock(d.path) && value.BlockCount(before) != value.BlockCount(after):
		return fmt.Sprintf("block count changed from %d to %d", value.BlockCount(before), value.BlockCount(after))
	case before.IsNull():
		return "was null, but now has a value"
	case after.IsNull():
		return "had a value, but is now null"
	case value.IsSequence(before) && value.IsSequence(after) && before.LengthInt() != after.LengthInt():
		return fmt.Sprintf("item count changed from %d to %d", before.LengthInt(), after.LengthInt())
	default:
		return "had one value, but now has another"
	}
}
