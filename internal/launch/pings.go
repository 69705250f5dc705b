package launch

import (
	"bytes"
	"net"
	"sync"
	"time"
)

const (
	// pingAnswerHeader starts the HTTP/2 frame that answers a ping: 8 bytes long, of the type PING, with the flag ACK, on no stream.
	pingAnswerHeader = "\x00\x00\x08\x06\x01\x00\x00\x00\x00"
	pingAnswerSize   = len(pingAnswerHeader) + 8
	// pingPatience is far below the seconds for which gRPC waits for any answer to a ping.
	pingPatience = 20 * time.Millisecond
)

// unhurried sends the answer to a ping along with the next write. Core and upstream both measure the link with a ping after each
// burst of data, and an answer on its own would wake them for nothing. No byte changes, and none changes its place.
type unhurried struct {
	net.Conn
	patience time.Duration

	mu      sync.Mutex
	held    []byte
	overdue *time.Timer
}

func newUnhurried(connection net.Conn, patience time.Duration) *unhurried {
	u := &unhurried{Conn: connection, patience: patience}
	// The error can be dropped, since a connection that has failed fails the next read and the next write too.
	u.overdue = time.AfterFunc(patience, func() { _, _ = u.Write(nil) })
	return u
}

func (u *unhurried) Write(data []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	held := len(u.held)
	switch {
	case held > 0:
		u.overdue.Stop()
		both := append(u.held, data...)
		u.held = both[:0]
		written, err := u.Conn.Write(both)
		return max(0, written-held), err
	case len(data) == pingAnswerSize && bytes.HasPrefix(data, []byte(pingAnswerHeader)):
		u.held = append(u.held, data...)
		u.overdue.Reset(u.patience)
		return len(data), nil
	case len(data) == 0:
		return 0, nil
	default:
		return u.Conn.Write(data)
	}
}
