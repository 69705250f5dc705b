package wire

import (
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"golang.org/x/text/unicode/norm"
)

// Renormalized returns, as they decode, the strings of an attribute that decoding alters: cty keeps all text in
// Unicode's form NFC.
func (o Object) Renormalized(name string) []string {
	var altered []string
	// The splitter has vouched for the data, and a container's header is followed by nothing but its contents.
	for s := newSplitter(o.Raw(name)); s.reader.Len() > 0; {
		switch code, _ := s.decoder.PeekCode(); {
		case msgpcode.IsString(code):
			if text, _ := s.decoder.DecodeString(); !norm.NFC.IsNormalString(text) {
				altered = append(altered, norm.NFC.String(text))
			}
		case isArray(code):
			_, _ = s.decoder.DecodeArrayLen()
		case isMap(code):
			_, _ = s.decoder.DecodeMapLen()
		default:
			_, _ = s.skip(1)
		}
	}
	return altered
}

func isArray(code byte) bool {
	return msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32
}

func isMap(code byte) bool {
	return msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32
}
