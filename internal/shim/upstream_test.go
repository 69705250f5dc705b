package shim

import (
	"context"
	"slices"
	"sync"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// counted is a provider on loopback that lists its starts and its calls.
type counted struct {
	t        *testing.T
	protocol *wire.Protocol
	schema   []byte

	mu     sync.Mutex
	events []string
}

func newCounted(t *testing.T, severity wire.Severity) *counted {
	protocol := ok(wire.NewProtocol(5))
	return &counted{t: t, protocol: protocol, schema: protocol.EncodeDiagnostics(wire.GetSchema, wire.Diagnostic{Severity: severity, Summary: "schema"})}
}

func (c *counted) saw(event string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.events = append(c.events, event)
}

func (c *counted) answer(call *proxy.Call) error {
	rpc, _ := c.protocol.Lookup(call.Method)
	c.saw(string(rpc))
	switch rpc {
	case wire.GetIdentitySchemas:
		return status.Error(codes.Unimplemented, "no identities")
	case wire.GetSchema:
		return call.Reply(proxy.Message{c.schema})
	default:
		return call.Reply(nil)
	}
}

// process plays one of core's provider processes, and returns what the provider saw of it.
func (c *counted) process(dir cache.Dir, identity string, rpcs ...wire.RPC) []string {
	c.events = nil
	start := sync.OnceValue(func() grpc.ClientConnInterface {
		c.saw("start")
		return serveOnLoopback(c.t, (&proxy.Proxy{Hook: c.answer}).ServerOptions())
	})
	service := &Service{Log: report.NewLog("", "", report.Source{}), Upstream: ok(NewUpstream(func() (grpc.ClientConnInterface, int, error) { return start(), 5, nil }, dir, []string{identity}))}
	connection := serveOnLoopback(c.t, service.ServerOptions())
	core := proxy.Proxy{Upstream: func() (grpc.ClientConnInterface, error) { return connection, nil }}
	for _, rpc := range rpcs {
		reply, err := core.Invoke(context.Background(), c.protocol.Method(rpc), nil)
		if rpc == wire.GetSchema && !slices.Equal(reply.Bytes(), c.schema) || (status.Code(err) == codes.Unimplemented) != (rpc == wire.GetIdentitySchemas) {
			c.t.Errorf("%s gave %q, %v", rpc, reply, err)
		}
	}
	return c.events
}

func TestUpstreamStartsOnlyForWhatTheCacheCannotAnswer(t *testing.T) {
	c, dir := newCounted(t, wire.Warning), cache.Dir(t.TempDir())
	describe := []wire.RPC{wire.GetSchema, wire.GetIdentitySchemas}
	everything := []string{"start", string(wire.GetSchema), string(wire.GetIdentitySchemas)}
	for _, step := range []struct {
		name      string
		got, want []string
	}{
		{"a cold cache", c.process(dir, "A=1", describe...), everything},
		{"a warm cache", c.process(dir, "A=1", append(describe, wire.Stop)...), nil},
		{"another environment", c.process(dir, "A=2", describe...), everything},
		{"no cache", c.process("", "A=1", describe...), everything},
		{"a call after a cached schema", c.process(dir, "A=1", wire.GetSchema, wire.Configure), []string{"start", string(wire.GetSchema), string(wire.Configure)}},
		{"a call that core makes with no schema", c.process(dir, "A=1", wire.Configure), []string{"start", string(wire.GetSchema), string(wire.Configure)}},
	} {
		if !slices.Equal(step.got, step.want) {
			t.Errorf("with %s, upstream saw %v, want %v", step.name, step.got, step.want)
		}
	}
}

func TestAnErrorInPlaceOfTheSchemaIsNotKept(t *testing.T) {
	c, dir := newCounted(t, wire.Error), cache.Dir(t.TempDir())
	c.process(dir, "", wire.GetSchema)
	if got := c.process(dir, "", wire.GetSchema); !slices.Contains(got, string(wire.GetSchema)) {
		t.Errorf("upstream saw %v the second time", got)
	}
}

func TestAStaleSchemaStopsTheRunOnce(t *testing.T) {
	dir := cache.Dir(t.TempDir())
	run := func(schemaOf func(*stage) []byte) (*stage, []byte) {
		s := newStage(t, 5, "")
		s.Upstream.cache, s.describes = dir, schemaOf(s)
		s.call(wire.GetSchema, nil)
		return s, s.call(wire.Configure, nil)
	}
	changed := func(s *stage) []byte { return append(s.schema(), s.protocol.EncodeProviderBlock("new")...) }
	run((*stage).schema)
	// The stage lists attributes in another order each time.
	if _, reply := run((*stage).schema); len(reply) > 0 {
		t.Errorf("the same schema gave %q", reply)
	}
	s, reply := run(changed)
	s.assertSays(wire.Configure, reply, wire.Error, "run the command again")
	s.assertSays(wire.Plan, s.call(wire.Plan, nil), wire.Error, "run the command again")
	if got := append(s.received(wire.Configure), s.received(wire.Plan)...); len(got) > 0 {
		t.Errorf("upstream got %v under the wrong schema", got)
	}
	if _, reply := run(changed); len(reply) > 0 {
		t.Errorf("the next run gave %q", reply)
	}
}

func TestOutline(t *testing.T) {
	job := []string{"RUN=1001", "TOKEN=a", "BETA=true", "REGION=eu"}
	for _, test := range []struct {
		name  string
		other []string
		same  bool
	}{
		{"another job", []string{"TOKEN=b", "RUN=1002", "BETA=true", "REGION=us"}, true},
		{"a switch", []string{"RUN=1001", "TOKEN=a", "BETA=false", "REGION=eu"}, false},
		{"an empty variable", []string{"RUN=1001", "TOKEN=a", "BETA=true", "REGION="}, false},
		{"an unset variable", job[:3], false},
	} {
		if slices.Equal(Outline(job), Outline(test.other)) != test.same {
			t.Errorf("with %s: %q and %q", test.name, Outline(job), Outline(test.other))
		}
	}
}

func ok[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
