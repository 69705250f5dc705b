package mask

import (
	"encoding/json"
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// Decoder reads the objects of one call back.
type Decoder struct {
	fields schema.Object
	names  Names
	// done holds the msgpack of each attribute under its name and JSON.
	done map[[2]string][]byte
}

// NewDecoder takes the schema of the call's type, and the names that are to be readable inside documents.
func NewDecoder(fields schema.Object, names Names) *Decoder {
	return &Decoder{fields, names, map[[2]string][]byte{}}
}

// Object returns a recorded object with a stand-in for each masked value.
func (d *Decoder) Object(encoded Object) (wire.Object, error) {
	fields := d.fields
	object, err := wire.ParseObject(fields, nil)
	if encoded != nil {
		// An empty map, given the schema's attributes, has null for each.
		object, err = wire.ParseObject(fields, []byte{0x80})
		object = object.As(fields)
	}
	raw := make(map[string][]byte, len(encoded))
	for name, data := range encoded {
		same := [2]string{name, string(data)}
		if d.done[same] == nil && err == nil {
			d.done[same], err = d.names.msgpackOf(fields, name, data)
		}
		raw[name] = d.done[same]
	}
	if err == nil {
		object, err = object.WithRaw(raw)
	}
	return object, err
}

func (names Names) msgpackOf(fields schema.Object, name string, data json.RawMessage) ([]byte, error) {
	if fields[name] == nil {
		return nil, fmt.Errorf("the schema has no attribute %q", name)
	}
	value, err := names.decodeValue(data, fields[name].Type)
	if err != nil {
		return nil, fmt.Errorf("attribute %q: %w", name, err)
	}
	object, err := wire.NewObject(fields.Only([]string{name}), cty.ObjectVal(map[string]cty.Value{name: value}))
	return object.Raw(name), err
}
