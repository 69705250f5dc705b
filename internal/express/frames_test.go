package express

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/proxy"
)

// puppet is a server on the second connection that sends only the frames that a test names, as grpc-go never would.
// The first connection answers every call with "first".
type puppet struct {
	*http2.Framer
	*road
	t    *testing.T
	peer net.Conn
}

func newPuppet(t *testing.T, settings ...http2.Setting) *puppet {
	t.Helper()
	r, _ := newRoad(t, func(context.Context, []byte) ([]byte, error) { return []byte("first"), nil })
	listener := listen(t)
	r.open(t, listener.Addr())
	peer, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = peer.Close() })
	p := &puppet{http2.NewFramer(peer, peer), r, t, peer}
	_, err = io.CopyN(io.Discard, peer, int64(len(http2.ClientPreface)))
	p.must(err)
	p.must(p.WriteSettings(settings...))
	p.await(func(frame http2.FrameHeader) bool {
		return frame.Type == http2.FrameSettings && frame.Flags.Has(http2.FlagSettingsAck)
	})
	return p
}

func (p *puppet) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *puppet) await(wanted func(http2.FrameHeader) bool) http2.Frame {
	p.t.Helper()
	for {
		frame, err := p.ReadFrame()
		p.must(err)
		if wanted(frame.Header()) {
			return frame
		}
	}
}

func ofType(kind http2.FrameType) func(http2.FrameHeader) bool {
	return func(frame http2.FrameHeader) bool { return frame.Type == kind }
}

// sync returns once the client has read all that was sent.
func (p *puppet) sync() {
	p.t.Helper()
	ping := [8]byte{1, 2, 3}
	p.must(p.WritePing(false, ping))
	if answer, ok := p.await(ofType(http2.FramePing)).(*http2.PingFrame); !ok || !answer.IsAck() || answer.Data != ping {
		p.t.Fatalf("the answer to a ping is %v", answer)
	}
}

type answer struct {
	reply string
	code  codes.Code
}

// start makes a call, and returns once its request has arrived.
func (p *puppet) start(size int) <-chan answer {
	answered := make(chan answer, 1)
	go func() {
		reply, err := ask(p.t.Context(), p.lane, admitted, make([]byte, size))
		answered <- answer{string(reply), status.Code(err)}
	}()
	p.await(ofType(http2.FrameData))
	return answered
}

func (p *puppet) takesFirst(size int) bool {
	reply, _ := ask(p.t.Context(), p.lane, admitted, make([]byte, size))
	return string(reply) == "first"
}

func (p *puppet) headers(stream uint32, ends bool, pairs ...string) {
	var block bytes.Buffer
	encoder := hpack.NewEncoder(&block)
	for i := 0; i < len(pairs); i += 2 {
		p.must(encoder.WriteField(hpack.HeaderField{Name: pairs[i], Value: pairs[i+1], Sensitive: true}))
	}
	p.must(p.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: block.Bytes(), EndHeaders: true, EndStream: ends}))
}

// reply sends headers, a DATA frame for each piece and the status OK.
func (p *puppet) reply(stream uint32, pieces ...string) {
	p.headers(stream, false, ":status", "200", "content-type", "application/grpc")
	for _, piece := range pieces {
		p.must(p.WriteData(stream, false, []byte(piece)))
	}
	p.headers(stream, true, "grpc-status", "0")
}

const sound = "\x00\x00\x00\x00\x06second"

func TestOnlyAWholeReplyWithAGoodStatusCounts(t *testing.T) {
	internal, second := answer{code: codes.Internal}, answer{reply: "second"}
	for _, test := range []struct {
		name   string
		server func(*puppet)
		want   answer
	}{
		{"a prefix in pieces", func(p *puppet) { p.reply(1, sound[:2], "", sound[2:4], sound[4:7], sound[7:]) }, second},
		{"padding and a frame of an unknown type", func(p *puppet) {
			p.headers(1, false, ":status", "200")
			p.must(p.WriteRawFrame(0xee, 0, 1, []byte("new")))
			p.must(p.WriteDataPadded(1, false, []byte(sound), make([]byte, 9)))
			p.headers(1, true, "grpc-status", "0", "padded-bin", "AQ==")
		}, second},
		{"a reset after the end", func(p *puppet) { p.reply(1, sound); p.must(p.WriteRSTStream(1, http2.ErrCodeNo)) }, second},
		{"no message", func(p *puppet) { p.reply(1) }, internal},
		{"half a prefix", func(p *puppet) { p.reply(1, sound[:3]) }, internal},
		{"half a message", func(p *puppet) { p.reply(1, sound[:8]) }, internal},
		{"two messages", func(p *puppet) { p.reply(1, sound, sound) }, internal},
		{"a compressed message", func(p *puppet) { p.reply(1, "\x01"+sound[1:]) }, internal},
		{"a message past the limit", func(p *puppet) { p.reply(1, "\x00\x10\x00\x00\x01") }, answer{code: codes.ResourceExhausted}},
		{"no trailer", func(p *puppet) { p.must(p.WriteData(1, true, []byte(sound))) }, internal},
		{"no status", func(p *puppet) { p.must(p.WriteData(1, false, []byte(sound))); p.headers(1, true, "a", "1") }, internal},
		{"a message and a bad status", func(p *puppet) {
			p.must(p.WriteData(1, false, []byte(sound)))
			p.headers(1, true, "grpc-status", "5", "grpc-message", "%zz", "grpc-status-details-bin", "CAA")
		}, answer{code: codes.NotFound}},
		{"a header that is not base64", func(p *puppet) { p.headers(1, false, "a-bin", "!"); p.reply(1, sound) }, internal},
		{"a header that HTTP/2 forbids", func(p *puppet) { p.headers(1, false, "Capital", "1"); p.reply(1, sound) }, internal},
		{"a reset", func(p *puppet) { p.must(p.WriteRSTStream(1, http2.ErrCodeInternal)) }, internal},
		{"a cancellation", func(p *puppet) { p.must(p.WriteRSTStream(1, http2.ErrCodeCancel)) }, answer{code: codes.Canceled}},
		{"a refusal to begin", func(p *puppet) { p.must(p.WriteRSTStream(1, http2.ErrCodeRefusedStream)) }, answer{reply: "first"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newPuppet(t)
			answered := p.start(1)
			test.server(p)
			if got := <-answered; got != test.want {
				t.Errorf("got %+v", got)
			}
			answered = p.start(1)
			p.reply(3, sound)
			if got := <-answered; got != second {
				t.Errorf("the next call got %+v", got)
			}
		})
	}
}

