package trace

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// IsDocument reports whether a value from a trace is a string that holds an object or an array. Null and unknown are not.
func IsDocument(v cty.Value) bool {
	_, masked := Digest(v)
	return value.Filled(v) && v.Type() == cty.String && (masked || strings.ContainsAny(v.AsString(), "{[:"))
}
