package trace

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
)

var errMisfit = errors.New("a value does not fit its type")

// childType returns cty.NilType where ty has no such child.
func childType(ty cty.Type, name string, index int) cty.Type {
	switch {
	case ty.IsCollectionType():
		return ty.ElementType()
	case ty.IsObjectType() && ty.HasAttribute(name):
		return ty.AttributeType(name)
	case ty.IsTupleType() && index < ty.Length():
		return ty.TupleElementType(index)
	default:
		return cty.NilType
	}
}

func (names spelled) decodeValue(data json.RawMessage, ty cty.Type) (cty.Value, error) {
	var node any
	if err := json.Unmarshal(data, &node); err != nil {
		return cty.NilVal, err
	}
	return names.valueOf(node, ty)
}

// valueOf takes what encoding/json decodes into.
func (names spelled) valueOf(node any, ty cty.Type) (cty.Value, error) {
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
		return token(node).value(ty)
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

func (t token) value(ty cty.Type) (cty.Value, error) {
	switch text, ok := t.text(); {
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

func (names spelled) sequenceOf(nodes []any, ty cty.Type) (_ cty.Value, err error) {
	items := make([]cty.Value, len(nodes))
	for i, node := range nodes {
		items[i], err = names.valueOf(node, childType(ty, "", i))
		if err != nil {
			return cty.NilVal, err
		}
	}
	switch {
	case ty.IsTupleType() && len(items) == ty.Length():
		return cty.TupleVal(items), nil
	case ty.IsListType() && len(items) == 0:
		return cty.ListValEmpty(ty.ElementType()), nil
	case ty.IsSetType() && len(items) == 0:
		return cty.SetValEmpty(ty.ElementType()), nil
	case ty.IsListType() && cty.CanListVal(items):
		return cty.ListVal(items), nil
	case ty.IsSetType() && cty.CanSetVal(items):
		return cty.SetVal(items), nil
	default:
		return cty.NilVal, errMisfit
	}
}

func (names spelled) keyedOf(nodes map[string]any, ty cty.Type) (_ cty.Value, err error) {
	children := make(map[string]cty.Value, len(nodes))
	for name, node := range nodes {
		children[name], err = names.valueOf(node, childType(ty, name, 0))
		if err != nil {
			return cty.NilVal, err
		}
	}
	switch {
	case ty.IsObjectType() && len(children) == len(ty.AttributeTypes()):
		return cty.ObjectVal(children), nil
	case ty.IsMapType() && len(children) == 0:
		return cty.MapValEmpty(ty.ElementType()), nil
	case ty.IsMapType() && cty.CanMapVal(children):
		return cty.MapVal(children), nil
	default:
		return cty.NilVal, errMisfit
	}
}
