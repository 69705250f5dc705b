package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

const method = "/not.Known/Anywhere"

func serve(t testing.TB, p *Proxy) *grpc.ClientConn {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(p.ServerOptions()...)
	grpc_health_v1.RegisterHealthServer(server, health.NewServer())
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(callOptions()...))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	return connection
}

// through returns a connection to a proxy in front of a server that answers with upstream.
func through(t testing.TB, hook, upstream func(*Call) error) *grpc.ClientConn {
	t.Helper()
	behind := serve(t, &Proxy{Hook: upstream})
	return serve(t, &Proxy{Hook: hook, Upstream: func() (grpc.ClientConnInterface, error) { return behind, nil }})
}

func echo(call *Call) error {
	for {
		request, err := call.Receive()
		if errors.Is(err, io.EOF) {
			return nil
		}
		err = errors.Join(err, call.Reply(request))
		if err != nil {
			return err
		}
	}
}

func asUnary(call *Call) error {
	request, err := call.Receive()
	if err != nil {
		return err
	}
	reply, err := call.Ask(request)
	if err != nil {
		return err
	}
	return call.Reply(reply)
}

func bothWays(t *testing.T, test func(*testing.T, func(*Call) error)) {
	t.Run("forwarded", func(t *testing.T) { test(t, nil) })
	t.Run("by a unary hook", func(t *testing.T) { test(t, asUnary) })
}

func TestBytesPassUnchanged(t *testing.T) {
	bothWays(t, func(t *testing.T, hook func(*Call) error) {
		connection := through(t, hook, echo)
		for _, size := range []int{0, 3, 40 << 20} {
			// This is not protobuf, and need not be.
			request := bytes.Repeat([]byte{0xff, 1, 2}, size/3)
			var reply Message
			if err := connection.Invoke(t.Context(), method, &Message{request}, &reply); err != nil || !bytes.Equal(reply.Bytes(), request) {
				t.Errorf("%d bytes came back as %d: %v", len(request), reply.Len(), err)
			}
		}
	})
}

func TestLimitIs256MB(t *testing.T) {
	size := func(call *Call) error {
		request, err := call.Receive()
		if err != nil || request.Len() != MaxMessageBytes {
			return errors.Join(err, errors.New("wrong size"))
		}
		return call.Reply(nil)
	}
	connection := through(t, nil, size)
	full := slices.Repeat(Message{make([]byte, 1<<20)}, 256)
	if err := connection.Invoke(t.Context(), method, &full, new(Message)); err != nil {
		t.Error(err)
	}
	over := append(full, []byte{0})
	if err := connection.Invoke(t.Context(), method, &over, new(Message), grpc.MaxCallSendMsgSize(2*MaxMessageBytes)); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("one byte more gave %v", err)
	}
}

func TestStatusAndMetadataPass(t *testing.T) {
	bothWays(t, func(t *testing.T, hook func(*Call) error) {
		connection := through(t, hook, func(call *Call) error {
			asked := metadata.ValueFromIncomingContext(call.Context(), "asked")
			_ = call.stream.SendHeader(metadata.Pairs("header", asked[0]))
			call.stream.SetTrailer(metadata.Pairs("trailer", "last"))
			return status.Error(codes.NotFound, "upstream's words")
		})
		var header, trailer metadata.MD
		ctx := metadata.AppendToOutgoingContext(t.Context(), "asked", "first")
		err := connection.Invoke(ctx, method, new(Message), new(Message), grpc.Header(&header), grpc.Trailer(&trailer))
		if got := status.Convert(err); got.Code() != codes.NotFound || got.Message() != "upstream's words" {
			t.Errorf("status: %v", err)
		}
		if !slices.Equal(header["header"], []string{"first"}) || !slices.Equal(trailer["trailer"], []string{"last"}) {
			t.Errorf("header %v, trailer %v", header, trailer)
		}
	})
}

func TestStreamsInterleave(t *testing.T) {
	stream, err := through(t, nil, echo).NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		t.Fatal(err)
	}
	// Each reply is awaited before the next request, so a proxy that gathered either side would hang.
	for _, word := range []string{"one", "two", "three"} {
		var reply Message
		if err := errors.Join(stream.SendMsg(&Message{[]byte(word)}), stream.RecvMsg(&reply)); err != nil || string(reply.Bytes()) != word {
			t.Fatalf("%s came back as %q: %v", word, reply.Bytes(), err)
		}
	}
	if err := stream.CloseSend(); err != nil || !errors.Is(stream.RecvMsg(new(Message)), io.EOF) {
		t.Errorf("the stream did not end cleanly: %v", err)
	}
}

func TestBrokenStreamIsNotCompleteForUpstream(t *testing.T) {
	ended := make(chan error)
	connection := through(t, nil, func(call *Call) error {
		first, _ := call.Receive()
		_ = call.Reply(first)
		_, err := call.Receive()
		ended <- err
		return nil
	})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stream, err := connection.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(stream.SendMsg(new(Message)), stream.RecvMsg(new(Message))); err != nil {
		t.Fatal(err)
	}
	cancel()
	if err := <-ended; status.Code(err) != codes.Canceled {
		t.Errorf("upstream saw %v", err)
	}
}

func TestOwnServicesAreNotForwarded(t *testing.T) {
	connection := serve(t, &Proxy{Upstream: func() (grpc.ClientConnInterface, error) { return nil, errors.New("forwarded") }})
	reply, err := grpc_health_v1.NewHealthClient(connection).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	if reply.GetStatus() != grpc_health_v1.HealthCheckResponse_SERVING {
		t.Errorf("%v, %v", reply, err)
	}
}

// BenchmarkHop reports the time of a call through the proxy over that of a direct one, in turns.
func BenchmarkHop(b *testing.B) {
	for _, size := range []int{1 << 10, 1 << 20, 10 << 20} {
		b.Run(fmt.Sprint(size, " bytes"), func(b *testing.B) {
			connections := []*grpc.ClientConn{serve(b, &Proxy{Hook: echo}), through(b, asUnary, echo)}
			request := Message{make([]byte, size)}
			var took [2]time.Duration
			for b.Loop() {
				for i, connection := range connections {
					start := time.Now()
					if err := connection.Invoke(b.Context(), method, &request, new(Message)); err != nil {
						b.Fatal(err)
					}
					took[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(took[1])/float64(took[0]), "x")
		})
	}
}
