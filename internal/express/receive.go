package express

import (
	"bufio"
	"errors"
	"time"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// pingPatience is far below the seconds for which gRPC waits for an answer. A server that measures the link pings after each burst
// of data, unless its last ping is unanswered, so a late answer spares it most of its pings.
const pingPatience = 20 * time.Millisecond

// returnEvery is how many bytes of replies it takes before the server gets their part of its window back.
const returnEvery = 1 << 20

// receive reads frames until the socket fails, and then ends every call.
func (c *connection) receive() {
	frames := http2.NewFramer(nil, bufio.NewReaderSize(c.socket, 2*maxFrame))
	frames.ReadMetaHeaders = hpack.NewDecoder(headerMemory, nil)
	frames.SetMaxReadFrameSize(maxFrame)
	frames.SetReuseFrames()
	for isOpen := true; isOpen; {
		frame, err := frames.ReadFrame()
		c.mu.Lock()
		if err == nil {
			c.take(frame)
		} else if bad, ok := errors.AsType[http2.StreamError](err); ok {
			c.reset(bad.StreamID, malformed("it breaks the rules of HTTP/2"))
		} else {
			c.drain(0, status.Errorf(codes.Unavailable, "error reading from server: %v", err))
			isOpen = false
		}
		c.mu.Unlock()
	}
	close(c.ended)
	_ = c.socket.Close()
}

// drain takes no more calls, and ends those after the stream last.
func (c *connection) drain(last uint32, err error) {
	c.next = maxStream + 1
	for stream := range c.calls {
		if stream > last {
			c.end(stream, err)
		}
	}
}

func (c *connection) take(frame http2.Frame) {
	stream := frame.Header().StreamID
	// There is no call for what the server sent before it learned that a call was given up.
	made := c.calls[stream]
	switch frame := frame.(type) {
	case *http2.MetaHeadersFrame:
		if made == nil {
			return
		}
		if err := made.takeHeaders(frame); frame.StreamEnded() {
			c.end(stream, err)
		} else if err != nil {
			c.reset(stream, err)
		}
	case *http2.DataFrame:
		c.returnWindow(frame.Length)
		if made == nil {
			return
		}
		if err := made.takeData(frame); err != nil {
			c.reset(stream, err)
		}
	case *http2.RSTStreamFrame:
		c.end(stream, resetBy(frame.ErrCode))
	case *http2.GoAwayFrame:
		c.drain(frame.LastStreamID, errNotTaken)
	case *http2.WindowUpdateFrame:
		if stream == 0 {
			c.window += int64(frame.Increment)
		}
	case *http2.SettingsFrame:
		if !frame.IsAck() {
			c.obey(frame)
		}
	case *http2.PingFrame:
		if !frame.IsAck() {
			c.answerLater(frame.Data)
		}
	}
}

func (c *connection) returnWindow(size uint32) {
	if c.unreturned += size; c.unreturned > returnEvery {
		_ = c.frames.WriteWindowUpdate(0, c.unreturned)
		c.unreturned = 0
		c.flush()
	}
}

func (c *connection) obey(settings *http2.SettingsFrame) {
	c.hasSettings = true
	for i := range settings.NumSettings() {
		switch setting := settings.Setting(i); setting.ID {
		case http2.SettingMaxConcurrentStreams:
			// The limit is for each connection, so a second one would double it.
			if setting.Val < maxStream {
				c.next = maxStream + 1
			}
		case http2.SettingInitialWindowSize:
			c.streamWindow = int64(setting.Val)
		case http2.SettingHeaderTableSize:
			c.fields.SetMaxDynamicTableSizeLimit(setting.Val)
		}
	}
	_ = c.frames.WriteSettingsAck()
	c.flush()
}

func (c *connection) answerLater(ping [8]byte) {
	time.AfterFunc(pingPatience, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		_ = c.frames.WritePing(true, ping)
		c.flush()
	})
}
