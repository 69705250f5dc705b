package wire

import (
	"hash/maphash"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// SameSchemas compares two replies to GetSchema. Descriptions and warnings do not count, and neither does order,
// which for maps is new in every reply.
func (p *Protocol) SameSchemas(a, b []byte) bool {
	seed := maphash.MakeSeed()
	return digestOf(seed, p.reply(GetSchema, a), 0) == digestOf(seed, p.reply(GetSchema, b), 0)
}

func digestOf(seed maphash.Seed, m message, depth int) (sum uint64) {
	for f := range m.fields() {
		var name protoreflect.Name
		var inner protoreflect.MessageDescriptor
		if described := m.descriptor.Fields().ByNumber(f.number); described != nil {
			name, inner = described.Name(), described.Message()
		}
		switch {
		case name == "description" || name == "diagnostics":
		case inner == nil || depth > MaxDepth:
			sum += maphash.Bytes(seed, f.whole)
		default:
			sum += maphash.Comparable(seed, [2]uint64{uint64(f.number), digestOf(seed, message{inner, f.value}, depth+1)})
		}
	}
	return sum
}
