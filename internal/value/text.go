package value

import (
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"
)

// Text returns a string as it is, and one text for a number or a bool. The primitive is neither null nor unknown.
func Text(primitive cty.Value) string {
	switch primitive.Type() {
	case cty.String:
		return primitive.AsString()
	case cty.Number:
		return numberText(primitive)
	default:
		return strconv.FormatBool(primitive.True())
	}
}

// numberText gives equal numbers one text, whatever their precision.
func numberText(v cty.Value) string {
	number := v.AsBigFloat()
	if small, accuracy := number.Int64(); accuracy == big.Exact {
		return strconv.FormatInt(small, 10)
	}
	if number.IsInt() && number.MantExp(nil) <= 512 {
		return number.Text('f', 0)
	}
	return number.Text('g', -1)
}
