package mask

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

var errMisfit = errors.New("a value does not fit its type")

func (names Names) decodeValue(data json.RawMessage, ty cty.Type) (cty.Value, error) {
	var node any
	if err := json.Unmarshal(data, &node); err != nil {
		return cty.NilVal, err
	}
	return names.valueOf(node, ty)
}

// valueOf takes what encoding/json decodes into.
func (names Names) valueOf(node any, ty cty.Type) (cty.Value, error) {
	switch node := node.(type) {
	case nil:
		if ty != cty.NilType {
			return cty.NullVal(ty), nil
		}
	case bool:
		if ty == cty.Bool {
			return cty.BoolVal(node), nil
		}
	case string:
		return Token(node).value(ty)
	case []any:
		return names.sequenceOf(node, ty)
	case map[string]any:
		if ty == cty.String {
			text, err := names.standInOf(node)
			return cty.StringVal(text), err
		}
		if ty == cty.DynamicPseudoType {
			described, _ := json.Marshal(node["type"]) // It came from JSON.
			if err := ty.UnmarshalJSON(described); err != nil {
				return cty.NilVal, fmt.Errorf("the type of a dynamic value: %w", err)
			}
			return names.valueOf(node["value"], ty.WithoutOptionalAttributesDeep())
		}
		return names.keyedOf(node, ty)
	}
	return cty.NilVal, errMisfit
}

func (t Token) value(ty cty.Type) (cty.Value, error) {
	switch text, ok := t.Text(); {
	case ty == cty.NilType:
	case t == unknownToken:
		return cty.UnknownVal(ty), nil
	case t == notNullToken:
		return cty.UnknownVal(ty).RefineNotNull(), nil
	case ok && ty == cty.String:
		return cty.StringVal(text), nil
	case ok && ty == cty.Number:
		return cty.ParseNumberVal(text)
	}
	return cty.NilVal, errMisfit
}

func (names Names) sequenceOf(nodes []any, ty cty.Type) (_ cty.Value, err error) {
	items := make([]cty.Value, len(nodes))
	for i, node := range nodes {
		items[i], err = names.valueOf(node, value.ChildType(ty, "", i))
		if err != nil {
			return cty.NilVal, err
		}
	}
	sequence := value.FromItems(ty, items)
	isWholeTuple := ty.IsTupleType() && len(items) == ty.Length()
	if !isWholeTuple && !sequence.Type().IsCollectionType() {
		return cty.NilVal, errMisfit
	}
	return sequence, nil
}

func (names Names) keyedOf(nodes map[string]any, ty cty.Type) (_ cty.Value, err error) {
	children := make(map[string]cty.Value, len(nodes))
	for name, node := range nodes {
		children[name], err = names.valueOf(node, value.ChildType(ty, name, 0))
		if err != nil {
			return cty.NilVal, err
		}
	}
	keyed := value.FromEntries(ty, children)
	isWholeObject := ty.IsObjectType() && len(children) == len(ty.AttributeTypes())
	if !isWholeObject && !keyed.Type().IsMapType() {
		return cty.NilVal, errMisfit
	}
	return keyed, nil
}
