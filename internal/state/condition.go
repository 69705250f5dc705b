package state

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// conditions returns the ways to pick the target, best first. A name comes before the id, which a replacement changes.
func (g Ignoring) conditions(target Instance, whole cty.Value, fields schema.Object, ignored []normalize.Path) []string {
	test := func(path cty.Path) (string, bool) {
		v, err := path.Apply(whole)
		if err != nil || v.Type() != cty.String || textOf(v) == "" {
			return "", false
		}
		if target.hides(path, fields) || slices.ContainsFunc(ignored, func(p normalize.Path) bool { return p.Covers(path) }) {
			return "", false
		}
		return value.PathName(path) + " == " + rules.Quote(v.AsString()), true
	}
	var conditions []string
	for _, naming := range namings(fields) {
		if _, named := test(naming[0]); !named {
			continue
		}
		var tests []string
		for _, path := range naming {
			if text, ok := test(path); ok {
				tests = append(tests, text)
			}
		}
		conditions = append(conditions, strings.Join(tests, " && "))
	}
	text, ok := test(cty.GetAttrPath("id"))
	if !ok {
		return conditions
	}
	if id := whole.GetAttr("id").AsString(); isPlaceholder(id) || target.isRevealedBy(id, whole, fields) || g.State.isUsedAsSecret(id) {
		return conditions
	}
	return append(conditions, text)
}

// isPlaceholder knows ids that a provider gives to every instance. A rule on such an id would also pick every instance that is added later.
func isPlaceholder(id string) bool {
	return slices.Contains([]string{"none", "-", "static", "placeholder"}, id)
}

// namings lists where a type may have the name that the user gave, each followed by what narrows that name.
func namings(fields schema.Object) [][]cty.Path {
	inside := func(owner cty.Path) []cty.Path { return []cty.Path{owner.GetAttr("name"), owner.GetAttr("namespace")} }
	var all [][]cty.Path
	if name := fields["name"]; name != nil && (name.Required || name.Optional) {
		all = append(all, inside(nil))
	}
	for _, attribute := range fields.Names() {
		field, path := fields[attribute], cty.GetAttrPath(attribute)
		configurable := field.Block || field.Required || field.Optional
		switch {
		case attribute == "metadata" && configurable:
			all = append(all, inside(path), inside(path.IndexInt(0)))
		case field.Required && field.Type == cty.DynamicPseudoType:
			all = append(all, append(inside(path.GetAttr("metadata")), path.GetAttr("kind")))
		}
	}
	return all
}
