package model

import (
	"context"
	"math"
	"time"
)

// lag is what the first reads after a write see. The provider's own read is the first of them.
type lag string

const (
	findsNothing lag = "a read soon after a write finds nothing"
	findsEarlier lag = "a read soon after a write finds what was there before"
)

// chooseLag gives an earlier object only to a provider whose Read does not go by the keys in state. read_again starts
// such a Read from the result, in which a new key is missing and a removed key is not.
func (s *setting) chooseLag(d *dice) {
	switch {
	case !d.may("lag", 20):
	case s.hidesInternal || s.echoes:
		s.lag = findsNothing
	default:
		s.lag = pick(d, "kind of lag", findsNothing, findsEarlier, findsEarlier)
	}
}

// replica is what a server that lags reads from.
type replica struct {
	// delay is how many reads the next write will be hidden from, and behind how many the last write still is.
	delay, behind int
	earlier       *node
}

// fallBehind follows a write that the server has acknowledged.
func (s *server) fallBehind(earlier *node) {
	s.behind, s.earlier = s.delay, nil
	if s.lag == findsEarlier {
		s.earlier = earlier
	}
	switch s.fault {
	case loss:
		s.record = newRecord()
	case overdue:
		s.behind = math.MaxInt
	}
}

// seen returns the object as the next read finds it.
func (s *server) seen() *node {
	if s.behind == 0 {
		return s.object
	}
	s.behind--
	return s.earlier
}

func (r *replica) catchUp() { r.behind = 0 }

// noPause lets the replica count reads, and not time.
func noPause(context.Context, time.Duration) error { return nil }

// create is the first apply. On a server that lags, no Read may ever find its object.
func (h *history) create() {
	if h.lag != "" && h.dice.may("never found", 12) {
		h.server.fault = pick(h.dice, "why never found", loss, overdue)
	}
	h.apply("create")
	h.server.fault = ""
}

// checkNeverFound requires that a create which no Read bears out fails, and leaves nothing in state.
func (h *history) checkNeverFound(failure *failure) *violation {
	if failure == nil || !h.core.state.IsNull() {
		return violated(errorHidden, "no Read found the object")
	}
	return nil
}
