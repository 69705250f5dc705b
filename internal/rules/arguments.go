package rules

import (
	"fmt"
	"iter"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/normalize"
)

// literal accepts only constants: a rules file has no variables, and a for expression could take any time.
func literal(expression hclsyntax.Expression) cty.Value {
	switch e := expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return e.Val
	case *hclsyntax.UnaryOpExpr:
		if literal(e.Val) == cty.NilVal {
			return cty.NilVal
		}
	case *hclsyntax.TemplateExpr:
		for _, part := range e.Parts {
			if literal(part) == cty.NilVal {
				return cty.NilVal
			}
		}
	default:
		return cty.NilVal
	}
	if value, diagnostics := expression.Value(nil); !diagnostics.HasErrors() {
		return value
	}
	return cty.NilVal
}

func (d *decoder) quoted(expression hclsyntax.Expression, name string) (string, bool) {
	value := literal(expression)
	if value.IsNull() || value.Type() != cty.String || value.AsString() == "" {
		d.fail(expression.Range(), "Text expected", fmt.Sprintf(`%s takes text in double quotes, not empty. Write "$${" for "${".`, name))
		return "", false
	}
	return value.AsString(), true
}

func (d *decoder) text(block *hclsyntax.Block, name string) (string, hcl.Range, bool) {
	argument := block.Body.Attributes[name]
	if argument == nil {
		return "", hcl.Range{}, false
	}
	text, ok := d.quoted(argument.Expr, name)
	return text, argument.Expr.Range(), ok
}

func (d *decoder) items(block *hclsyntax.Block, name string) []hclsyntax.Expression {
	argument := block.Body.Attributes[name]
	if argument == nil {
		return nil
	}
	tuple, ok := argument.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		d.fail(argument.Expr.Range(), "List expected", fmt.Sprintf("%s takes a list. Put the value in square brackets.", name))
		return nil
	}
	return tuple.Exprs
}

func isEmptyList(expression hclsyntax.Expression) bool {
	tuple, ok := expression.(*hclsyntax.TupleConsExpr)
	return ok && len(tuple.Exprs) == 0
}

func (d *decoder) texts(block *hclsyntax.Block, name string) iter.Seq2[string, hcl.Range] {
	return func(yield func(string, hcl.Range) bool) {
		for _, item := range d.items(block, name) {
			if text, ok := d.quoted(item, name); ok && !yield(text, item.Range()) {
				return
			}
		}
	}
}

func (d *decoder) paths(block *hclsyntax.Block, verb *verbBlock, name string) []normalize.Path {
	var paths []normalize.Path
	for _, item := range d.items(block, name) {
		at := item.Range()
		text, ok := string(at.SliceBytes(d.sources[at.Filename])), true
		if _, bare := item.(*hclsyntax.ScopeTraversalExpr); !bare {
			text, ok = d.quoted(item, name)
		}
		if path, err := normalize.ParsePath(text); err == nil {
			paths, verb.paths[path.String()] = append(paths, path), at
		} else if ok {
			d.fail(at, "Invalid path", fmt.Sprintf("This is not a path: %s.", err))
		}
	}
	return paths
}

func (d *decoder) flag(block *hclsyntax.Block, name string) bool {
	argument := block.Body.Attributes[name]
	if argument == nil {
		return false
	}
	value := literal(argument.Expr)
	if value.IsNull() || value.Type() != cty.Bool {
		d.fail(argument.Expr.Range(), "True or false expected", fmt.Sprintf("%s is true or false, without quotes.", name))
		return false
	}
	return value.True()
}

func (d *decoder) primitive(block *hclsyntax.Block, name string) cty.Value {
	argument := block.Body.Attributes[name]
	if argument == nil {
		return cty.NilVal
	}
	value := literal(argument.Expr)
	if value.IsNull() {
		d.fail(argument.Expr.Range(), "Value expected", fmt.Sprintf("%s takes text in double quotes, a number, true or false.", name))
	}
	return value
}

func (d *decoder) duration(block *hclsyntax.Block, name string) time.Duration {
	text, at, ok := d.text(block, name)
	duration, err := time.ParseDuration(text)
	if ok && (err != nil || duration <= 0) {
		d.fail(at, "Invalid duration", fmt.Sprintf(`%s takes a length of time above zero, with a unit, such as "30s" or "2m".`, name))
	}
	return duration
}
