package wire

// Messages are a request and its outcome: a reply, or the gRPC status in its place.
type Messages struct {
	Request Request
	Reply   Reply
	Err     error
}

// Accepted reports whether core goes on to check the reply.
func (m Messages) Accepted() bool { return m.Err == nil && !m.Reply.Failed() && !m.Reply.Deferred }

// Objects returns the prior state, the configuration, the planned state and the reply's state.
func (m Messages) Objects() []Object {
	return []Object{m.Request.Prior, m.Request.Config, m.Request.Planned, m.Reply.State}
}
