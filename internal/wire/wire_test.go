package wire

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/tfshim/tfshim/internal/schema"
)

func fields() schema.Object {
	return schema.Object{"a": {Type: cty.String}, "b": {Type: cty.Number}, "c": {Type: cty.DynamicPseudoType}}
}

func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func bothProtocols(t *testing.T, test func(*testing.T, *Protocol)) {
	for _, version := range []int{5, 6} {
		t.Run(fmt.Sprint(version), func(t *testing.T) { test(t, ok(NewProtocol(version))) })
	}
}

// encode and decode go through the protobuf library, as core and providers do.
func encode(descriptor protoreflect.MessageDescriptor, text string) []byte {
	m := dynamicpb.NewMessage(descriptor)
	return ok(proto.Marshal(ok(m, protojson.Unmarshal([]byte(text), m))))
}

func decode(descriptor protoreflect.MessageDescriptor, data []byte) *dynamicpb.Message {
	m := dynamicpb.NewMessage(descriptor)
	return ok(m, proto.Unmarshal(data, m))
}

func assertMessage(t *testing.T, descriptor protoreflect.MessageDescriptor, got, want []byte) {
	t.Helper()
	if !proto.Equal(decode(descriptor, got), decode(descriptor, want)) {
		t.Errorf("got  %v\nwant %v", decode(descriptor, got), decode(descriptor, want))
	}
}

// object has its keys out of order and a number in a wide encoding, neither of which go-cty would write.
const (
	object       = "\x83\xa1b\xd3\x00\x00\x00\x00\x00\x00\x00\x07\xa1a\xa1x\xa1c\xc0"
	objectBase64 = "g6Fi0wAAAAAAAAAHoWGheKFjwA=="
)

func futureField() []byte {
	return protowire.AppendString(protowire.AppendTag(nil, 900, protowire.BytesType), "from a newer protocol")
}

func TestUneditedMessagesKeepTheirBytes(t *testing.T) {
	bothProtocols(t, func(t *testing.T, p *Protocol) {
		data := append(futureField(), encode(p.methods[Plan].Input(), `{"type_name": "t", "prior_state": {"msgpack": "wA=="},
			"config": {"msgpack": "`+objectBase64+`"}, "proposed_new_state": {"json": "eyJhIjoieCJ9"}, "prior_private": "AQ=="}`)...)
		request := ok(p.DecodeRequest(Plan, data, fields()))
		if !request.Prior.IsNull() || !ok(request.Planned.Get("a")).RawEquals(cty.StringVal("x")) || !ok(request.Config.Get("b")).RawEquals(cty.NumberIntVal(7)) {
			t.Error("the request was misread")
		}
		if !bytes.Equal(p.EncodeRequest(request), data) {
			t.Error("the request changed")
		}

		data = append(encode(p.methods[Plan].Output(), `{"planned_state": {"msgpack": "`+objectBase64+`"}, "legacy_type_system": true,
			"requires_replace": [{"steps": [{"attribute_name": "c"}, {"element_key_int": 0}, {"element_key_string": ""}]}],
			"diagnostics": [{"severity": "WARNING", "summary": "s"}]}`), futureField()...)
		reply := ok(p.DecodeReply(Plan, data, fields()))
		if !reply.Legacy || reply.Failed() || !reply.RequiresReplace[0].Equals(cty.GetAttrPath("c").IndexInt(0).IndexString("")) {
			t.Errorf("the reply was misread: %+v", reply)
		}
		if !bytes.Equal(p.EncodeReply(request, reply), data) {
			t.Error("the reply changed")
		}
	})
}

