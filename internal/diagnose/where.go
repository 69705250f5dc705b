package diagnose

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// labelsOf returns what may name an item, the likeliest first, where "" is the item itself. It also returns all its attributes.
func labelsOf(item cty.Value) (labels, attributes []string) {
	attributes = slices.DeleteFunc(slices.Sorted(maps.Keys(value.Entries(item))), func(name string) bool { return !hclsyntax.ValidIdentifier(name) })
	labels = []string{"", "name", "Name", "key", "id"}
	for _, name := range attributes {
		if slices.ContainsFunc([]string{"name", "id", "arn"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(name), end) }) {
			labels = append(labels, name)
		}
	}
	return labels, attributes
}

// where returns a condition that picks the added items and none of the user's, or "" if there is no value to quote.
// An item that has no label, such as a firewall rule, goes by all its attributes.
func (r Drafter) where(added []cty.Value, own cty.Value) string {
	labels, attributes := labelsOf(added[0])
	for _, label := range append(slices.Collect(slices.Chunk(labels, 1)), attributes) {
		var tests []string
		for _, item := range added {
			tests = append(tests, r.test(item, label))
		}
		picksOwn := slices.ContainsFunc(value.Children(own), func(item cty.Value) bool { return slices.Contains(tests, r.test(item, label)) })
		if !picksOwn && !slices.Contains(tests, "") {
			return strings.Join(slices.Compact(tests), " || ")
		}
	}
	return ""
}

// test returns a condition on some attributes of an item, where "" is the item itself. It is "" if a value is masked.
func (r Drafter) test(item cty.Value, names []string) string {
	var tests []string
	for _, name := range names {
		subject, v := normalize.Item+"."+name, value.Entries(item)[name]
		if name == "" {
			subject, v = normalize.Item, item
		}
		switch isLabel := len(names) == 1; {
		case v.IsNull() || isLabel && !isText(v):
		case r.Quotable == nil || !r.Quotable(v):
			return ""
		case value.IsPrimitive(v) && v.Type() == cty.String:
			tests = append(tests, subject+" == "+rules.Quote(v.AsString()))
		case value.IsPrimitive(v):
			tests = append(tests, subject+" == "+value.Text(v))
		case value.IsSequence(v) && !slices.ContainsFunc(value.Items(v), func(part cty.Value) bool { return !isText(part) }):
			var texts []string
			for _, part := range value.Items(v) {
				texts = append(texts, part.AsString())
			}
			tests = append(tests, fmt.Sprintf(`join(",", %s) == %s`, subject, rules.Quote(strings.Join(texts, ","))))
		}
	}
	return strings.Join(tests, " && ")
}
