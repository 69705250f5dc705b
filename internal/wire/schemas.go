package wire

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/tfshim/tfshim/internal/schema"
)

// Schemas is a reply to GetSchema, indexed by type. A large provider's is megabytes, of which a run uses a few types,
// so each is parsed when it is first asked for. It is safe for concurrent use.
type Schemas struct {
	reply message
	types map[schema.Kind]map[string]*lazySchema
}

type lazySchema struct {
	block   message
	version uint64
	once    sync.Once
	fields  schema.Object
	err     error
}

// DecodeSchemas indexes a reply to GetSchema.
func (p *Protocol) DecodeSchemas(reply []byte) (*Schemas, error) {
	s := &Schemas{reply: p.reply(GetSchema, reply), types: map[schema.Kind]map[string]*lazySchema{}}
	if !s.reply.valid() {
		return nil, errMalformed
	}
	for kind, name := range map[schema.Kind]protoreflect.Name{schema.Resource: "resource_schemas", schema.Data: "data_source_schemas"} {
		s.types[kind] = map[string]*lazySchema{}
		for entry := range s.reply.children(name) {
			s.types[kind][entry.text("key")] = &lazySchema{block: entry.child("value").child("block"), version: entry.child("value").varint("version")}
		}
	}
	return s, nil
}

// Optional reports whether upstream works without first being asked for its schema.
func (s *Schemas) Optional() bool {
	return s.reply.child("server_capabilities").flag("get_provider_schema_optional")
}

// Types lists the types of one kind, in order.
func (s *Schemas) Types(kind schema.Kind) []string { return slices.Sorted(maps.Keys(s.types[kind])) }

// Type returns nil for a type that the provider does not have.
func (s *Schemas) Type(kind schema.Kind, name string) (schema.Object, error) {
	lazy := s.types[kind][name]
	if lazy == nil {
		return nil, nil
	}
	lazy.once.Do(func() {
		lazy.fields, lazy.err = decodeFields(lazy.block, 0)
		if lazy.err != nil {
			lazy.err = fmt.Errorf("reading the schema of %s: %w", name, lazy.err)
		}
	})
	return lazy.fields, lazy.err
}

// Version returns the version of a resource type's schema, or 0 for a type that the provider does not have.
func (s *Schemas) Version(name string) uint64 {
	if lazy := s.types[schema.Resource][name]; lazy != nil {
		return lazy.version
	}
	return 0
}

// decodeFields takes a block or the object of a nested attribute.
func decodeFields(m message, depth int) (schema.Object, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	fields := schema.Object{}
	for attribute := range m.children("attributes") {
		field, err := decodeAttribute(attribute, depth)
		if err != nil {
			return nil, err
		}
		fields[attribute.text("name")] = field
	}
	for block := range m.children("block_types") {
		inner, err := decodeFields(block.child("block"), depth+1)
		if err != nil {
			return nil, err
		}
		field := schema.NestedBlock(nesting(block), inner)
		field.Computed, field.Once = isComputedBlock(block.child("block")), block.varint("max_items") == 1
		fields[block.text("type_name")] = field
	}
	return fields, nil
}

func decodeAttribute(m message, depth int) (*schema.Field, error) {
	field := &schema.Field{}
	if nested := m.child("nested_type"); nested.data != nil {
		inner, err := decodeFields(nested, depth+1)
		if err != nil {
			return nil, err
		}
		field = schema.NestedAttribute(nesting(nested), inner)
	} else if err := field.Type.UnmarshalJSON(m.bytes("type")); err != nil {
		return nil, err
	}
	field.Type = field.Type.WithoutOptionalAttributesDeep()
	field.Required, field.Optional, field.Computed = m.flag("required"), m.flag("optional"), m.flag("computed")
	field.Sensitive, field.WriteOnly = m.flag("sensitive"), m.flag("write_only")
	return field, nil
}

func nesting(m message) schema.Nesting {
	return map[uint64]schema.Nesting{1: schema.Single, 2: schema.List, 3: schema.Set, 4: schema.Map, 5: schema.Group}[m.varint("nesting")]
}

// WithDataAttributes returns the reply with computed attributes put into data sources, in place of any of the same name.
func (s *Schemas) WithDataAttributes(added map[string]schema.Object) ([]byte, error) {
	var entries [][]byte
	for entry := range s.reply.children("data_source_schemas") {
		if fields := added[entry.text("key")]; len(fields) > 0 {
			block, err := withComputed(entry.child("value").child("block"), fields)
			if err != nil {
				return nil, err
			}
			entry = entry.with("value", entry.child("value").with("block", block.data).data)
		}
		entries = append(entries, entry.data)
	}
	return s.reply.with("data_source_schemas", entries...).data, nil
}

func withComputed(block message, fields schema.Object) (message, error) {
	var attributes [][]byte
	for attribute := range block.children("attributes") {
		if fields[attribute.text("name")] == nil {
			attributes = append(attributes, attribute.data)
		}
	}
	for _, name := range fields.Names() {
		ty, err := fields[name].Type.MarshalJSON()
		if err != nil {
			return message{}, err
		}
		attribute := block.blank("attributes").with("name", []byte(name)).with("type", ty).withVarint("computed", 1)
		if fields[name].Sensitive {
			attribute = attribute.withVarint("sensitive", 1)
		}
		attributes = append(attributes, attribute.data)
	}
	return block.with("attributes", attributes...), nil
}
