package wire

import (
	"errors"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

var errMalformed = errors.New("the message is not valid protobuf")

// message is an encoded protobuf message. A field that its protocol lacks reads as absent.
type message struct {
	descriptor protoreflect.MessageDescriptor
	data       []byte
}

type field struct {
	number protowire.Number
	// whole includes the tag; value is the payload of a length-delimited field, or the bytes of a varint.
	whole, value []byte
}

// fields stops at the first malformed field; valid tells whether there is one.
func (m message) fields() iter.Seq[field] {
	return func(yield func(field) bool) {
		for rest := m.data; len(rest) > 0; {
			number, kind, tagSize := protowire.ConsumeTag(rest)
			if tagSize < 0 {
				return
			}
			var size int
			f := field{number: number}
			if kind == protowire.BytesType {
				f.value, size = protowire.ConsumeBytes(rest[tagSize:])
			} else if size = protowire.ConsumeFieldValue(number, kind, rest[tagSize:]); size >= 0 {
				f.value = rest[tagSize : tagSize+size]
			}
			if size < 0 {
				return
			}
			f.whole, rest = rest[:tagSize+size], rest[tagSize+size:]
			if !yield(f) {
				return
			}
		}
	}
}

func (m message) valid() bool {
	size := 0
	for f := range m.fields() {
		size += len(f.whole)
	}
	return size == len(m.data)
}

// describe returns 0 for a field that the protocol lacks. The descriptor is nil unless the field is a message.
func (m message) describe(name protoreflect.Name) (protowire.Number, protoreflect.MessageDescriptor) {
	if m.descriptor != nil {
		if described := m.descriptor.Fields().ByName(name); described != nil {
			return described.Number(), described.Message()
		}
	}
	return 0, nil
}

func (m message) number(name protoreflect.Name) protowire.Number {
	number, _ := m.describe(name)
	return number
}

// blank returns an empty message of the named field's type.
func (m message) blank(name protoreflect.Name) message {
	_, descriptor := m.describe(name)
	return message{descriptor: descriptor}
}

func (m message) lookup(name protoreflect.Name) (value []byte, found bool) {
	return m.lookupNumber(m.number(name))
}

// lookupNumber also serves for a field that is newer than our descriptors.
func (m message) lookupNumber(number protowire.Number) (value []byte, found bool) {
	for f := range m.fields() {
		if f.number == number {
			value, found = f.value, true
		}
	}
	return value, found
}

func (m message) bytes(name protoreflect.Name) []byte {
	value, _ := m.lookup(name)
	return value
}

func (m message) text(name protoreflect.Name) string { return string(m.bytes(name)) }

func (m message) varint(name protoreflect.Name) uint64 {
	value, _ := protowire.ConsumeVarint(m.bytes(name))
	return value
}

func (m message) flag(name protoreflect.Name) bool { return m.varint(name) != 0 }

func (m message) child(name protoreflect.Name) message {
	number, descriptor := m.describe(name)
	value, _ := m.lookupNumber(number)
	return message{descriptor, value}
}

func (m message) children(name protoreflect.Name) iter.Seq[message] {
	return func(yield func(message) bool) {
		number, descriptor := m.describe(name)
		for f := range m.fields() {
			if f.number == number && !yield(message{descriptor, f.value}) {
				return
			}
		}
	}
}

// with returns a copy in which the named length-delimited field has these values and no others.
func (m message) with(name protoreflect.Name, values ...[]byte) message {
	return m.withNumber(m.number(name), values...)
}

func (m message) withNumber(number protowire.Number, values ...[]byte) message {
	replaced, _ := m.lookupNumber(number)
	size := len(m.data)
	for _, value := range values {
		size += len(value) + 2*protowire.SizeVarint(uint64(len(value)))
	}
	data := make([]byte, 0, size-len(replaced))
	for f := range m.fields() {
		if f.number != number {
			data = append(data, f.whole...)
		}
	}
	for _, value := range values {
		data = protowire.AppendBytes(protowire.AppendTag(data, number, protowire.BytesType), value)
	}
	return message{m.descriptor, data}
}

// withVarint appends the field: of a singular field's values, the last counts.
func (m message) withVarint(name protoreflect.Name, value uint64) message {
	data := protowire.AppendTag(m.data[:len(m.data):len(m.data)], m.number(name), protowire.VarintType)
	return message{m.descriptor, protowire.AppendVarint(data, value)}
}

// withCopy takes a length-delimited field from another message, if it is there and this message has room for it.
func (m message) withCopy(name protoreflect.Name, from message, fromName protoreflect.Name) message {
	if value, found := from.lookup(fromName); found && m.number(name) != 0 {
		return m.with(name, value)
	}
	return m
}
