package wire

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfshim/tfshim/internal/panics"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

// Object is a state, a plan or a configuration, split into top-level attributes that are decoded when first asked for.
// Edits return a new Object. The zero Object is null. An Object is for one goroutine.
type Object struct {
	fields schema.Object
	// data is nil once an attribute has been replaced.
	data       []byte
	attributes attributes
	// fromJSON marks an unedited object that came as JSON, and so goes back as it came.
	fromJSON bool
}

// ParseObject splits msgpack. No bytes at all are a null object. One that is unknown as a whole, as in a deferred
// reply, has no attributes to work on either: it counts as null, and keeps its bytes.
func ParseObject(fields schema.Object, data []byte) (Object, error) {
	object := Object{fields: fields, data: data}
	if len(data) == 0 || data[0] == msgpcode.Nil || object.IsWhollyUnknown() {
		return object, nil
	}
	attributes, err := split(data)
	if err != nil {
		return Object{}, err
	}
	object.attributes = attributes
	return object, nil
}

// NewObject encodes a value of the schema's type.
func NewObject(fields schema.Object, value cty.Value) (Object, error) {
	data, err := ctymsgpack.Marshal(value, fields.Type())
	if err != nil {
		return Object{}, fmt.Errorf("encoding an object: %w", err)
	}
	return ParseObject(fields, data)
}

// IsNull reports whether there is no object.
func (o Object) IsNull() bool { return o.attributes == nil }

// HasUnknown reports whether there is an unknown at any depth, without decoding.
func (o Object) HasUnknown() bool {
	for _, a := range o.attributes {
		if a.unknown {
			return true
		}
	}
	return o.IsWhollyUnknown()
}

// HoldsUnknown reports whether an attribute has an unknown at any depth, without decoding.
func (o Object) HoldsUnknown(name string) bool {
	a := o.attributes.named(name)
	return a != nil && a.unknown
}

// IsWhollyUnknown reports whether the object itself is unknown.
func (o Object) IsWhollyUnknown() bool { return len(o.data) > 0 && msgpcode.IsExt(o.data[0]) }

// Raw returns an attribute's msgpack, or nil for a null object.
func (o Object) Raw(name string) []byte {
	if a := o.attributes.named(name); a != nil {
		return a.data
	}
	return nil
}

// Lacks reports whether an attribute is null, without decoding.
func (o Object) Lacks(name string) bool {
	data := o.Raw(name)
	return len(data) == 0 || data[0] == msgpcode.Nil
}

// Differing returns, in order, the attributes whose bytes are not the same in other. Equal values can differ in bytes.
func (o Object) Differing(other Object) []string {
	var names []string
	for _, a := range o.attributes {
		if !bytes.Equal(a.data, other.Raw(string(a.name))) {
			names = append(names, string(a.name))
		}
	}
	return names
}

// Identical reports whether two objects have the same values, unknowns included. It decodes only the attributes whose bytes differ.
// An attribute that does not decode counts as null.
func (o Object) Identical(other Object) bool {
	return o.IsNull() == other.IsNull() && !slices.ContainsFunc(o.Differing(other), func(name string) bool {
		ours, _ := o.Get(name)
		theirs, _ := other.Get(name)
		return !value.Identical(ours, theirs)
	})
}

// Get decodes one attribute. In a null object it is null.
func (o Object) Get(name string) (cty.Value, error) {
	field, a := o.fields[name], o.attributes.named(name)
	switch {
	case field == nil:
		return cty.NullVal(cty.DynamicPseudoType), nil
	case a == nil:
		return cty.NullVal(field.Type), nil
	case a.decoded == cty.NilVal:
		value, ok := unmarshal(a.data, field.Type)
		if !ok {
			// The library's message can quote the value.
			return cty.NilVal, fmt.Errorf("the value of %s does not fit the provider's schema", name)
		}
		a.decoded = value
	}
	return a.decoded, nil
}

// unmarshal also fails where go-cty panics: on NaN, and on a collection of dynamic values whose types differ.
func unmarshal(data []byte, ty cty.Type) (value cty.Value, ok bool) {
	var err error
	panicked := panics.Catch(func() { value, err = ctymsgpack.Unmarshal(data, ty) })
	return value, panicked == nil && err == nil
}

// Part decodes the named attributes into an object that has only those. It is null for a null object.
func (o Object) Part(names []string) (cty.Value, error) {
	if o.IsNull() {
		return cty.NullVal(o.fields.Only(names).Type()), nil
	}
	values := make(map[string]cty.Value, len(names))
	for _, name := range names {
		value, err := o.Get(name)
		if err != nil {
			return cty.NilVal, err
		}
		values[name] = value
	}
	return cty.ObjectVal(values), nil
}

// Value decodes the whole object.
func (o Object) Value() (cty.Value, error) { return o.Part(o.fields.Names()) }

// With returns the object with one attribute replaced. The object must not be null.
func (o Object) With(name string, value cty.Value) (Object, error) {
	data, err := ctymsgpack.Marshal(value, o.fields[name].Type)
	if err != nil {
		return o, fmt.Errorf("the repaired value of %s does not fit the provider's schema", name)
	}
	edited, err := o.WithRaw(map[string][]byte{name: data})
	if err == nil && len(value.Type().TestConformance(o.fields[name].Type)) == 0 {
		edited.attributes.named(name).decoded = value
	}
	return edited, err
}

// WithRaw returns the object with attributes replaced by msgpack. The object must not be null.
func (o Object) WithRaw(encoded map[string][]byte) (Object, error) {
	if len(encoded) == 0 {
		return o, nil
	}
	edited := slices.Clone(o.attributes)
	for name, data := range encoded {
		a, err := newSplitter(data).attribute([]byte(name))
		if err != nil {
			return o, err
		}
		edited = append(edited, &a)
	}
	return Object{fields: o.fields, attributes: edited.sorted()}, nil
}

// As returns the object with exactly the attributes of another schema: null where it had none, and not converted.
func (o Object) As(fields schema.Object) Object {
	if o.IsNull() {
		return Object{fields: fields, data: o.data}
	}
	reshaped := Object{fields: fields, attributes: make(attributes, 0, len(fields))}
	for _, name := range fields.Names() {
		kept := attribute{name: []byte(name), data: []byte{msgpcode.Nil}}
		if a := o.attributes.named(name); a != nil {
			kept.data, kept.unknown = a.data, a.unknown
		}
		reshaped.attributes = append(reshaped.attributes, &kept)
	}
	return reshaped
}

// Bytes returns the object's msgpack: the bytes that it came as, unless it was edited.
func (o Object) Bytes() []byte {
	if o.data != nil || o.IsNull() {
		return o.data
	}
	var buffer bytes.Buffer
	encoder := msgpack.NewEncoder(&buffer)
	// Writing to a buffer cannot fail.
	_ = encoder.EncodeMapLen(len(o.attributes))
	for _, a := range o.attributes {
		_ = encoder.EncodeString(string(a.name))
		buffer.Write(a.data)
	}
	return buffer.Bytes()
}
