package corelog

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// cutValue reads a value from the start of text. Core prints one as the Go expression that would make it.
func cutValue(text string) (v cty.Value, rest string, ok bool) {
	end := expressionEnd(text)
	expression, err := parser.ParseExpr(text[:end])
	if err != nil {
		return cty.NilVal, "", false
	}
	v, ok = evaluate(expression)
	return v, text[end:], ok
}

// expressionEnd returns where the first space, comma or closing bracket outside brackets and strings is.
func expressionEnd(text string) int {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, []byte(text), nil, 0)
	for depth, end := 0, 0; ; {
		at, kind, literal := s.Scan()
		if kind == token.EOF || literal == "\n" || depth == 0 && (file.Offset(at) > end || kind == token.COMMA || kind == token.RBRACK || kind == token.RPAREN) {
			return end
		}
		switch kind {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		}
		end = min(len(text), file.Offset(at)+len(cmp.Or(literal, kind.String())))
	}
}

// evaluate gives nulls, unknowns and empty collections no particular type, which the log's reader does not need.
func evaluate(expression ast.Expr) (cty.Value, bool) {
	switch e := expression.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(e.Value); err == nil {
			return cty.StringVal(text), true
		}
		number, err := cty.ParseNumberVal(e.Value)
		return number, err == nil
	case *ast.UnaryExpr:
		number, ok := evaluate(e.X)
		if ok && e.Op == token.SUB && value.Filled(number) && number.Type() == cty.Number {
			return number.Negate(), true
		}
	case *ast.SelectorExpr:
		v, ok := map[string]cty.Value{
			"True": cty.True, "False": cty.False, "Zero": cty.Zero, "DynamicVal": cty.DynamicVal, "NilVal": cty.NullVal(cty.DynamicPseudoType),
			"EmptyObjectVal": cty.EmptyObjectVal, "EmptyTupleVal": cty.EmptyTupleVal,
		}[e.Sel.Name]
		return v, ok
	case *ast.CallExpr:
		if function, ok := e.Fun.(*ast.SelectorExpr); ok {
			return call(function, e.Args)
		}
	}
	return cty.NilVal, false
}

func call(function *ast.SelectorExpr, arguments []ast.Expr) (cty.Value, bool) {
	if _, isPackage := function.X.(*ast.Ident); !isPackage {
		// A refinement of an unknown, or a mark.
		return evaluate(function.X)
	}
	if len(arguments) != 1 {
		return cty.NilVal, false
	}
	switch name := function.Sel.Name; name {
	case "NullVal":
		return cty.NullVal(cty.DynamicPseudoType), true
	case "UnknownVal":
		return cty.DynamicVal, true
	case "ListValEmpty", "SetValEmpty":
		return cty.EmptyTupleVal, true
	case "MapValEmpty":
		return cty.MapValEmpty(cty.String), true
	case "StringVal", "NumberIntVal", "NumberUIntVal", "NumberFloatVal":
		return evaluate(arguments[0])
	case "MustParseNumberVal":
		text, ok := evaluate(arguments[0])
		if !ok || !value.IsPrimitive(text) {
			return cty.NilVal, false
		}
		number, err := cty.ParseNumberVal(value.Text(text))
		return number, err == nil
	default:
		return container(name, arguments[0])
	}
}

func container(constructor string, argument ast.Expr) (cty.Value, bool) {
	literal, ok := argument.(*ast.CompositeLit)
	if !ok {
		return cty.NilVal, false
	}
	var items []cty.Value
	entries := map[string]cty.Value{}
	for _, element := range literal.Elts {
		key, keyOK := cty.StringVal(""), true
		if pair, isPair := element.(*ast.KeyValueExpr); isPair {
			key, keyOK = evaluate(pair.Key)
			element = pair.Value
		}
		child, ok := evaluate(element)
		if !ok || !keyOK || !value.IsPrimitive(key) {
			return cty.NilVal, false
		}
		items, entries[value.Text(key)] = append(items, child), child
	}
	switch constructor {
	case "MapVal", "ObjectVal":
		if constructor == "MapVal" && len(entries) > 0 && cty.CanMapVal(entries) {
			return cty.MapVal(entries), true
		}
		return cty.ObjectVal(entries), true
	case "ListVal", "SetVal", "TupleVal":
		return cty.TupleVal(items), true
	default:
		return cty.NilVal, false
	}
}
