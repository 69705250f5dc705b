package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// itemsBlock accepts an empty key, which says that an edited item keeps its position.
func (d *decoder) itemsBlock(block *hclsyntax.Block, verb *verbBlock) {
	d.arguments(block, []string{"paths", "key"})
	verb.Paths = d.somePaths(block, verb, "paths")
	for _, expression := range d.items(block, "key") {
		verb.Key, verb.key = append(verb.Key, d.names(expression)), append(verb.key, expression.Range())
	}
}

func (d *decoder) names(expression hclsyntax.Expression) []string {
	if len(expression.Variables()) == 0 {
		name, _ := d.quoted(expression, "key")
		return []string{name}
	}
	traversal, _ := hcl.AbsTraversalForExpr(expression)
	var names []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			names = append(names, step.Name)
		case hcl.TraverseAttr:
			names = append(names, step.Name)
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				names = append(names, step.Key.AsString())
			}
		}
	}
	if len(names) == 0 || len(names) < len(traversal) {
		d.fail(expression.Range(), "Invalid key", "key lists attributes of an item, as in key = [name] or key = [kind, metadata.name].")
	}
	return names
}

// checkKeyPart follows the names through an item's type. Like a path, it looks through a list.
func checkKeyPart(names []string, at hcl.Range, item cty.Type) hcl.Diagnostics {
	for _, name := range names {
		if item.IsListType() || item.IsSetType() {
			item = item.ElementType()
		}
		switch {
		case item == cty.DynamicPseudoType:
			return nil
		case item.IsMapType():
			item = item.ElementType()
		case item.IsObjectType() && item.HasAttribute(name):
			item = item.AttributeType(name)
		default:
			var known []string
			if item.IsObjectType() {
				known = slices.Sorted(maps.Keys(item.AttributeTypes()))
			}
			return hcl.Diagnostics{mistake(at, "No such attribute", fmt.Sprintf("These items have no attribute named %q.%s", name, suggest(name, known)))}
		}
	}
	return nil
}
