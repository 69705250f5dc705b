package trace

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/rules"
)

// Form guesses that a masked value has no other spelling.
func (j Judge) Form(form *rules.Condition, primitive cty.Value) cty.Value {
	if !Masked(primitive) {
		return form.Form(primitive)
	}
	j.Doubt("the values that the form " + form.Text + " reads")
	return cty.NullVal(cty.DynamicPseudoType)
}
