package wire

import (
	"bytes"
	"encoding/binary"
	"io"
	"iter"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const maxTypeName = 1024

// Head is what decides whether a request needs decoding.
type Head struct {
	// Type is empty for an RPC that is about no type.
	Type      string
	Enveloped bool
	// FirstPlanEnveloped is for a re-plan that comes with the first plan's private data.
	FirstPlanEnveloped bool
}

// Peek reads the head of a request from the pieces that it came in, and skips the values without copying them.
func (p *Protocol) Peek(rpc RPC, pieces [][]byte) Head {
	described := p.request(rpc, nil)
	typeName, private := described.number("type_name"), described.number(fieldsOf(rpc).private)
	var head Head
	reader := &pieceReader{rest: pieces}
	for number, size := range reader.fields() {
		switch {
		case number == typeName:
			head.Type = string(reader.take(size, maxTypeName))
		case number == private:
			head.Enveloped = reader.takeEnvelope(size)
		case number == firstPlansPrivate && rpc == Plan:
			head.FirstPlanEnveloped = reader.takeEnvelope(size)
		default:
			reader.take(size, 0)
		}
	}
	return head
}

// only returns a message with nothing but its named fields, from the pieces that it came in. It copies no other field.
func (m message) only(pieces [][]byte, names ...protoreflect.Name) message {
	reader := &pieceReader{rest: pieces}
	for number, size := range reader.fields() {
		if slices.ContainsFunc(names, func(name protoreflect.Name) bool { return m.number(name) == number }) {
			m.data = protowire.AppendBytes(protowire.AppendTag(m.data, number, protowire.BytesType), reader.take(size, math.MaxInt))
		} else {
			reader.take(size, 0)
		}
	}
	return m
}

type pieceReader struct {
	piece []byte
	rest  [][]byte
}

// fields yields the number and size of each length-delimited field, which the caller must take. It stops at a malformed field.
func (r *pieceReader) fields() iter.Seq2[protowire.Number, uint64] {
	return func(yield func(protowire.Number, uint64) bool) {
		for {
			tag, err := binary.ReadUvarint(r)
			number, kind := protowire.DecodeTag(tag)
			if err != nil || kind != protowire.BytesType && kind != protowire.VarintType {
				return
			}
			size, _ := binary.ReadUvarint(r)
			if kind == protowire.BytesType && !yield(number, size) {
				return
			}
		}
	}
}

func (r *pieceReader) more() bool {
	for len(r.piece) == 0 && len(r.rest) > 0 {
		r.piece, r.rest = r.rest[0], r.rest[1:]
	}
	return len(r.piece) > 0
}

func (r *pieceReader) ReadByte() (byte, error) {
	if !r.more() {
		return 0, io.EOF
	}
	next := r.piece[0]
	r.piece = r.piece[1:]
	return next, nil
}

// take consumes size bytes and returns the first keep of them.
func (r *pieceReader) take(size uint64, keep int) []byte {
	var kept []byte
	for size > 0 && r.more() {
		part := r.piece[:min(size, uint64(len(r.piece)))]
		kept = append(kept, part[:min(len(part), keep-len(kept))]...)
		r.piece, size = r.piece[len(part):], size-uint64(len(part))
	}
	return kept
}

// takeEnvelope consumes size bytes and reports whether they start as an envelope.
func (r *pieceReader) takeEnvelope(size uint64) bool {
	return bytes.Equal(r.take(size, len(envelopeMagic)), []byte(envelopeMagic))
}
