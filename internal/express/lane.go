// Package express carries small unary gRPC calls over a second connection to a server, with about half of grpc-go's work.
//
// It takes a call only if the whole request can be sent at once, so it needs no streaming and never waits for flow control.
// Every other call goes over grpc-go's connection. No call is made twice, unless the server says that it has not begun the call.
package express

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/proxy"
)

// errNotTaken says that the server has not begun a call, and never will.
var errNotTaken = errors.New("the call must take the other connection")

// Lane is a gRPC connection, plus a second one for the small calls of a proxy.
type Lane struct {
	grpc.ClientConnInterface
	admits func(method string) bool
	second atomic.Pointer[connection]
}

// Beside returns a lane for the methods that admits accepts. Until Open, all calls go over first.
func Beside(first grpc.ClientConnInterface, admits func(method string) bool) *Lane {
	return &Lane{ClientConnInterface: first, admits: admits}
}

// Open speaks HTTP/2 on socket, which leads to the same server as the first connection. It returns once socket has failed or been closed.
func (l *Lane) Open(socket net.Conn) {
	second := newConnection(socket)
	l.second.Store(second)
	var sending sync.WaitGroup
	sending.Go(second.send)
	second.receive()
	sending.Wait()
}

// Invoke makes a unary call. Of the options, the second connection heeds those that ask for the server's metadata.
// Its limit on a reply is the proxy's.
func (l *Lane) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	sent, isBytes := request.(*proxy.Message)
	received, wantsBytes := reply.(*proxy.Message)
	if second := l.second.Load(); second != nil && isBytes && wantsBytes && isPlain(ctx) && l.admits(method) {
		if err := second.invoke(ctx, method, *sent, received, options); !errors.Is(err, errNotTaken) {
			return err
		}
	}
	return l.ClientConnInterface.Invoke(ctx, method, request, reply, options...)
}

// isPlain is true for a live context that adds no header to a request.
func isPlain(ctx context.Context) bool {
	_, hasDeadline := ctx.Deadline()
	_, hasMetadata := metadata.FromOutgoingContext(ctx)
	return ctx.Err() == nil && !hasDeadline && !hasMetadata
}

func (c *connection) invoke(ctx context.Context, method string, request proxy.Message, reply *proxy.Message, options []grpc.CallOption) error {
	stream, made := c.begin(method, request)
	if made == nil {
		return errNotTaken
	}
	select {
	case <-made.done:
	case <-ctx.Done():
		c.abandon(stream, status.FromContextError(ctx.Err()).Err())
	}
	for _, option := range options {
		switch wanted := option.(type) {
		case grpc.HeaderCallOption:
			*wanted.HeaderAddr = made.header
		case grpc.TrailerCallOption:
			*wanted.TrailerAddr = made.trailer
		}
	}
	if made.err == nil {
		*reply = made.message
	}
	return made.err
}
