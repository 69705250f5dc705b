package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

func (d *decoder) document(block *hclsyntax.Block, verb *Verb) {
	verb.Paths = d.pathsAnd(block)
	if !d.labelled(block, `document "json"`) {
		return
	}
	verb.Format = document.Format(block.Labels[0])
	if !slices.Contains(document.Formats(), verb.Format) {
		d.fail(block.LabelRanges[0], "Unknown format", "The formats are "+list(document.Formats())+"."+suggest(verb.Format, document.Formats()))
	}
}

// DocumentBlock returns the line that declares a document at a path.
func DocumentBlock(format document.Format, path string) string {
	return fmt.Sprintf("document %q { paths = [%s] }", format, path)
}

func documentHint(path string) string {
	return fmt.Sprintf(" If that string holds JSON or YAML, say so in the rule, as in:\n\n  %s", DocumentBlock(document.JSON, path))
}

// entersDocuments reports whether the verb's paths go on inside a document.
func (n Name) entersDocuments() bool {
	return n == Ignore || n == Equivalent || n == Unreturned || n == Items || n == Document
}

// documentsOf returns the paths at which any of the rules declares a document in a type.
func documentsOf(rules []*Rule, kind schema.Kind, typeName string) []Path {
	var paths []Path
	for _, rule := range rules {
		for _, verb := range rule.Verbs {
			if verb.Name == Document && rule.names(kind, typeName) {
				paths = append(paths, verb.Paths...)
			}
		}
	}
	return paths
}

// typeFor returns the type that one of the verb's paths walks: a declared document can hold anything.
func (v *Verb) typeFor(path Path, ty cty.Type, documents []Path) cty.Type {
	if !v.Name.entersDocuments() {
		return ty
	}
	opened := ty
	for _, declared := range documents {
		// A document block is not its own reason to fit, but it may be for a string inside another's document.
		if v.Name == Document && !path.GoesPast(declared.Pattern) {
			continue
		}
		for _, end := range declared.Reach(ty).Ends {
			opened = dynamicAt(opened, end.Path)
		}
	}
	return opened
}

// dynamicAt makes the string at path, or those in the list there, dynamic. In a map that is true of every key.
func dynamicAt(ty cty.Type, path cty.Path) cty.Type {
	switch rest := path[min(1, len(path)):]; {
	case ty == cty.String:
		return cty.DynamicPseudoType
	case ty.IsListType():
		return cty.List(dynamicAt(ty.ElementType(), rest))
	case ty.IsSetType():
		return cty.Set(dynamicAt(ty.ElementType(), rest))
	case len(path) > 0 && ty.IsMapType():
		return cty.Map(dynamicAt(ty.ElementType(), rest))
	case len(path) > 0 && ty.IsObjectType():
		name, _ := value.StepKey(path[0])
		attributes := maps.Clone(ty.AttributeTypes())
		attributes[name] = dynamicAt(attributes[name], rest)
		return cty.Object(attributes)
	default:
		return ty
	}
}
