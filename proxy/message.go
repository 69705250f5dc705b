package proxy

import (
	"bytes"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
)

// Message is an encoded message, in the pieces that it arrived in, so that forwarding it copies nothing.
// The pieces must not be changed.
type Message [][]byte

// Len returns the size in bytes.
func (m Message) Len() int {
	size := 0
	for _, piece := range m {
		size += len(piece)
	}
	return size
}

// Bytes returns the message in one piece, which is a copy only if there are several.
func (m Message) Bytes() []byte {
	if len(m) == 1 {
		return m[0]
	}
	return bytes.Join(m, nil)
}

// Equal reports whether two messages have the same bytes, however they are cut into pieces. It copies nothing.
func (m Message) Equal(other Message) bool {
	if m.Len() != other.Len() {
		return false
	}
	var theirs []byte
	for _, ours := range m {
		for len(ours) > 0 {
			for len(theirs) == 0 {
				theirs, other = other[0], other[1:]
			}
			size := min(len(ours), len(theirs))
			if !bytes.Equal(ours[:size], theirs[:size]) {
				return false
			}
			ours, theirs = ours[size:], theirs[size:]
		}
	}
	return true
}

// codec passes a Message through, and leaves other types to the usual codec for the server's own services.
type codec struct{}

func (codec) Name() string { return proto.Name }

func (codec) Marshal(v any) (mem.BufferSlice, error) {
	message, ok := v.(*Message)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Marshal(v)
	}
	buffers := make(mem.BufferSlice, len(*message))
	for i, piece := range *message {
		buffers[i] = mem.SliceBuffer(piece)
	}
	return buffers, nil
}

func (codec) Unmarshal(data mem.BufferSlice, v any) error {
	message, ok := v.(*Message)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Unmarshal(data, v)
	}
	// The reference is never released, which takes the buffers out of gRPC's pool and leaves them to the collector.
	data.Ref()
	*message = make(Message, len(data))
	for i, buffer := range data {
		(*message)[i] = buffer.ReadOnlyData()
	}
	return nil
}
