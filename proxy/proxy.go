// Package proxy forwards gRPC calls as bytes. It needs no service definition, so it also carries methods and fields
// that are newer than it is, and streams in either direction.
//
// It departs from a direct connection in one way: a message can hold at most MaxMessageBytes.
package proxy

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
)

// MaxMessageBytes is the limit that Terraform providers have.
const MaxMessageBytes = 256 << 20

// Proxy serves every method that its gRPC server has no service for.
type Proxy struct {
	// Upstream returns the connection to forward to. It is called for each call that needs one.
	Upstream func() (grpc.ClientConnInterface, error)
	// Hook, if not nil, handles each call in place of Call.Forward. Its error is the call's status.
	Hook func(*Call) error
}

// ServerOptions returns the options that put the proxy in a gRPC server. The server's own services work as before.
func (p *Proxy) ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ForceServerCodecV2(codec{}),
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.MaxSendMsgSize(MaxMessageBytes),
		grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
			method, _ := grpc.MethodFromServerStream(stream)
			call := &Call{Method: method, proxy: p, stream: stream}
			if p.Hook == nil {
				return call.Forward()
			}
			return p.Hook(call)
		}),
	}
}

// Invoke makes a unary call to upstream.
func (p *Proxy) Invoke(ctx context.Context, method string, request Message) (Message, error) {
	return p.invoke(ctx, method, request)
}

func (p *Proxy) invoke(ctx context.Context, method string, request Message, options ...grpc.CallOption) (Message, error) {
	upstream, err := p.Upstream()
	if err != nil {
		return nil, err
	}
	var reply Message
	err = upstream.Invoke(withCallersMetadata(ctx), method, &request, &reply, callOptions(options...)...)
	return reply, err
}

func callOptions(more ...grpc.CallOption) []grpc.CallOption {
	return append(more, grpc.ForceCodecV2(codec{}), grpc.MaxCallRecvMsgSize(MaxMessageBytes), grpc.MaxCallSendMsgSize(MaxMessageBytes))
}

func withCallersMetadata(ctx context.Context) context.Context {
	incoming, _ := metadata.FromIncomingContext(ctx)
	dropOwnedByHop(incoming)
	if len(incoming) == 0 {
		return ctx
	}
	return metadata.NewOutgoingContext(ctx, incoming)
}

// dropOwnedByHop leaves out what gRPC sets anew for each hop. Most calls then have no metadata, and gRPC checks and copies none.
func dropOwnedByHop(md metadata.MD) {
	for _, name := range []string{":authority", "content-type", "user-agent", "grpc-accept-encoding"} {
		delete(md, name)
	}
}

// Call is one call from the client. A hook either forwards it, or treats it as unary with Receive and Reply.
type Call struct {
	// Method has the form /package.Service/Method.
	Method string

	proxy  *Proxy
	stream grpc.ServerStream
}

// Context ends when the client gives up.
func (c *Call) Context() context.Context { return c.stream.Context() }

// Via returns the same call, with another proxy's upstream for Ask and Forward.
func (c *Call) Via(other *Proxy) *Call {
	return &Call{Method: c.Method, proxy: other, stream: c.stream}
}

// Receive returns the client's request.
func (c *Call) Receive() (Message, error) {
	var request Message
	err := c.stream.RecvMsg(&request)
	return request, err
}

// Ask sends request to upstream under the call's own method. Upstream's metadata goes on to the client.
func (c *Call) Ask(request Message) (Message, error) {
	var header, trailer metadata.MD
	reply, err := c.proxy.invoke(c.Context(), c.Method, request, grpc.Header(&header), grpc.Trailer(&trailer))
	c.stream.SetTrailer(trailer)
	dropOwnedByHop(header)
	// It fails only when the client has gone, which Reply reports.
	_ = c.stream.SetHeader(header)
	return reply, err
}

// Reply sends the client its reply.
func (c *Call) Reply(reply Message) error { return c.stream.SendMsg(&reply) }

// Forward carries the whole call to upstream and back, whichever way it streams, and returns upstream's status.
func (c *Call) Forward() error {
	connection, err := c.proxy.Upstream()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(withCallersMetadata(c.Context()))
	defer cancel()
	upstream, err := connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, c.Method, callOptions()...)
	if err != nil {
		return err
	}
	go c.forwardRequests(upstream, cancel)

	if header, err := upstream.Header(); err == nil && header != nil {
		if err := c.stream.SendHeader(header); err != nil {
			return err
		}
	}
	for {
		var reply Message
		if err := upstream.RecvMsg(&reply); err != nil {
			c.stream.SetTrailer(upstream.Trailer())
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
		if err := c.Reply(reply); err != nil {
			return err
		}
	}
}

func (c *Call) forwardRequests(upstream grpc.ClientStream, cancel func()) {
	for {
		request, err := c.Receive()
		switch {
		case errors.Is(err, io.EOF):
			_ = upstream.CloseSend()
			return
		case err != nil:
			// A stream that broke must not look to upstream like one that is complete.
			cancel()
			return
		case upstream.SendMsg(&request) != nil:
			// Upstream has ended the call, and its status comes with the replies.
			return
		}
	}
}