func TestAnEditKeepsEverythingElse(t *testing.T) {
	bothProtocols(t, func(t *testing.T, p *Protocol) {
		output := p.methods[Plan].Output()
		data := append(futureField(), encode(output, `{"planned_state": {"msgpack": "`+objectBase64+`"}, "planned_identity": {}}`)...)
		reply := ok(p.DecodeReply(Plan, data, fields()))
		reply.State, reply.Legacy = ok(reply.State.With("a", cty.UnknownVal(cty.String))), true
		reply.RequiresReplace = []cty.Path{cty.GetAttrPath("c").IndexInt(0).Index(cty.DynamicVal).GetAttr("in a set")}
		reply.Diagnostics = []Diagnostic{{Severity: Warning, Summary: "bad \xff name"}}

		// a is unknown, and b still has its nine bytes.
		assertMessage(t, output, p.EncodeReply(Request{RPC: Plan}, reply), append(futureField(), encode(output, `{
			"planned_state": {"msgpack": "g6Fh1AAAoWLTAAAAAAAAAAehY8A="}, "planned_identity": {}, "legacy_type_system": true,
			"requires_replace": [{"steps": [{"attribute_name": "c"}, {"element_key_int": 0}]}],
			"diagnostics": [{"severity": "WARNING", "summary": "bad ? name"}]}`)...))
	})
}

func TestAnExtraReadCarriesIdentityAndMetadata(t *testing.T) {
	bothProtocols(t, func(t *testing.T, p *Protocol) {
		const identity, meta = `{"identity_data": {"msgpack": "AQ=="}}`, `{"msgpack": "Ag=="}`
		apply := ok(p.DecodeRequest(Apply, encode(p.methods[Apply].Input(),
			`{"type_name": "t", "prior_state": {"msgpack": "`+objectBase64+`"}, "provider_meta": `+meta+`, "planned_identity": `+identity+`}`), fields()))
		assertMessage(t, p.methods[Read].Input(), p.EncodeRequest(apply.Reading(apply.Prior, []byte{3})), encode(p.methods[Read].Input(),
			`{"type_name": "t", "current_state": {"msgpack": "`+objectBase64+`"}, "private": "Aw==", "provider_meta": `+meta+`, "current_identity": `+identity+`}`))
	})
}

func TestPeekAcrossPieces(t *testing.T) {
	bothProtocols(t, func(t *testing.T, p *Protocol) {
		for _, private := range [][]byte{[]byte("{}"), sampleEnvelope().Seal()} {
			data := p.EncodeRequest(Request{RPC: Apply, Type: "some_type", Prior: ok(ParseObject(fields(), []byte(object))), Private: private})
			for size := 1; size < 30; size++ {
				if got, want := p.Peek(Apply, slices.Collect(slices.Chunk(data, size))), (Head{Type: "some_type", Enveloped: len(private) > 2}); got != want {
					t.Fatalf("in pieces of %d: %+v", size, got)
				}
			}
		}
	})
}

func TestFailuresAcrossPieces(t *testing.T) {
	bothProtocols(t, func(t *testing.T, p *Protocol) {
		data := encode(p.methods[Apply].Output(), `{"new_state": {"msgpack": "`+objectBase64+`"}, "legacy_type_system": true,
			"diagnostics": [{"severity": "ERROR", "summary": "first"}, {"severity": "WARNING", "summary": "second"}]}`)
		for size := 1; size < 30; size++ {
			got := p.Failures(Apply, slices.Collect(slices.Chunk(data, size)))
			if len(got) != 2 || got[0].Summary != "first" || got[0].Severity != Error || got[1].Summary != "second" {
				t.Fatalf("in pieces of %d: %+v", size, got)
			}
		}
	})
}

func TestLookup(t *testing.T) {
	for _, c := range []struct {
		version int
		method  string
		rpc     RPC
		unary   bool
	}{
		{5, "/tfplugin5.Provider/GetSchema", GetSchema, true},
		{5, "/tfplugin5.Provider/Stop", Stop, true},
		{6, "/tfplugin6.Provider/WriteStateBytes", "WriteStateBytes", false},
		{6, "/tfplugin6.Provider/ListResource", "ListResource", false},
		{6, "/tfplugin6.Provider/NotYetInvented", "NotYetInvented", false},
	} {
		if rpc, unary := ok(NewProtocol(c.version)).Lookup(c.method); rpc != c.rpc || unary != c.unary {
			t.Errorf("%s: %s, unary %v", c.method, rpc, unary)
		}
	}
}

