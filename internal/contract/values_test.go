package contract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
)

// resource is the schema of every table case.
func resource() schema.Object {
	item := schema.Object{
		"name": {Type: cty.String, Optional: true},
		"id":   {Type: cty.String, Computed: true},
	}
	nested := func(nesting schema.Nesting) *schema.Field {
		field := schema.NestedAttribute(nesting, item)
		field.Optional, field.Computed = true, true
		return field
	}
	return schema.Object{
		"name":     {Type: cty.String, Optional: true},
		"id":       {Type: cty.String, Computed: true},
		"size":     {Type: cty.Number, Optional: true, Computed: true},
		"password": {Type: cty.String, Optional: true, WriteOnly: true},
		"token":    {Type: cty.String, Optional: true, Sensitive: true},
		"tags":     {Type: cty.Map(cty.String), Optional: true},
		"args":     {Type: cty.List(cty.String), Optional: true},
		"zones":    {Type: cty.Set(cty.String), Optional: true},
		"object":   {Type: cty.DynamicPseudoType, Optional: true},

		"single": schema.NestedBlock(schema.Single, item),
		"group":  schema.NestedBlock(schema.Group, item),
		"list":   schema.NestedBlock(schema.List, item),
		"set":    schema.NestedBlock(schema.Set, item),
		"map":    schema.NestedBlock(schema.Map, item),

		"nested_single": nested(schema.Single),
		"nested_list":   nested(schema.List),
		"nested_set":    nested(schema.Set),
		"nested_map":    nested(schema.Map),
	}
}

// value reads a resource written in HCL. What the text leaves out is null.
func value(t *testing.T, text string) cty.Value {
	t.Helper()
	expr, diags := hclsyntax.ParseExpression([]byte(text), "case", hcl.InitialPos)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	written, diags := expr.Value(&hcl.EvalContext{Variables: map[string]cty.Value{
		"unknown":        cty.DynamicVal,
		"unknown_string": cty.UnknownVal(cty.String),
	}})
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	converted, err := convert.Convert(written, allOptional(resource().Type()))
	if err != nil {
		t.Fatal(err)
	}
	return converted
}

func allOptional(ty cty.Type) cty.Type {
	switch {
	case ty.IsListType():
		return cty.List(allOptional(ty.ElementType()))
	case ty.IsSetType():
		return cty.Set(allOptional(ty.ElementType()))
	case ty.IsMapType():
		return cty.Map(allOptional(ty.ElementType()))
	case !ty.IsObjectType():
		return ty
	}
	attrs := map[string]cty.Type{}
	var names []string
	for name, attr := range ty.AttributeTypes() {
		attrs[name], names = allOptional(attr), append(names, name)
	}
	return cty.ObjectWithOptionalAttrs(attrs, names)
}

func pathText(path cty.Path) string {
	var text strings.Builder
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			text.WriteString("." + step.Name)
		case cty.IndexStep:
			if step.Key.Type() == cty.String {
				fmt.Fprintf(&text, "[%q]", step.Key.AsString())
			} else {
				fmt.Fprintf(&text, "[%s]", step.Key.AsBigFloat().String())
			}
		}
	}
	return text.String()
}

// wantViolations compares with "PATH: KIND; ...". No detail may show a value, and the cases' values all say "secret".
func wantViolations(t *testing.T, got []contract.Violation, want string) {
	t.Helper()
	var lines []string
	for _, violation := range got {
		lines = append(lines, fmt.Sprintf("%s: %s", pathText(violation.Path), violation.Kind))
		if violation.Detail == "" || strings.Contains(violation.Detail, "secret") {
			t.Errorf("detail %q is empty or shows a value", violation.Detail)
		}
	}
	if diff := cmp.Diff(want, strings.Join(lines, "; ")); diff != "" {
		t.Errorf("violations (-want +got):\n%s", diff)
	}
}

func wantValue(t *testing.T, got cty.Value, want string) {
	t.Helper()
	if expected := value(t, want); !got.RawEquals(expected) {
		t.Errorf("got  %#v\nwant %#v", got, expected)
	}
}
