// Package shop writes messages about one small resource type as text, for tests.
package shop

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// Provider is the type's provider.
const Provider = "example.com/acme/shop"

// Fields returns the type's schema.
func Fields() schema.Object {
	return schema.Object{
		"id":       {Type: cty.String, Computed: true},
		"name":     {Type: cty.String, Optional: true},
		"size":     {Type: cty.Number, Optional: true},
		"public":   {Type: cty.Bool, Optional: true},
		"etag":     {Type: cty.String, Computed: true},
		"tags":     {Type: cty.Map(cty.String), Optional: true},
		"tags_all": {Type: cty.Map(cty.String), Computed: true},
		"ports":    {Type: cty.Set(cty.String), Optional: true},
		"manifest": {Type: cty.DynamicPseudoType, Optional: true},
		"object":   {Type: cty.DynamicPseudoType, Computed: true},
	}
}

// object reads the inside of an HCL object, in which unknown is a variable. "null" is no object.
func object(text string) wire.Object {
	if text == "null" {
		return wire.Object{}
	}
	expression, diagnostics := hclsyntax.ParseExpression([]byte("{"+text+"}"), "", hcl.InitialPos)
	given, more := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	diagnostics = append(diagnostics, more...)
	if diagnostics.HasErrors() {
		panic(diagnostics)
	}
	values := map[string]cty.Value{}
	for name, field := range Fields() {
		values[name] = cty.NullVal(field.Type)
		if given.Type().HasAttribute(name) {
			values[name] = sure(convert.Convert(given.GetAttr(name), field.Type))
		}
	}
	return sure(wire.NewObject(Fields(), cty.ObjectVal(values)))
}

// Read takes each object as the inside of an HCL object, or as "null". So do Plan and Apply.
func Read(prior, state string) wire.Messages {
	return wire.Messages{Request: wire.Request{RPC: wire.Read, Prior: object(prior)}, Reply: wire.Reply{State: object(state)}}
}

// Plan proposes the configuration.
func Plan(prior, config, planned string) wire.Messages {
	return wire.Messages{
		Request: wire.Request{RPC: wire.Plan, Prior: object(prior), Config: object(config), Planned: object(config)},
		Reply:   wire.Reply{State: object(planned)},
	}
}

// Apply has result for its reply.
func Apply(prior, config, planned, result string) wire.Messages {
	m := Plan(prior, config, result)
	m.Request.RPC, m.Request.Planned = wire.Apply, object(planned)
	return m
}

// Legacy sets legacy_type_system in the reply.
func Legacy(m wire.Messages) wire.Messages {
	m.Reply.Legacy = true
	return m
}

// Replacing has an attribute force a replacement.
func Replacing(name string, m wire.Messages) wire.Messages {
	m.Reply.RequiresReplace = []cty.Path{cty.GetAttrPath(name)}
	return m
}

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
