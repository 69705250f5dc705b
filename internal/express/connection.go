package express

import (
	"bytes"
	"math"
	"net"
	"runtime"
	"sync"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"

	"github.com/tfshim/tfshim/proxy"
)

// These are HTTP/2's own numbers.
const (
	firstWindow  = 65535
	maxWindow    = math.MaxInt32
	maxStream    = math.MaxInt32
	maxFrame     = 16 << 10
	headerMemory = 4 << 10
)

// connection is the client's side of HTTP/2. Frames are queued in memory, so nothing waits for the socket but send and receive.
type connection struct {
	socket net.Conn
	// queued tells send that there are frames to write, and ended that there will be no more.
	queued, ended chan struct{}

	mu    sync.Mutex
	queue bytes.Buffer
	// frames writes to queue. It fails only on arguments that are not HTTP/2, so its errors are dropped.
	frames *http2.Framer
	fields *hpack.Encoder
	block  bytes.Buffer
	calls  map[uint32]*call
	// next is the next call's stream. It is past maxStream once the connection takes no more calls.
	next uint32
	// No call begins before the server's first settings, which may narrow these windows for requests.
	hasSettings          bool
	window, streamWindow int64
	// unreturned counts the bytes received since the server's window was last made whole.
	unreturned uint32
}

func newConnection(socket net.Conn) *connection {
	c := &connection{
		socket: socket, queued: make(chan struct{}, 1), ended: make(chan struct{}),
		calls: map[uint32]*call{}, next: 1, window: firstWindow, streamWindow: firstWindow,
	}
	c.frames, c.fields = http2.NewFramer(&c.queue, nil), hpack.NewEncoder(&c.block)
	c.queue.WriteString(http2.ClientPreface)
	// A stream's window is larger than any reply, so it never needs an update.
	_ = c.frames.WriteSettings(http2.Setting{ID: http2.SettingEnablePush}, http2.Setting{ID: http2.SettingInitialWindowSize, Val: maxWindow})
	_ = c.frames.WriteWindowUpdate(0, maxWindow-firstWindow)
	c.flush()
	return c
}

// begin queues a request, and returns no call if the request does not fit one frame and the server's windows.
func (c *connection) begin(method string, request proxy.Message) (uint32, *call) {
	size := int64(prefixSize + request.Len())
	c.mu.Lock()
	defer c.mu.Unlock()
	if size > min(maxFrame, c.window, c.streamWindow) || !c.hasSettings || c.next > maxStream {
		return 0, nil
	}
	stream, made := c.next, &call{done: make(chan struct{})}
	c.calls[stream], c.next, c.window = made, stream+2, c.window-size

	c.block.Reset()
	for _, field := range [...][2]string{
		{":method", "POST"}, {":scheme", "https"}, {":path", method}, {":authority", "localhost"}, {"content-type", "application/grpc"}, {"te", "trailers"},
	} {
		_ = c.fields.WriteField(hpack.HeaderField{Name: field[0], Value: field[1]}) // It writes to memory.
	}
	_ = c.frames.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: c.block.Bytes(), EndHeaders: true})
	c.block.Reset()
	c.block.Grow(int(size))
	_ = c.frames.WriteData(stream, true, appendPrefixed(c.block.AvailableBuffer(), request))
	c.flush()
	return stream, made
}

// abandon ends a call that the client has given up, unless the call has ended.
func (c *connection) abandon(stream uint32, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reset(stream, err)
}

// reset ends a call that the server has not ended, and tells the server. The caller holds mu.
func (c *connection) reset(stream uint32, err error) {
	if c.calls[stream] != nil {
		_ = c.frames.WriteRSTStream(stream, http2.ErrCodeCancel)
		c.flush()
		c.end(stream, err)
	}
}

// end hands a call back to its caller. The caller holds mu.
func (c *connection) end(stream uint32, err error) {
	if made := c.calls[stream]; made != nil {
		delete(c.calls, stream)
		made.err = err
		close(made.done)
	}
}

func (c *connection) flush() {
	select {
	case c.queued <- struct{}{}:
	default:
	}
}

// send writes the queue to the socket until the connection ends.
func (c *connection) send() {
	var batch []byte
	for {
		select {
		case <-c.ended:
			return
		case <-c.queued:
		}
		// Other calls that are ready to begin then share this write.
		runtime.Gosched()
		c.mu.Lock()
		batch = append(batch[:0], c.queue.Bytes()...)
		c.queue.Reset()
		c.mu.Unlock()
		if _, err := c.socket.Write(batch); err != nil {
			// The server has gone. receive still reads the replies that it has left, and then ends the other calls.
			return
		}
	}
}
