package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// KeyPart is one entry of an items block's key.
type KeyPart struct {
	// Names lead from the item to the value.
	Names []string

	source hcl.Range
}

// itemsBlock accepts an empty key, which says that there is one item at most.
func (d *decoder) itemsBlock(block *hclsyntax.Block, verb *Verb) {
	d.arguments(block, []string{"paths", "key"})
	verb.Paths = d.somePaths(block)
	for _, expression := range d.items(block, "key") {
		verb.Key = append(verb.Key, KeyPart{d.names(expression), expression.Range()})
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

// check follows the names through an item's type. Like a path, it looks through a list.
func (k KeyPart) check(item cty.Type) hcl.Diagnostics {
	for _, name := range k.Names {
		item = itemType(item)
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
			return hcl.Diagnostics{mistake(k.source, "No such attribute", fmt.Sprintf("These items have no attribute named %q.%s", name, suggest(name, known)))}
		}
	}
	return nil
}
