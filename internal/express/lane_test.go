package express

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"net"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/tfshim/tfshim/proxy"
)

const (
	admitted = "/any.Service/Plan"
	excluded = "/any.Service/Apply"
)

// counted is the first connection, and counts the calls that it gets.
type counted struct {
	grpc.ClientConnInterface
	calls atomic.Int64
}

func (c *counted) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	c.calls.Add(1)
	return c.ClientConnInterface.Invoke(ctx, method, request, reply, options...)
}

// road is a grpc-go server with both connections to it.
type road struct {
	server *grpc.Server
	first  *counted
	lane   *Lane
	socket net.Conn
	// ended is closed when Open returns.
	ended chan struct{}
}

type answerer func(ctx context.Context, request []byte) ([]byte, error)

func echo(_ context.Context, request []byte) ([]byte, error) { return request, nil }

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

// newRoad leaves the second connection unopened.
func newRoad(t *testing.T, answer answerer, options ...grpc.ServerOption) (*road, net.Addr) {
	t.Helper()
	answering := proxy.Proxy{Hook: func(call *proxy.Call) error {
		request, err := call.Receive()
		if err != nil {
			return err
		}
		reply, err := answer(call.Context(), request.Bytes())
		if err != nil {
			return err
		}
		return call.Reply(proxy.Message{reply})
	}}
	listener, server := listen(t), grpc.NewServer(append(answering.ServerOptions(), options...)...)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = connection.Close() })
	r := &road{server: server, first: &counted{ClientConnInterface: connection}, ended: make(chan struct{})}
	r.lane = Beside(r.first, func(method string) bool { return method == admitted })
	return r, listener.Addr()
}

func (r *road) open(t *testing.T, address net.Addr) {
	t.Helper()
	var err error
	if r.socket, err = net.Dial(address.Network(), address.String()); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(r.ended)
		r.lane.Open(r.socket)
	}()
	t.Cleanup(func() {
		_ = r.socket.Close()
		<-r.ended
	})
}

func (r *road) awaitSettings() {
	for hasSettings := false; !hasSettings; runtime.Gosched() {
		if second := r.lane.second.Load(); second != nil {
			second.mu.Lock()
			hasSettings = second.hasSettings
			second.mu.Unlock()
		}
	}
}

func openRoad(t *testing.T, answer answerer, options ...grpc.ServerOption) *road {
	t.Helper()
	r, address := newRoad(t, answer, options...)
	r.open(t, address)
	r.awaitSettings()
	return r
}

// spying lets a test see the server's metadata, and send its own, through a proxy's own Invoke.
type spying struct {
	grpc.ClientConnInterface
	sent            metadata.MD
	header, trailer metadata.MD
}

func (s *spying) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	if s.sent != nil {
		ctx = metadata.NewOutgoingContext(ctx, s.sent)
	}
	return s.ClientConnInterface.Invoke(ctx, method, request, reply, append(options, grpc.Header(&s.header), grpc.Trailer(&s.trailer))...)
}

func ask(ctx context.Context, over grpc.ClientConnInterface, method string, request ...[]byte) ([]byte, error) {
	caller := proxy.Proxy{Upstream: func() (grpc.ClientConnInterface, error) { return over, nil }}
	reply, err := caller.Invoke(ctx, method, request)
	return reply.Bytes(), err
}

// askLater returns where the call's error will come.
func askLater(ctx context.Context, over grpc.ClientConnInterface) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := ask(ctx, over, admitted, []byte("request"))
		ended <- err
	}()
	return ended
}

