package rules

import (
	"strings"

	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions are those that a condition or a form can call.
func functions() map[string]function.Function {
	return map[string]function.Function{
		"can":         tryfunc.CanFunc,
		"chomp":       stdlib.ChompFunc,
		"contains":    stdlib.ContainsFunc,
		"endswith":    textTest(strings.HasSuffix),
		"format":      stdlib.FormatFunc,
		"indent":      stdlib.IndentFunc,
		"join":        stdlib.JoinFunc,
		"keys":        stdlib.KeysFunc,
		"length":      length(),
		"lookup":      stdlib.LookupFunc,
		"lower":       stdlib.LowerFunc,
		"regex":       stdlib.RegexFunc,
		"regexall":    stdlib.RegexAllFunc,
		"replace":     replace(),
		"sort":        stdlib.SortFunc,
		"split":       stdlib.SplitFunc,
		"startswith":  textTest(strings.HasPrefix),
		"strcontains": textTest(strings.Contains),
		"strrev":      stdlib.ReverseFunc,
		"substr":      stdlib.SubstrFunc,
		"title":       stdlib.TitleFunc,
		"tonumber":    stdlib.MakeToFunc(cty.Number),
		"tostring":    stdlib.MakeToFunc(cty.String),
		"trim":        stdlib.TrimFunc,
		"trimprefix":  stdlib.TrimPrefixFunc,
		"trimspace":   stdlib.TrimSpaceFunc,
		"trimsuffix":  stdlib.TrimSuffixFunc,
		"try":         tryfunc.TryFunc,
		"upper":       stdlib.UpperFunc,
	}
}

func textTest(test func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}, {Name: "part", Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(arguments[0].AsString(), arguments[1].AsString())), nil
		},
	})
}

// length also takes text and objects, as Terraform's does. In a dynamically typed value, maps are objects.
func length() function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType}},
		Type:   function.StaticReturnType(cty.Number),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			switch value := arguments[0]; {
			case value.Type() == cty.String:
				return stdlib.Strlen(value)
			case value.Type().IsObjectType():
				return cty.NumberIntVal(int64(value.LengthInt())), nil
			default:
				return stdlib.Length(value)
			}
		},
	})
}

// replace takes a search text between slashes for a regular expression, as Terraform's does.
func replace() function.Function {
	return function.New(&function.Spec{
		Params: stdlib.ReplaceFunc.Params(),
		Type:   function.StaticReturnType(cty.String),
		Impl: func(arguments []cty.Value, _ cty.Type) (cty.Value, error) {
			if search := arguments[1].AsString(); len(search) > 1 && search[0] == '/' && search[len(search)-1] == '/' {
				return stdlib.RegexReplace(arguments[0], cty.StringVal(search[1:len(search)-1]), arguments[2])
			}
			return stdlib.Replace(arguments[0], arguments[1], arguments[2])
		},
	})
}
