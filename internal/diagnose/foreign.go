package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// foreign is for a place where the server has live and Terraform wanted own. Only what the server added can be ignored.
func (r Drafter) foreign(found Remedy, d Difference, live, own cty.Value) Remedy {
	path := r.rulePath(d.Path)
	added, onlyAdded := AddedItems(live, own)
	isMap := value.IsKeyed(live) && live.Type().IsMapType()
	switch last := d.Path[len(d.Path)-1]; {
	case onlyAdded && r.where(added, own) != "":
		found.Drafts = []Draft{{Verb: rules.Ignore, path: path, where: r.where(added, own)}}
	case onlyAdded && (d.written && len(value.Children(own)) > 0 || r.Shared[value.PathName(path)]):
		found.Advice = fmt.Sprintf("The server adds items to %s, and a rule must tell them from yours by a value. Record a new trace with --trace-values, "+
			"or write an ignore for it with a where, such as: where = item.name == \"sidecar\"", value.PathName(path))
	case d.written && (!IsEmpty(own) || !isMap):
		found.Advice, found.Forbids = LostWrite, true
	case live.IsNull() || !IsEmpty(own) || isItem(last):
		found.Advice = NoVerb
	case !r.NamesSecretKeys && r.Fields.InSensitive(d.Path) && (isMap || len(r.Fields.Showable(d.Path)) < len(d.Path)):
		found.Advice = fmt.Sprintf("The server adds keys to %s, which is sensitive, so they are not named here. Record a trace with --trace-values, "+
			"or write an ignore for it with those keys.", value.PathName(path))
	case own == cty.NilVal && len(path) > 1:
		found.Drafts = []Draft{{Verb: rules.Ignore, path: path[:len(path)-1], Key: new(keyOf(last))}}
	case isMap && !r.isBlock(d.Path):
		for _, key := range slices.Sorted(maps.Keys(live.AsValueMap())) {
			found.Drafts = append(found.Drafts, Draft{Verb: rules.Ignore, path: path, Key: &key})
		}
	default:
		found.Drafts = []Draft{{Verb: rules.Ignore, path: path}}
	}
	wasHeld := func(item cty.Value) bool {
		return slices.ContainsFunc(value.Children(d.Held), func(other cty.Value) bool { return value.Identical(item, other) })
	}
	if found.Advice == "" && !IsEmpty(d.Held) && (!onlyAdded || slices.ContainsFunc(added, wasHeld)) {
		found.Advice = fmt.Sprintf("Terraform had a value at %s and asked for its removal, so that write may have been lost. "+
			"If the value is somebody else's, add: %s", value.PathName(path), hint(found.Drafts))
	}
	return found
}

// AddedItems returns the items that only live has, and whether it has all of own's besides.
func AddedItems(live, own cty.Value) ([]cty.Value, bool) {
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
func (r Drafter) where(added []cty.Value, own cty.Value) string {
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
			if r.Quotable != nil && value.Filled(v) && v.Type() == cty.String && r.Quotable(v) && !taken {
				tests = append(tests, strings.TrimSuffix(rules.Item+"."+name, ".")+" == "+Quoted(v.AsString()))
			}
		}
		if len(tests) == len(added) {
			return strings.Join(slices.Compact(tests), " || ")
		}
	}
	return ""
}
