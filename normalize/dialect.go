package normalize

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

// Dialect says whether upstream has the habits of SDKv2, the legacy SDK.
type Dialect int

// The dialects.
const (
	// UnknownDialect is for a call in which no reply shows the dialect, such as a Read.
	UnknownDialect Dialect = iota
	// SDKv2 spells an attribute that is not set as null in one object and as a zero value in the next.
	SDKv2
	// Exact tells a zero value from none.
	Exact
	// unheard is for a Plan before upstream has answered. Until then no zero value goes into the configuration unasked.
	unheard
)

// DialectOf goes by legacy_type_system in a reply to Plan or Apply.
func DialectOf(legacy bool) Dialect {
	if legacy {
		return SDKv2
	}
	return Exact
}

// isSDKv2 guesses only where no reply tells.
func (c *change) isSDKv2() bool {
	return c.dialect == SDKv2 || c.dialect != Exact && LooksLikeSDKv2(c.schema)
}

// LooksLikeSDKv2 goes by the optional, computed id that SDKv2 adds to a type which declares none.
func LooksLikeSDKv2(fields Schema) bool {
	id := fields[IDAttribute]
	return id != nil && id.Optional && id.Computed
}

// isBlank is unset, and also takes an attribute's zero value for none unless the dialect tells them apart.
func (c *change) isBlank(path cty.Path, v cty.Value) bool {
	mixesThem := c.dialect == SDKv2 || c.dialect == UnknownDialect
	isZero := value.IsZero(v) && c.isField(path)
	return c.unset(path, v) || mixesThem && isZero
}

// asRead spells an item that goes back into a Read as upstream would have. SDKv2 has zero values for null, and without
// them its plan of an update differs from its plan of none.
func (c *change) asRead(item cty.Value) cty.Value {
	if isRead := c.Config.IsNull(); item == cty.NilVal || !isRead || !c.isSDKv2() {
		return item
	}
	zeros := map[cty.Type]cty.Value{cty.String: cty.StringVal(""), cty.Number: cty.Zero, cty.Bool: cty.False}
	item, _ = cty.Transform(item, func(_ cty.Path, v cty.Value) (cty.Value, error) {
		if v.IsNull() && v.Type().IsPrimitiveType() {
			return zeros[v.Type()], nil
		}
		return v, nil
	})
	return item
}
