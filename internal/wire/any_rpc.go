package wire

import (
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Failures returns the diagnostics in the reply to any unary RPC, with a function's error as one of them.
func (p *Protocol) Failures(rpc RPC, pieces [][]byte) []Diagnostic {
	m := p.reply(rpc, nil).only(pieces, "error", "diagnostics")
	if failure := m.child("error"); failure.descriptor != nil && len(failure.data) > 0 {
		return []Diagnostic{{Severity: Error, Summary: failure.text("text")}}
	}
	return m.diagnostics()
}

// ConfiguredStrings returns the strings in the configuration that a request of any RPC holds. It needs no schema.
func (p *Protocol) ConfiguredStrings(rpc RPC, request []byte) []string {
	return Strings(p.request(rpc, request).child("config").bytes("msgpack"))
}

// Strings returns the strings in msgpack that are not keys, or none if it is malformed.
func Strings(data []byte) []string {
	if _, err := newSplitter(data).skip(1); err != nil {
		return nil
	}
	return newSplitter(data).appendStrings(nil)
}

// appendStrings does not check the data, so skip must have accepted it first.
func (s splitter) appendStrings(texts []string) []string {
	switch code, _ := s.decoder.PeekCode(); {
	case msgpcode.IsString(code):
		text, _ := s.decoder.DecodeString()
		return append(texts, text)
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		for size, _ := s.decoder.DecodeArrayLen(); size > 0; size-- {
			texts = s.appendStrings(texts)
		}
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		for size, _ := s.decoder.DecodeMapLen(); size > 0; size-- {
			_, _ = s.skip(1)
			texts = s.appendStrings(texts)
		}
	default:
		_, _ = s.skip(1)
	}
	return texts
}

// IsUnknown reports whether an attribute is unknown as a whole and has no refinement. It decodes nothing.
func (o Object) IsUnknown(name string) bool {
	data := o.Raw(name)
	return len(data) > 0 && data[0] == msgpcode.FixExt1
}
