package trace

import (
	"errors"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

type typeName struct {
	Kind schema.Kind `json:"kind"`
	Type string      `json:"type"`
}

type typeSchema struct {
	typeName
	Fields fields `json:"fields"`
}

type fields map[string]field

// field leaves out the type of what is nested, which would repeat everything below it at every level.
type field struct {
	schema.Field
	Type   *cty.Type `json:"type,omitempty"`
	Fields fields    `json:"fields,omitempty"`
}

func encodeFields(object schema.Object) fields {
	encoded := make(fields, len(object))
	for name, f := range object {
		if f.Nesting == "" {
			encoded[name] = field{Field: *f, Type: &f.Type}
		} else {
			encoded[name] = field{Field: *f, Fields: encodeFields(f.Fields)}
		}
	}
	return encoded
}

func (encoded fields) decode() (schema.Object, error) {
	object := make(schema.Object, len(encoded))
	for name, f := range encoded {
		inner, err := f.Fields.decode()
		decoded := f.Field
		switch {
		case err != nil:
			return nil, err
		case f.Nesting != "" && f.Block:
			decoded.Type, decoded.Fields = schema.NestedBlock(f.Nesting, inner).Type, inner
		case f.Nesting != "":
			decoded.Type, decoded.Fields = schema.NestedAttribute(f.Nesting, inner).Type, inner
		case f.Type != nil:
			decoded.Type = *f.Type
		default:
			return nil, errors.New("an attribute in a schema has no type")
		}
		object[name] = &decoded
	}
	return object, nil
}
