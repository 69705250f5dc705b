package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// MaxDepth bounds the nesting of a value that a rule works on. Values of other types are not looked at.
const MaxDepth = 200

// usualAttributes is the most room that is made on the word of an object's header.
const usualAttributes = 256

var (
	errTooDeep   = fmt.Errorf("a value is nested more than %d levels deep", MaxDepth)
	errNotObject = errors.New("a value is not a well-formed msgpack object")
)

// splitter walks msgpack without building values. It also checks the depth and every
// length in the data, before go-cty allocates memory by those lengths.
type splitter struct {
	data    []byte
	reader  *bytes.Reader
	decoder *msgpack.Decoder
}

func newSplitter(data []byte) splitter {
	reader := bytes.NewReader(data)
	return splitter{data, reader, msgpack.NewDecoder(reader)}
}

// split returns an object's attributes, still encoded.
func split(data []byte) (attributes, error) {
	s := newSplitter(data)
	count, err := s.decoder.DecodeMapLen()
	if err != nil || count < 0 || count > s.reader.Len() {
		return nil, errNotObject
	}
	all := make([]attribute, 0, min(count, usualAttributes))
	for range count {
		size, err := s.decoder.DecodeBytesLen()
		start := s.offset()
		if err != nil || s.skipBytes(size) != nil {
			return nil, errNotObject
		}
		a, err := s.attribute(data[start:s.offset()])
		if err != nil {
			return nil, err
		}
		all = append(all, a)
	}
	if s.reader.Len() > 0 {
		return nil, errNotObject
	}
	return attributesOf(all), nil
}

func (s splitter) offset() int { return len(s.data) - s.reader.Len() }

func (s splitter) attribute(name []byte) (attribute, error) {
	start := s.offset()
	unknown, err := s.skip(1)
	switch {
	case errors.Is(err, errTooDeep):
		return attribute{}, err
	case err != nil:
		return attribute{}, errNotObject
	default:
		return attribute{name: name, data: s.data[start:s.offset()], unknown: unknown}, nil
	}
}

// skip passes one value and reports whether it holds an unknown, which is what every extension means here.
func (s splitter) skip(depth int) (unknown bool, err error) {
	code, err := s.decoder.PeekCode()
	var size int
	switch {
	case err != nil:
		return false, err
	case depth > MaxDepth:
		return false, errTooDeep
	case msgpcode.IsString(code) || msgpcode.IsBin(code):
		size, err = s.decoder.DecodeBytesLen()
		return false, errors.Join(err, s.skipBytes(size))
	case msgpcode.IsExt(code):
		_, size, err = s.decoder.DecodeExtHeader()
		return true, errors.Join(err, s.skipBytes(size))
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		size, err = s.decoder.DecodeArrayLen()
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		size, err = s.decoder.DecodeMapLen()
		size *= 2
	default:
		return false, s.decoder.Skip()
	}
	for ; size > 0 && err == nil; size-- {
		var inner bool
		inner, err = s.skip(depth + 1)
		unknown = unknown || inner
	}
	return unknown, err
}

func (s splitter) skipBytes(size int) error {
	if size < 0 || size > s.reader.Len() {
		return io.ErrUnexpectedEOF
	}
	_, err := s.reader.Seek(int64(size), io.SeekCurrent)
	return err
}
