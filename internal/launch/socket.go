package launch

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync/atomic"
)

// socket is where upstream listens. It can be dialed for as long as upstream runs, since a server may close a connection that is idle or old.
type socket struct {
	address net.Addr
	// held leads to a socket that has lost its name.
	held atomic.Pointer[os.File]
}

func (s *socket) dial(ctx context.Context) (net.Conn, error) {
	path := s.address.String()
	if held := s.held.Load(); held != nil {
		path = pathThrough(held)
	}
	return new(net.Dialer).DialContext(ctx, s.address.Network(), path)
}

func pathThrough(held *os.File) string { return fmt.Sprintf("/proc/self/fd/%d", held.Fd()) }

// hide unlinks the socket if the system can still dial it then, so that a killed process leaves no socket behind.
func (s *socket) hide() {
	if held := holdPath(s.address); held != nil {
		s.held.Store(held)
		removeSocket(s.address)
	}
}

// release comes once upstream has ended.
func (s *socket) release() {
	if held := s.held.Swap(nil); held != nil {
		_ = held.Close()
	} else {
		removeSocket(s.address)
	}
}

func removeSocket(address net.Addr) {
	if address != nil && address.Network() == "unix" {
		_ = os.Remove(address.String())
	}
}
