package wire

import (
	"testing"

	"github.com/tfshim/tfshim/internal/schema"
)

func TestComputedBlocks(t *testing.T) {
	p := ok(NewProtocol(6))
	reply := p.reply(GetSchema, nil)
	entry := reply.blank("resource_schemas")
	root := entry.blank("value").blank("block")
	block := func(name, body string) []byte {
		return root.blank("block_types").with("type_name", []byte(name)).with("block", []byte(body)).withVarint("nesting", 2).data
	}
	// Field 8 of a block, as a varint.
	root = root.with("block_types", block("filled", "\x40\x01"), block("plain", ""), block("said_plain", "\x40\x00"))
	entry = entry.with("key", []byte("thing")).with("value", entry.blank("value").with("block", root.data).data)

	got := ok(ok(p.DecodeSchemas(reply.with("resource_schemas", entry.data).data)).Type(schema.Resource, "thing"))
	for name, want := range map[string]bool{"filled": true, "plain": false, "said_plain": false} {
		if !got[name].Block || got[name].Computed != want {
			t.Errorf("%s is %+v", name, got[name])
		}
	}
}
