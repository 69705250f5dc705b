package launch

import (
	"bytes"
	"errors"
	"net"
	"slices"
	"testing"
	"time"

	"golang.org/x/net/http2"
)

// farEnd takes each write whole, or fails it after room bytes.
type farEnd struct {
	net.Conn
	writes chan string
	room   int
}

func newFarEnd() *farEnd { return &farEnd{writes: make(chan string, 10), room: 1 << 20} }

func (p *farEnd) Write(data []byte) (int, error) {
	if len(data) > p.room {
		return p.room, net.ErrClosed
	}
	p.writes <- string(data)
	return len(data), nil
}

func pingFrame(t *testing.T, isAnswer bool) string {
	var frame bytes.Buffer
	if err := http2.NewFramer(&frame, nil).WritePing(isAnswer, [8]byte{1, 2, 3}); err != nil {
		t.Fatal(err)
	}
	return frame.String()
}

func TestOnlyALoneAnswerToAPingWaitsForTheNextWrite(t *testing.T) {
	answer, question := pingFrame(t, true), pingFrame(t, false)
	for name, test := range map[string]struct{ written, want []string }{
		"an answer waits":                {[]string{"before", answer}, []string{"before"}},
		"and goes first, once":           {[]string{answer, "reply", "next"}, []string{answer + "reply", "next"}},
		"a second answer takes it":       {[]string{answer, answer}, []string{answer + answer}},
		"each answer has its own turn":   {[]string{answer, "one", answer, "two"}, []string{answer + "one", answer + "two"}},
		"a ping does not wait":           {[]string{question}, []string{question}},
		"nor does an answer with a call": {[]string{answer + "call"}, []string{answer + "call"}},
	} {
		other := newFarEnd()
		connection := newUnhurried(other, time.Hour)
		for _, text := range test.written {
			// gRPC uses its buffer again after each write.
			buffer := []byte(text)
			if size, err := connection.Write(buffer); size != len(text) || err != nil {
				t.Errorf("%s: wrote %d of %d bytes: %v", name, size, len(text), err)
			}
			clear(buffer)
		}
		close(other.writes)
		var got []string
		for text := range other.writes {
			got = append(got, text)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: the peer got %q, want %q", name, got, test.want)
		}
	}
}

func TestAnAnswerGoesAloneOnAQuietConnection(t *testing.T) {
	answer, other := pingFrame(t, true), newFarEnd()
	connection := newUnhurried(other, time.Millisecond)
	for range 3 {
		if _, err := connection.Write([]byte(answer)); err != nil {
			t.Fatal(err)
		}
		select {
		case got := <-other.writes:
			if got != answer {
				t.Fatalf("the peer got %q", got)
			}
		case <-time.After(time.Minute):
			t.Fatal("the answer never came")
		}
	}
}

func TestAFailedWriteCountsOnlyItsOwnBytes(t *testing.T) {
	for room, want := range map[int]int{5: 0, pingAnswerSize + 2: 2} {
		other := newFarEnd()
		other.room = room
		connection := newUnhurried(other, time.Hour)
		_, _ = connection.Write([]byte(pingFrame(t, true)))
		if size, err := connection.Write([]byte("reply")); size != want || !errors.Is(err, net.ErrClosed) {
			t.Errorf("with room for %d bytes: %d, %v", room, size, err)
		}
	}
}
