package trace

import (
	"errors"
	"time"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/normalize"
	"github.com/tfshim/tfshim/proxy"
)

// Record is how one of core's calls ended.
type Record struct {
	// Reply is what core got, and Err the gRPC status in its place.
	Reply proxy.Message
	Err   error
	// Upstream holds the unary calls that were made for it. It is empty when the cache or the shim answered.
	Upstream []RawCall
	Matched  []*rules.Rule
	Repairs  []normalize.Repair
	// Rehearsed are the rehearsed re-plans of a Plan that core would reject. The first is recorded.
	Rehearsed []Rehearsed
}

// size is that of the messages that the record holds.
func (r Record) size() int {
	size := r.Reply.Len()
	for _, call := range r.Upstream {
		size += call.Request.Len() + call.Reply.Len()
	}
	for _, replan := range r.Rehearsed {
		size += replan.Request.Len() + replan.size()
	}
	return size
}

// Rehearsed is a re-plan that the shim made up: the request as core would send it, and how the rules answered it.
type Rehearsed struct {
	Request proxy.Message
	Record
}

// RawCall is one call to upstream. Its messages stay in pieces, so that a call too large to record is never copied.
type RawCall struct {
	RPC            wire.RPC
	Start, End     time.Time
	Request, Reply proxy.Message
	Err            error
}

// repeats reports whether core's call c was only passed on as the call to upstream.
func (c RawCall) repeats(upstream RawCall) bool {
	sameRequest := c.RPC == upstream.RPC && c.Request.Equal(upstream.Request)
	return sameRequest && c.Reply.Equal(upstream.Reply) && errors.Is(c.Err, upstream.Err)
}
