package wire

import (
	"bytes"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

const moveState RPC = "MoveResourceState"

// Trimmed returns a reply to GetSchema in which each resource and data source that is not kept has only its name and
// its version. Core can then still suggest a name, and tell state from a newer provider. All other schemas stay whole.
// It also returns the names that were kept, in order.
func (p *Protocol) Trimmed(reply []byte, keeps func(typeName string) bool) (trimmed []byte, kept []string) {
	m := p.reply(GetSchema, reply)
	if !m.valid() {
		return reply, nil
	}
	entries := map[protowire.Number]message{
		m.number("resource_schemas"):    m.blank("resource_schemas"),
		m.number("data_source_schemas"): m.blank("data_source_schemas"),
	}
	for f := range m.fields() {
		entry, isType := entries[f.number]
		entry.data = f.value
		switch name := entry.text("key"); {
		case !isType:
			trimmed = append(trimmed, f.whole...)
		case keeps(name):
			trimmed, kept = append(trimmed, f.whole...), append(kept, name)
		default:
			trimmed = protowire.AppendBytes(protowire.AppendTag(trimmed, f.number, protowire.BytesType), emptied(entry).data)
		}
	}
	slices.Sort(kept)
	return trimmed, slices.Compact(kept)
}

// emptied takes an entry of a map of schemas. The block is there though empty, since core takes a type without one for unknown.
func emptied(entry message) message {
	empty := entry.blank("value").withVarint("version", entry.child("value").varint("version")).with("block", []byte{})
	return message{descriptor: entry.descriptor}.with("key", entry.bytes("key")).with("value", empty.data)
}

// TypesInRequest returns the resource and data source types that a unary call is about.
func (p *Protocol) TypesInRequest(rpc RPC, pieces [][]byte) []string {
	switch rpc {
	case ValidateResource, Upgrade, "UpgradeResourceIdentity", Read, Plan, Apply, Import, "GenerateResourceConfig", ValidateData, ReadData:
		return []string{p.Peek(rpc, pieces).Type}
	case moveState:
		m := p.request(rpc, bytes.Join(pieces, nil))
		return []string{m.text("source_type_name"), m.text("target_type_name")}
	default:
		return nil
	}
}

// TypesInReply returns the types of the objects that an import has found, which need not be the type that was asked for.
func (p *Protocol) TypesInReply(rpc RPC, pieces [][]byte) []string {
	if rpc != Import {
		return nil
	}
	var names []string
	for _, imported := range p.DecodeImported(bytes.Join(pieces, nil)) {
		names = append(names, imported.Type)
	}
	return names
}