func TestRepliesBeforeTheServersEndStillArrive(t *testing.T) {
	p := newPuppet(t)
	whole, half := p.start(1), p.start(1)
	p.must(p.WriteData(3, false, []byte(sound)))
	p.reply(1, sound)
	p.must(p.peer.Close())
	if whole, half := <-whole, <-half; whole != (answer{reply: "second"}) || half != (answer{code: codes.Unavailable}) {
		t.Errorf("got %+v and %+v", whole, half)
	}
}

func TestAServerThatGoesAwayHandsBackWhatItHasNotBegun(t *testing.T) {
	p := newPuppet(t)
	begun, notBegun := p.start(1), p.start(1)
	p.must(p.WriteGoAway(1, http2.ErrCodeNo, nil))
	p.reply(1, sound)
	if begun, notBegun := <-begun, <-notBegun; begun.reply != "second" || notBegun.reply != "first" || !p.takesFirst(1) {
		t.Errorf("got %+v and %+v, or a later call took the second connection", begun, notBegun)
	}
}

// Each start shows that a call took the second connection, since it waits for the request.
func TestTheServersLimitsAreKept(t *testing.T) {
	t.Run("a stream's window", func(t *testing.T) {
		p := newPuppet(t, http2.Setting{ID: http2.SettingInitialWindowSize, Val: 100})
		p.start(100 - prefixSize)
		if !p.takesFirst(101 - prefixSize) {
			t.Error("the window was overrun")
		}
	})
	t.Run("the connection's window", func(t *testing.T) {
		p := newPuppet(t)
		for range firstWindow / maxFrame {
			p.start(maxFrame - prefixSize)
		}
		p.must(p.WriteWindowUpdate(1, 1))
		p.sync()
		if !p.takesFirst(maxFrame - prefixSize) {
			t.Error("the window was overrun")
		}
		p.must(p.WriteWindowUpdate(0, 1))
		p.sync()
		p.start(maxFrame - prefixSize)
	})
	t.Run("calls at once", func(t *testing.T) {
		p := newPuppet(t, http2.Setting{ID: http2.SettingMaxConcurrentStreams, Val: maxStream})
		answered := p.start(1)
		p.must(p.WriteSettings(http2.Setting{ID: http2.SettingMaxConcurrentStreams, Val: 100}))
		p.reply(1, sound)
		if got := <-answered; got.reply != "second" || !p.takesFirst(1) {
			t.Errorf("got %+v, or a later call took the second connection", got)
		}
	})
	t.Run("the last stream", func(t *testing.T) {
		p := newPuppet(t)
		second := p.lane.second.Load()
		second.mu.Lock()
		second.next = maxStream
		second.mu.Unlock()
		p.start(1)
		if !p.takesFirst(1) {
			t.Error("a stream past the last was opened")
		}
	})
}

func TestTheServerGetsItsWindowBackEvenForACallThatHasEnded(t *testing.T) {
	p := newPuppet(t)
	answered := p.start(1)
	p.must(p.WriteData(1, false, []byte("\x01garbage")))
	<-answered
	sent := len("\x01garbage")
	for ; sent <= returnEvery; sent += maxFrame {
		p.must(p.WriteDataPadded(1, false, make([]byte, maxFrame-10), make([]byte, 9)))
	}
	update, ok := p.await(ofType(http2.FrameWindowUpdate)).(*http2.WindowUpdateFrame)
	if !ok || update.StreamID != 0 || int(update.Increment) != sent {
		t.Errorf("after %d bytes came %v", sent, update)
	}
}

func TestTheServerNeverWaitsForAWindow(t *testing.T) {
	opening := newConnection(nil).queue.Bytes()
	frames := http2.NewFramer(nil, bytes.NewReader(opening[len(http2.ClientPreface):]))
	var stream, whole uint32
	for frame, err := frames.ReadFrame(); err == nil; frame, err = frames.ReadFrame() {
		switch frame := frame.(type) {
		case *http2.SettingsFrame:
			stream, _ = frame.Value(http2.SettingInitialWindowSize)
		case *http2.WindowUpdateFrame:
			whole = firstWindow + frame.Increment
		}
	}
	if min(stream, whole) < prefixSize+proxy.MaxMessageBytes+returnEvery {
		t.Errorf("a stream's window is %d, and the connection's %d", stream, whole)
	}
}