func noise(random *rand.Rand, size int) []byte {
	data := make([]byte, size)
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

func TestAnAnswerIsTheSameOnBothConnections(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	detailed, err := status.New(codes.FailedPrecondition, "with details").WithDetails(wrapperspb.String("more"))
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name            string
		reply           []byte
		err             error
		header, trailer metadata.MD
	}{
		{name: "an empty reply"},
		{name: "one byte", reply: []byte{0xff}},
		{name: "a reply that fills a frame", reply: noise(random, maxFrame-prefixSize)},
		{name: "one byte more", reply: noise(random, maxFrame-prefixSize+1)},
		{name: "a reply larger than any first window", reply: noise(random, 5<<20)},
		{name: "a status", err: status.Error(codes.Unimplemented, "upstream's words")},
		{name: "a status with no text", err: status.Error(codes.Unknown, "")},
		{name: "a status whose text needs escapes", err: status.Error(codes.Internal, "100%25 + 5% of ü\n\t\"𝄞\"")},
		{name: "a status that takes several frames", err: status.Error(codes.Unknown, strings.Repeat("long ", 20_000))},
		{name: "a status with a code that gRPC does not name", err: status.Error(99, "newer")},
		{name: "a status with details", err: detailed.Err()},
		{name: "metadata", reply: []byte("reply"), header: metadata.Pairs("a", "1", "a", "2", "b-bin", "\x00\xff"), trailer: metadata.Pairs("c-bin", "\x01", "d", "")},
		{name: "metadata and a status", err: status.Error(codes.NotFound, "gone"), header: metadata.Pairs("a", "1"), trailer: metadata.Pairs("d", "2")},
		{name: "a trailer and a status", err: status.Error(codes.NotFound, "gone"), trailer: metadata.Pairs("d", "2")},
	} {
		t.Run(test.name, func(t *testing.T) {
			r := openRoad(t, func(ctx context.Context, _ []byte) ([]byte, error) {
				_, _ = grpc.SetHeader(ctx, test.header), grpc.SetTrailer(ctx, test.trailer)
				return test.reply, test.err
			})
			ours, theirs := &spying{ClientConnInterface: r.lane}, &spying{ClientConnInterface: r.first}
			reply, err := ask(t.Context(), ours, admitted)
			if r.first.calls.Load() != 0 {
				t.Fatal("the call took the first connection")
			}
			if !bytes.Equal(reply, test.reply) {
				t.Errorf("%d bytes came as %d others", len(test.reply), len(reply))
			}
			_, wanted := ask(t.Context(), theirs, admitted)
			// gRPC sets the content type anew for each hop.
			delete(theirs.header, "content-type")
			delete(theirs.trailer, "content-type")
			if diff := cmp.Diff(status.Convert(wanted).Proto(), status.Convert(err).Proto(), protocmp.Transform()); diff != "" {
				t.Errorf("status: %s", diff)
			}
			if diff := cmp.Diff([]metadata.MD{theirs.header, theirs.trailer}, []metadata.MD{ours.header, ours.trailer}, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("metadata: %s", diff)
			}
		})
	}
}

func TestWhichConnectionACallTakes(t *testing.T) {
	withDeadline, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	for _, test := range []struct {
		name, method string
		ctx          context.Context
		sent         metadata.MD
		size         int
		first        int64
	}{
		{"a request that fills a frame", admitted, t.Context(), nil, maxFrame - prefixSize, 0},
		{"one byte more", admitted, t.Context(), nil, maxFrame - prefixSize + 1, 1},
		{"a method that is not admitted", excluded, t.Context(), nil, 2, 1},
		{"a deadline", admitted, withDeadline, nil, 2, 1},
		{"metadata", admitted, t.Context(), metadata.Pairs("a", "1"), 2, 1},
	} {
		r, request := openRoad(t, echo), noise(rand.New(rand.NewPCG(2, 2)), test.size)
		reply, err := ask(test.ctx, &spying{ClientConnInterface: r.lane, sent: test.sent}, test.method, request[:1], nil, request[1:])
		if err != nil || !bytes.Equal(reply, request) || r.first.calls.Load() != test.first {
			t.Errorf("%s: %d bytes came back as %d, with %d calls on the first connection: %v", test.name, test.size, len(reply), r.first.calls.Load(), err)
		}
	}
}

func TestTheFirstConnectionServesBeforeAndAfterTheSecond(t *testing.T) {
	r, address := newRoad(t, echo)
	expect := func(when string, first int64) {
		t.Helper()
		if err := <-askLater(t.Context(), r.lane); err != nil || r.first.calls.Swap(0) != first {
			t.Errorf("%s, the call failed or took the wrong connection: %v", when, err)
		}
	}
	expect("before", 1)
	r.open(t, address)
	r.awaitSettings()
	expect("while it is open", 0)
	_ = r.socket.Close()
	<-r.ended
	expect("after", 1)
}