func TestWriteOnlyHasAnotherNumberInEachProtocol(t *testing.T) {
	bothProtocols(t, func(t *testing.T, p *Protocol) {
		schemas := ok(p.DecodeSchemas(encode(p.methods[GetSchema].Output(), `{"resource_schemas": {"t": {"block": {
			"block_types": [{"type_name": "b", "nesting": "SET", "block": {"attributes": [{"name": "w", "type": "InN0cmluZyI=", "write_only": true}]}}]}}}}`)))
		block := ok(schemas.Type(schema.Resource, "t"))["b"]
		if !block.Fields["w"].WriteOnly || !block.Type.Equals(cty.Set(cty.Object(map[string]cty.Type{"w": cty.String}))) {
			t.Errorf("%+v", block)
		}
	})
}

func TestDepthLimit(t *testing.T) {
	nested := func(depth int) []byte { return []byte("\x81\xa1c" + strings.Repeat("\x91", depth-1) + "\xc0") }
	if _, err := ParseObject(fields(), nested(MaxDepth)); err != nil {
		t.Error(err)
	}
	for _, depth := range []int{MaxDepth + 1, 10_000_000} {
		if _, err := ParseObject(fields(), nested(depth)); !errors.Is(err, errTooDeep) {
			t.Errorf("%d levels: %v", depth, err)
		}
	}
}

func TestErrorsHoldNoValue(t *testing.T) {
	_, err := ok(ParseObject(fields(), []byte("\x81\xa1b\xa6canary"))).Get("b")
	if err == nil || strings.Contains(err.Error(), "canary") {
		t.Error(err)
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{object, "\xc0", "\xdf\xff\xff\xff\xff", "\x81\xa1c\xdd\xff\xff\xff\xff", "\x81\xa1a\xdb\xff\xff\xff\xff", "\x81\xa1a\xc7\x03\x0c\x81\x01\xc2", "\x81\xa1b\xcb\x7f\xf8\x00\x00\x00\x00\x00\x01"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := ParseObject(fields(), data)
		if err != nil || parsed.IsNull() {
			return
		}
		_, _ = parsed.Value()
		again, err := ParseObject(fields(), ok(parsed.With("a", cty.StringVal("edited"))).Bytes())
		if differing := parsed.Differing(again); err != nil || len(slices.DeleteFunc(differing, func(name string) bool { return name == "a" })) > 0 {
			t.Errorf("an edit of a changed %v: %v", differing, err)
		}
	})
}

func sampleEnvelope() Envelope {
	return Envelope{Private: []byte("{}"), Shown: map[string][]byte{"a": {0xd4, 0, 0}}, Planned: map[string][]byte{"a": {0xc0}}}
}

func TestEnvelopeRefusesAnyDamage(t *testing.T) {
	sealed := sampleEnvelope().Seal()
	for i := len(envelopeMagic); i < len(sealed); i++ {
		flipped := bytes.Clone(sealed)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{sealed[:i], flipped} {
			if _, err := OpenEnvelope(damaged); !errors.Is(err, ErrDamagedEnvelope) {
				t.Errorf("%q: %v", damaged, err)
			}
		}
	}
}

func FuzzEnvelope(f *testing.F) {
	f.Add(sampleEnvelope().Seal())
	f.Add([]byte(`{"schema_version":"1"}`))
	f.Add([]byte(envelopeMagic))
	f.Fuzz(func(t *testing.T, data []byte) {
		if opened, err := OpenEnvelope(data); !bytes.HasPrefix(data, []byte(envelopeMagic)) && (err != nil || !bytes.Equal(opened.Seal(), data)) {
			t.Errorf("upstream's private data did not pass: %v", err)
		}
		opened, err := OpenEnvelope(Envelope{Private: data, Prior: map[string][]byte{"a": data}}.Seal())
		if err != nil || !bytes.Equal(opened.Private, data) || !bytes.Equal(opened.Prior["a"], data) {
			t.Errorf("the round trip failed: %v", err)
		}
	})
}
