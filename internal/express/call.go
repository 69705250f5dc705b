package express

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/http2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/tfshim/tfshim/proxy"
)

// A message starts with a byte that says whether it is compressed, and four that give its size.
const prefixSize = 5

// call gathers the server's answer to one request, by the rules of gRPC over HTTP/2. It is complete once done is closed.
type call struct {
	done            chan struct{}
	err             error
	header, trailer metadata.MD
	message         proxy.Message

	prefix [prefixSize]byte
	// received counts the bytes of the prefix too.
	received int64
}

func appendPrefixed(body []byte, message proxy.Message) []byte {
	body = binary.BigEndian.AppendUint32(append(body, 0), uint32(message.Len()))
	for _, piece := range message {
		body = append(body, piece...)
	}
	return body
}

func malformed(what string) error {
	return status.Error(codes.Internal, "the provider's reply is not valid gRPC: "+what)
}

func (c *call) announced() int64 { return int64(binary.BigEndian.Uint32(c.prefix[1:])) }

// takeData returns an error that ends the call.
func (c *call) takeData(frame *http2.DataFrame) error {
	data := frame.Data()
	inPrefix := copy(c.prefix[min(c.received, prefixSize):], data)
	c.received += int64(len(data))
	switch {
	case frame.StreamEnded():
		return malformed("it has no status")
	case c.received < prefixSize:
	case c.prefix[0] != 0:
		return malformed("it is compressed, which was not offered")
	case c.announced() > proxy.MaxMessageBytes:
		return status.Errorf(codes.ResourceExhausted, "grpc: received message larger than max (%d vs. %d)", c.announced(), proxy.MaxMessageBytes)
	case c.received > prefixSize+c.announced():
		return malformed("it has more than one message")
	case len(data) > inPrefix:
		c.message = append(c.message, bytes.Clone(data[inPrefix:]))
	}
	return nil
}

// takeHeaders returns an error that ends the call. The frame that ends the stream has the status, and ends the call in any case.
func (c *call) takeHeaders(frame *http2.MetaHeadersFrame) error {
	fields, err := metadataIn(frame)
	switch {
	case err != nil:
		return err
	case !frame.StreamEnded():
		c.header = fields
		return nil
	}
	c.trailer = fields
	if err := statusIn(frame, fields); err != nil {
		return err
	}
	if c.received != prefixSize+c.announced() {
		return malformed("its message is missing or cut short")
	}
	return nil
}

// metadataIn returns the fields that are not gRPC's own, which is nil for nearly every reply.
func metadataIn(frame *http2.MetaHeadersFrame) (metadata.MD, error) {
	if frame.Truncated {
		return nil, malformed("its headers are too large")
	}
	var fields metadata.MD
	for _, field := range frame.RegularFields() {
		switch field.Name {
		case "content-type", "grpc-encoding", "grpc-status", "grpc-message":
			continue
		}
		if strings.HasSuffix(field.Name, "-bin") {
			decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(field.Value, "="))
			if err != nil {
				return nil, malformed("a binary header is not base64")
			}
			field.Value = string(decoded)
		}
		if fields == nil {
			fields = metadata.MD{}
		}
		fields.Append(field.Name, field.Value)
	}
	return fields, nil
}

func statusIn(frame *http2.MetaHeadersFrame, trailer metadata.MD) error {
	var number, text string
	for _, field := range frame.RegularFields() {
		switch field.Name {
		case "grpc-status":
			number = field.Value
		case "grpc-message":
			text = field.Value
		}
	}
	code, err := strconv.ParseUint(number, 10, 31)
	if err != nil {
		return malformed("it has no status")
	}
	if codes.Code(code) == codes.OK {
		return nil
	}
	// A text that is badly escaped is still better than none.
	if unescaped, err := url.PathUnescape(text); err == nil {
		text = unescaped
	}
	plain := status.New(codes.Code(code), text)
	if details := trailer["grpc-status-details-bin"]; len(details) == 1 {
		if full := plain.Proto(); proto.Unmarshal([]byte(details[0]), full) == nil && full.GetCode() == int32(code) {
			return status.ErrorProto(full)
		}
	}
	return plain.Err()
}

// resetBy is the end of a call whose stream the server has reset.
func resetBy(reason http2.ErrCode) error {
	code := codes.Internal
	switch reason {
	case http2.ErrCodeRefusedStream:
		return errNotTaken
	case http2.ErrCodeCancel:
		code = codes.Canceled
	case http2.ErrCodeFlowControl, http2.ErrCodeEnhanceYourCalm:
		code = codes.ResourceExhausted
	}
	return status.Errorf(code, "stream terminated by RST_STREAM with error code: %v", reason)
}
