package shim

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/zclconf/go-cty/cty"
	ctymsgpack "github.com/zclconf/go-cty/cty/msgpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tfshim/tfshim/internal/report"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

const address = "registry.terraform.io/acme/shop"

// A stage is the service between a test, which plays core, and a provider whose replies the test writes.
// Messages are written as protobuf's JSON, so they are made by the protobuf library and not by wire.
type stage struct {
	*Service
	t        *testing.T
	protocol *wire.Protocol
	core     proxy.Proxy
	// describes is the reply to GetSchema.
	describes []byte
	// reply answers every call but GetSchema.
	reply func(received) []byte

	mu    sync.Mutex
	calls []received
}

// received is a call that the provider got. Its processes are numbered from 0.
type received struct {
	process int
	rpc     wire.RPC
	request []byte
}

func thingFields() schema.Object {
	return schema.Object{
		"id":      {Type: cty.String, Computed: true},
		"name":    {Type: cty.String, Required: true},
		"secrets": {Type: cty.Map(cty.String), Optional: true, Sensitive: true},
		"extra":   {Type: cty.Map(cty.DynamicPseudoType), Optional: true},
	}
}

// thing is a shop_thing with null for what is not given.
func thing(given map[string]cty.Value) cty.Value {
	all := map[string]cty.Value{}
	for name, field := range thingFields() {
		all[name] = cty.NullVal(field.Type)
		if v, ok := given[name]; ok {
			all[name] = v
		}
	}
	return cty.ObjectVal(all)
}

func named(name cty.Value) cty.Value { return thing(map[string]cty.Value{"name": name}) }

func made(id cty.Value, name string) cty.Value {
	return thing(map[string]cty.Value{"id": id, "name": cty.StringVal(name)})
}

func nothing() cty.Value { return cty.NullVal(thingFields().Type()) }

func inBase64(data []byte) string { return base64.StdEncoding.EncodeToString(data) }

// dynamic writes a value as the protocol's DynamicValue.
func dynamic(v cty.Value) string {
	return fmt.Sprintf(`{"msgpack": %q}`, inBase64(ok(ctymsgpack.Marshal(v, v.Type()))))
}

func bothProtocols(t *testing.T, test func(t *testing.T, version int)) {
	for _, version := range []int{5, 6} {
		t.Run(fmt.Sprint("protocol ", version), func(t *testing.T) { test(t, version) })
	}
}

// newStage takes the body of the rules' provider block.
func newStage(t *testing.T, version int, block string) *stage {
	s := &stage{t: t, protocol: ok(wire.NewProtocol(version)), reply: func(received) []byte { return nil }}
	s.describes = s.schema()
	first := s.startProvider(0)
	s.Service = &Service{
		Provider: address, Log: report.NewLog("", "", report.Source{}), Advises: true,
		Upstream: ok(NewUpstream(func() (grpc.ClientConnInterface, int, error) { return first, version, nil }, "", nil)),
		Rules:    ok(rules.Parse(rules.FileName, []byte("provider \"acme/shop\" {\n"+block+"\n}"))).Select(address, ""),
	}
	connection := sync.OnceValue(func() grpc.ClientConnInterface { return serveOnLoopback(t, s.ServerOptions()) })
	s.core.Upstream = func() (grpc.ClientConnInterface, error) { return connection(), nil }
	return s
}

func serveOnLoopback(t *testing.T, options []grpc.ServerOption) *grpc.ClientConn {
	listener, server := ok(net.Listen("tcp", "127.0.0.1:0")), grpc.NewServer(options...)
	go func() { _ = server.Serve(listener) }()
	connection := ok(grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy()))
	t.Cleanup(func() { _ = connection.Close(); server.Stop() })
	return connection
}

func (s *stage) startProvider(process int) *grpc.ClientConn {
	return serveOnLoopback(s.t, (&proxy.Proxy{Hook: func(call *proxy.Call) error {
		rpc, _ := s.protocol.Lookup(call.Method)
		got := received{process, rpc, ok(call.Receive()).Bytes()}
		s.mu.Lock()
		s.calls = append(s.calls, got)
		s.mu.Unlock()
		if rpc == wire.GetSchema {
			return call.Reply(proxy.Message{s.describes})
		}
		return call.Reply(proxy.Message{s.reply(got)})
	}}).ServerOptions())
}