// The requests in flight together outgrow the server's window, and some callers give up at once.
func TestEachOfManyCallsIsMadeOnceAndGetsItsOwnReply(t *testing.T) {
	const callers, callsEach = 24, 150
	var made [callers * callsEach]atomic.Int64
	replyTo := func(request []byte) []byte { return bytes.Repeat(request, int(request[4]%4)) }
	r := openRoad(t, func(_ context.Context, request []byte) ([]byte, error) {
		made[binary.BigEndian.Uint32(request)].Add(1)
		return replyTo(request), nil
	}, grpc.StaticConnWindowSize(firstWindow), grpc.HeaderTableSize(64))

	var all sync.WaitGroup
	for caller := range callers {
		all.Go(func() {
			random := rand.New(rand.NewPCG(3, uint64(caller)))
			for number := caller * callsEach; number < (caller+1)*callsEach; number++ {
				request := append(binary.BigEndian.AppendUint32(nil, uint32(number)), noise(random, 1+random.IntN(1<<random.IntN(16)))...)
				ctx, cancel := context.WithCancel(t.Context())
				givesUp := random.IntN(8) == 0
				if givesUp {
					go cancel()
				}
				reply, err := ask(ctx, r.lane, admitted, request)
				cancel()
				wasGivenUp := givesUp && status.Code(err) == codes.Canceled
				if !wasGivenUp && (err != nil || !bytes.Equal(reply, replyTo(request))) {
					t.Errorf("call %d got a wrong reply: %v", number, err)
				}
			}
		})
	}
	all.Wait()
	for number := range made {
		if times := made[number].Load(); times > 1 {
			t.Errorf("call %d was made %d times", number, times)
		}
	}
	if first := r.first.calls.Load(); first == 0 || first > int64(len(made))*9/10 {
		t.Errorf("the first connection got %d of %d calls", first, len(made))
	}
	if left := len(r.lane.second.Load().calls); left > 0 {
		t.Errorf("%d calls are left", left)
	}
}

// stalling answers once release is closed, and says when a call has arrived and when one has been given up.
type stalling struct{ arrived, release, givenUp chan struct{} }

func newStalling() stalling {
	return stalling{make(chan struct{}, 1), make(chan struct{}), make(chan struct{}, 1)}
}

func (s stalling) answer(ctx context.Context, request []byte) ([]byte, error) {
	s.arrived <- struct{}{}
	select {
	case <-s.release:
		return request, nil
	case <-ctx.Done():
		s.givenUp <- struct{}{}
		return nil, ctx.Err()
	}
}

func TestTheServerLearnsThatACallWasGivenUp(t *testing.T) {
	server := newStalling()
	r := openRoad(t, server.answer)
	ctx, cancel := context.WithCancel(t.Context())
	ended := askLater(ctx, r.lane)
	<-server.arrived
	cancel()
	<-server.givenUp
	if err := <-ended; status.Code(err) != codes.Canceled {
		t.Errorf("the call ended with %v", err)
	}
	close(server.release)
	if err := <-askLater(t.Context(), r.lane); err != nil || r.first.calls.Load() != 0 {
		t.Errorf("the next call failed or took the first connection: %v", err)
	}
}

func TestACallThatTheServerDiesInIsNotMadeAgain(t *testing.T) {
	server := newStalling()
	r := openRoad(t, server.answer)
	ended := askLater(t.Context(), r.lane)
	<-server.arrived
	r.server.Stop()
	if err := <-ended; status.Code(err) != codes.Unavailable || r.first.calls.Load() != 0 {
		t.Errorf("the call ended with %v, after %d calls on the first connection", err, r.first.calls.Load())
	}
}

func TestAServerThatStopsGracefullyFinishesItsCall(t *testing.T) {
	server := newStalling()
	r := openRoad(t, server.answer)
	ended := askLater(t.Context(), r.lane)
	<-server.arrived
	go r.server.GracefulStop()
	for second, isDraining := r.lane.second.Load(), false; !isDraining; runtime.Gosched() {
		second.mu.Lock()
		isDraining = second.next > maxStream
		second.mu.Unlock()
	}
	close(server.release)
	if err := <-ended; err != nil {
		t.Error(err)
	}
	<-r.ended
}
