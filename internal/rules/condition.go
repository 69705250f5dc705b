package rules

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/normalize"
)

// syntax is the expression of a Condition, in HCL.
type syntax struct {
	expression hclsyntax.Expression
	functions  *hcl.EvalContext
}

// syntaxOf is for a condition that this package has read.
func syntaxOf(c *normalize.Condition) *syntax {
	s, _ := c.Expression.(*syntax)
	return s
}

func (d *decoder) condition(block *hclsyntax.Block, name string) *normalize.Condition {
	c := d.expression(block, name)
	if c != nil && len(c.Names) == 0 {
		d.fail(syntaxOf(c).expression.Range(), "Constant condition", fmt.Sprintf("This %s reads nothing, so it cannot select anything. Write it as an expression, without quotes around the whole.", name))
	}
	return c
}

func (d *decoder) expression(block *hclsyntax.Block, name string) *normalize.Condition {
	argument := block.Body.Attributes[name]
	if argument == nil {
		return nil
	}
	at := argument.Expr.Range()
	known := functions()
	c := &normalize.Condition{Text: string(at.SliceBytes(d.sources[at.Filename])), Expression: &syntax{argument.Expr, &hcl.EvalContext{Functions: known}}}
	for _, reference := range argument.Expr.Variables() {
		c.Names = append(c.Names, reference.RootName())
	}
	slices.Sort(c.Names)
	c.Names = slices.Compact(c.Names)
	// try and can would swallow a misspelt function's error.
	_ = hclsyntax.VisitAll(argument.Expr, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			if known := slices.Sorted(maps.Keys(known)); !slices.Contains(known, call.Name) {
				d.fail(call.NameRange, "Unknown function", "The functions are "+list(known)+"."+suggest(call.Name, known))
			}
		}
		return nil
	})
	return c
}

// Judge returns cty.True, cty.False, or an unknown when the answer depends on one.
// A test that cannot be made, as on an attribute that is missing, is false.
func (c *syntax) Judge(variables map[string]cty.Value) cty.Value {
	return judge(c.expression, c.scope(variables))
}

// Inputs returns the values that the condition reads, with null for those that are missing.
func (c *syntax) Inputs(variables map[string]cty.Value) []cty.Value {
	var inputs []cty.Value
	for _, reference := range c.expression.Variables() {
		value, diagnostics := reference.TraverseAbs(c.scope(variables))
		if diagnostics.HasErrors() {
			value = cty.NullVal(cty.DynamicPseudoType)
		}
		inputs = append(inputs, value)
	}
	return inputs
}

func (c *syntax) scope(variables map[string]cty.Value) *hcl.EvalContext {
	scope := c.functions.NewChild()
	scope.Variables = variables
	return scope
}

// judge takes the logic apart, so that a missing attribute on one side of || does not spoil the other.
func judge(expression hclsyntax.Expression, scope *hcl.EvalContext) cty.Value {
	switch e := expression.(type) {
	case *hclsyntax.ParenthesesExpr:
		return judge(e.Expression, scope)
	case *hclsyntax.UnaryOpExpr:
		if e.Op == hclsyntax.OpLogicalNot {
			return judge(e.Val, scope).Not()
		}
	case *hclsyntax.BinaryOpExpr:
		switch e.Op {
		case hclsyntax.OpLogicalAnd:
			return judge(e.LHS, scope).And(judge(e.RHS, scope))
		case hclsyntax.OpLogicalOr:
			return judge(e.LHS, scope).Or(judge(e.RHS, scope))
		}
	}
	value, diagnostics := expression.Value(scope)
	if diagnostics.HasErrors() {
		return cty.False
	}
	value, err := convert.Convert(value, cty.Bool)
	if err != nil || value.IsNull() {
		return cty.False
	}
	return value
}

// check finds what could never work in a condition on values of the given types.
func (c *syntax) check(types map[string]cty.Type) hcl.Diagnostics {
	value, diagnostics := c.sample(types)
	if !diagnostics.HasErrors() && value.Type() != cty.Bool && value.Type() != cty.DynamicPseudoType {
		return hcl.Diagnostics{mistake(c.expression.Range(), "Condition is not true or false", "This gives a "+value.Type().FriendlyName()+`. Compare it with something, as in name == "web".`)}
	}
	return diagnostics
}

// sample evaluates the expression on unknown values of the given types.
func (c *syntax) sample(types map[string]cty.Type) (cty.Value, hcl.Diagnostics) {
	variables := map[string]cty.Value{}
	for _, reference := range c.expression.Variables() {
		name := reference.RootName()
		ty, ok := types[name]
		if !ok {
			hint := suggest(name, slices.Sorted(maps.Keys(types)))
			if hint == "" {
				hint = " when sees the resource's top-level attributes, and where sees item. Text goes in double quotes."
			}
			return cty.DynamicVal, hcl.Diagnostics{mistake(reference.SourceRange(), "Unknown name in condition", fmt.Sprintf("There is nothing named %q here.%s", name, hint))}
		}
		variables[name] = cty.UnknownVal(ty)
	}
	return c.expression.Value(c.scope(variables))
}
