package rules

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfshim/tfshim/internal/document"
)

func (d *decoder) document(block *hclsyntax.Block, verb *verbBlock) {
	d.pathsAnd(block, verb)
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
