package rules

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/normalize"
)

// ID returns the id that the expression gives, or false if it reads something that is missing or unknown.
func (c *syntax) ID(variables map[string]cty.Value) (cty.Value, bool) {
	result, diagnostics := c.expression.Value(c.scope(variables))
	if diagnostics.HasErrors() {
		return cty.NilVal, false
	}
	id, err := convert.Convert(result, cty.String)
	return id, err == nil && value.Filled(id)
}

func (c *syntax) checkID(typeName string, fields schema.Object) hcl.Diagnostics {
	at := c.expression.Range()
	if field := fields[normalize.IDAttribute]; field == nil || field.Type != cty.String {
		return hcl.Diagnostics{mistake(at, "Type without an id", fmt.Sprintf("%s has no attribute named id, so the provider cannot be asked to read by one.", typeName))}
	}
	result, diagnostics := c.sample(fields.Type().AttributeTypes())
	if ty := result.Type(); !diagnostics.HasErrors() && !ty.IsPrimitiveType() && ty != cty.DynamicPseudoType {
		return hcl.Diagnostics{mistake(at, "Invalid id", "This gives a "+ty.FriendlyName()+`. Write the provider's id as text, as in "${namespace}/${name}".`)}
	}
	return diagnostics
}
