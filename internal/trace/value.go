package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

var errMisfit = errors.New("a value does not fit its type")

// appendField writes the value of an attribute or a block.
func (m masker) appendField(out []byte, f *schema.Field, v cty.Value) []byte {
	return m.under(f).appendValue(out, f.Type, v, within{}.child(f))
}

// under returns the masker for what a field holds. The field is nil for a key or an item.
func (m masker) under(f *schema.Field) masker {
	if f != nil && (f.Sensitive || f.WriteOnly) {
		return m.hiding()
	}
	return m
}

// within is the schema of a value's attributes, or of its items' attributes.
type within struct{ attributes, items schema.Object }

func (m masker) appendValue(out []byte, declared cty.Type, v cty.Value, in within) []byte {
	ty := v.Type()
	switch {
	case declared == cty.DynamicPseudoType && ty != declared:
		described, _ := ty.MarshalJSON() // It fails only for a capsule, which msgpack cannot hold.
		out = append(append(append(out, `{"type":`...), described...), `,"value":`...)
		return append(m.appendValue(out, ty, v, in), '}')
	case !v.IsKnown() && v.Range().DefinitelyNotNull():
		// The other refinements, such as a prefix, hold parts of the value.
		return appendText(out, string(notNullToken))
	case !v.IsKnown():
		return appendText(out, string(unknownToken))
	case v.IsNull():
		return append(out, "null"...)
	case ty == cty.Bool:
		return strconv.AppendBool(out, v.True())
	case ty.IsPrimitiveType():
		return appendText(out, string(m.primitive(v)))
	}

	keyed := ty.IsObjectType() || ty.IsMapType()
	var parts [][]byte
	for key, child := range v.Elements() {
		var part []byte
		name := ""
		if keyed {
			name = key.AsString()
			part = append(appendText(part, name), ':')
		}
		f := in.attributes[name]
		parts = append(parts, m.under(f).appendValue(part, childType(declared, name, len(parts)), child, in.child(f)))
	}
	if ty.IsSetType() {
		// The order of the values would say something about them.
		slices.SortFunc(parts, bytes.Compare)
	}
	if keyed {
		return append(append(append(out, '{'), bytes.Join(parts, []byte{','})...), '}')
	}
	return append(append(append(out, '['), bytes.Join(parts, []byte{','})...), ']')
}

func (in within) child(f *schema.Field) within {
	switch {
	case f == nil:
		return within{attributes: in.items}
	case f.Nesting == schema.Single || f.Nesting == schema.Group:
		return within{attributes: f.Fields}
	default:
		return within{items: f.Fields}
	}
}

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

func appendText(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return append(out, quoted...)
}

func decodeValue(data json.RawMessage, ty cty.Type) (cty.Value, error) {
	var node any
	if err := json.Unmarshal(data, &node); err != nil {
		return cty.NilVal, err
	}
	return valueOf(node, ty)
}

// valueOf takes what encoding/json decodes into.
func valueOf(node any, ty cty.Type) (cty.Value, error) {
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
		return sequenceOf(node, ty)
	case map[string]any:
		if ty == cty.DynamicPseudoType {
			described, _ := json.Marshal(node["type"]) // It came from JSON.
			if err := ty.UnmarshalJSON(described); err != nil {
				return cty.NilVal, fmt.Errorf("the type of a dynamic value: %w", err)
			}
			return valueOf(node["value"], ty.WithoutOptionalAttributesDeep())
		}
		return keyedOf(node, ty)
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

func sequenceOf(nodes []any, ty cty.Type) (_ cty.Value, err error) {
	items := make([]cty.Value, len(nodes))
	for i, node := range nodes {
		if items[i], err = valueOf(node, childType(ty, "", i)); err != nil {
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

func keyedOf(nodes map[string]any, ty cty.Type) (_ cty.Value, err error) {
	children := make(map[string]cty.Value, len(nodes))
	for name, node := range nodes {
		if children[name], err = valueOf(node, childType(ty, name, 0)); err != nil {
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

type path []step

// step has one of its fields.
type step struct {
	Name  *string `json:"name,omitempty"`
	Key   *string `json:"key,omitempty"`
	Index *int64  `json:"index,omitempty"`
}

// encodePath takes a path from the protocol, which has no steps into sets.
func encodePath(steps cty.Path) (encoded path) {
	for _, next := range steps {
		switch next := next.(type) {
		case cty.GetAttrStep:
			encoded = append(encoded, step{Name: &next.Name})
		case cty.IndexStep:
			if next.Key.Type() == cty.String {
				encoded = append(encoded, step{Key: new(next.Key.AsString())})
			} else {
				index, _ := next.Key.AsBigFloat().Int64()
				encoded = append(encoded, step{Index: &index})
			}
		}
	}
	return encoded
}

func (p path) decode() (steps cty.Path) {
	for _, next := range p {
		switch {
		case next.Name != nil:
			steps = steps.GetAttr(*next.Name)
		case next.Key != nil:
			steps = steps.IndexString(*next.Key)
		case next.Index != nil:
			steps = steps.Index(cty.NumberIntVal(*next.Index))
		}
	}
	return steps
}
