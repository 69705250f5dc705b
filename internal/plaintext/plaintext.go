// Package plaintext decodes a file that tfshim only reads, such as a log, a trace or a report, however it was saved.
// A text that is written back, such as a document or a rules file, must keep its bytes and does not come through here.
package plaintext

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns the text as UTF-8 with no byte-order mark. It takes UTF-8, or UTF-16 with a mark as PowerShell writes it.
// A mark at the start of a later line is dropped too, since joining files leaves one there. Invalid UTF-8 passes unchanged.
func NewReader(from io.Reader) io.Reader {
	return &reader{lines: bufio.NewReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)))}
}

type reader struct {
	lines *bufio.Reader
	// pending is the part of a line that has been read and not yet returned.
	pending []byte
	// inLongLine says that the next piece continues a line which did not fit the buffer.
	inLongLine bool
	err        error
}

// Read fills all of into where it can, because a bufio.Scanner searches a long line anew after each Read.
func (r *reader) Read(into []byte) (int, error) {
	filled := 0
	for filled < len(into) {
		if len(r.pending) == 0 && r.err != nil {
			return filled, r.err
		}
		if len(r.pending) == 0 {
			r.readPiece()
		}
		copied := copy(into[filled:], r.pending)
		filled, r.pending = filled+copied, r.pending[copied:]
	}
	return filled, nil
}

func (r *reader) readPiece() {
	piece, err := r.lines.ReadSlice('\n')
	if !r.inLongLine {
		piece = bytes.TrimPrefix(piece, []byte("\ufeff"))
	}
	r.pending, r.inLongLine = piece, errors.Is(err, bufio.ErrBufferFull)
	if !r.inLongLine {
		r.err = err
	}
}
