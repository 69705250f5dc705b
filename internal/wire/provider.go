package wire

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfshim/tfshim/internal/schema"
)

// EncodeProviderBlock returns bytes that, put after a reply to GetSchema, add a list of empty blocks to the provider's own
// arguments. Protobuf merges the two, so a schema of megabytes is not copied.
func (p *Protocol) EncodeProviderBlock(name string) []byte {
	const list = 2
	reply := p.reply(GetSchema, nil)
	provider := reply.blank("provider")
	block := provider.blank("block")
	nested := block.blank("block_types").with("type_name", []byte(name)).with("block", []byte{}).withVarint("nesting", list)
	return reply.with("provider", provider.with("block", block.with("block_types", nested.data).data).data).data
}

// Provider returns the provider's own arguments.
func (s *Schemas) Provider() (schema.Object, error) {
	return decodeFields(s.reply.child("provider").child("block"), 0)
}

// WithoutArgument takes an argument out of the configuration in a request to ValidateProvider or Configure.
func (p *Protocol) WithoutArgument(rpc RPC, request []byte, name string) []byte {
	m := p.request(rpc, request)
	config := m.untyped("config")
	if config.Raw(name) == nil {
		return request
	}
	return m.withObject("config", Object{attributes: config.attributes.without(name)}).data
}

// PreparedWith puts an argument of core's request back in a reply to ValidateProvider. In protocol 5 that reply
// repeats the configuration, and core decodes it by the schema that it was given.
func (p *Protocol) PreparedWith(reply, request []byte, name string) []byte {
	m := p.reply(ValidateProvider, reply)
	prepared, argument := m.untyped("prepared_config"), p.request(ValidateProvider, request).untyped("config").Raw(name)
	if prepared.IsNull() || argument == nil {
		return reply
	}
	// The argument has been through the splitter, so this cannot fail.
	whole, _ := prepared.WithRaw(map[string][]byte{name: argument})
	return m.withObject("prepared_config", whole).data
}

// EncodePrepared returns a reply to ValidateProvider that repeats the request's configuration, where the protocol has that.
func (p *Protocol) EncodePrepared(request []byte) []byte {
	return p.reply(ValidateProvider, nil).withCopy("prepared_config", p.request(ValidateProvider, request), "config").data
}

// untyped splits an object with no schema, so that only its bytes can be worked on. What is malformed is null.
func (m message) untyped(name protoreflect.Name) Object {
	object, _ := ParseObject(nil, m.child(name).bytes("msgpack"))
	return object
}