func (s *stage) schema() []byte {
	var attributes []string
	for name, f := range thingFields() {
		attributes = append(attributes, fmt.Sprintf(`{"name": %q, "type": %q, "required": %t, "optional": %t, "computed": %t, "sensitive": %t}`,
			name, inBase64(ok(f.Type.MarshalJSON())), f.Required, f.Optional, f.Computed, f.Sensitive))
	}
	return s.answer(wire.GetSchema, `{"provider": {"block": {"attributes": [{"name": "host", "type": %q, "optional": true}]}},
		"resource_schemas": {"shop_thing": {"block": {"attributes": [%s]}}}}`, inBase64([]byte(`"string"`)), strings.Join(attributes, ","))
}

func (s *stage) method(rpc wire.RPC) protoreflect.MethodDescriptor {
	name := strings.ReplaceAll(s.protocol.Method(rpc)[1:], "/", ".")
	return ok(protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(name))).(protoreflect.MethodDescriptor)
}

func encode(descriptor protoreflect.MessageDescriptor, text string) []byte {
	m := dynamicpb.NewMessage(descriptor)
	return ok(proto.Marshal(ok(m, protojson.Unmarshal([]byte(text), m))))
}

func decode(descriptor protoreflect.MessageDescriptor, data []byte) *dynamicpb.Message {
	m := dynamicpb.NewMessage(descriptor)
	return ok(m, proto.Unmarshal(data, m))
}

func (s *stage) question(rpc wire.RPC, format string, arguments ...any) []byte {
	return encode(s.method(rpc).Input(), fmt.Sprintf(format, arguments...))
}

func (s *stage) answer(rpc wire.RPC, format string, arguments ...any) []byte {
	return encode(s.method(rpc).Output(), fmt.Sprintf(format, arguments...))
}

// changing is a request to Plan or Apply a shop_thing.
func (s *stage) changing(rpc wire.RPC, prior, config, planned cty.Value, private []byte) []byte {
	plannedName, privateName := "proposed_new_state", "prior_private"
	if rpc == wire.Apply {
		plannedName, privateName = "planned_state", "planned_private"
	}
	return s.question(rpc, `{"type_name": "shop_thing", "prior_state": %s, "config": %s, %q: %s, %q: %q}`,
		dynamic(prior), dynamic(config), plannedName, dynamic(planned), privateName, inBase64(private))
}

func (s *stage) call(rpc wire.RPC, request []byte) []byte {
	return ok(s.core.Invoke(s.t.Context(), s.protocol.Method(rpc), proxy.Message{request})).Bytes()
}

func (s *stage) received(rpc wire.RPC) []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(got received) bool { return got.rpc != rpc })
}

func (s *stage) assertSame(descriptor protoreflect.MessageDescriptor, got, want []byte) {
	s.t.Helper()
	if !proto.Equal(decode(descriptor, got), decode(descriptor, want)) {
		s.t.Errorf("got  %v\nwant %v", decode(descriptor, got), decode(descriptor, want))
	}
}

// assertSays checks that a reply has a diagnostic with the text, and an error only if that is one.
func (s *stage) assertSays(rpc wire.RPC, reply []byte, severity wire.Severity, text string) {
	s.t.Helper()
	var said string
	found, diagnostics := false, s.protocol.Diagnostics(rpc, reply)
	for _, d := range diagnostics {
		said += fmt.Sprintf("\n%d %s: %s", d.Severity, d.Summary, d.Detail)
		found = found || d.Severity == severity && strings.Contains(d.Summary+": "+d.Detail, text)
	}
	if !found || wire.HasError(diagnostics) != (severity == wire.Error) {
		s.t.Errorf("%s should say %q with severity %d, and says: %s", rpc, text, severity, cmp.Or(said, "nothing"))
	}
}
