package shim

import (
	"context"
	"time"

	"github.com/tfshim/tfshim/proxy"
)

// stop reaches every process that may have a call in flight, and starts none.
func (x *exchange) stop(request proxy.Message) (proxy.Message, error) {
	x.Restarts.finally(func(s *successor) {
		// Core has room for one answer, and gets the first process's.
		_, _ = s.Invoke(x.call.Context(), x.protocol.Method(x.rpc), request)
	})
	if !x.Upstream.started.Load() {
		return nil, nil
	}
	return x.ask(x.rpc, request)
}

// pause waits, unless the run is being stopped.
func (x *exchange) pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-x.Restarts.stopping():
	case <-ctx.Done():
	}
	return errStopped
}
