package shim

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/wire"
)

func TestAReplyThatCannotBeDecoded(t *testing.T) {
	// go-cty panics on a map of dynamic values whose types differ.
	const mixed = `{"extra": {"a": {"type": "string", "value": "x"}, "b": {"type": "bool", "value": true}}}`
	for _, test := range []struct{ name, state, cause string }{
		{"it is cut short", fmt.Sprintf(`{"msgpack": %q}`, inBase64([]byte("\x84\xa2id"))), "msgpack"},
		{"the decoder panics", fmt.Sprintf(`{"json": %q}`, inBase64([]byte(mixed))), "a panic in"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s, config := newStage(t, 6, anyRule), named(cty.StringVal("a"))
			applied := s.answer(wire.Apply, `{"new_state": %s, "private": "e30="}`, test.state)
			s.reply = func(got received) []byte {
				if got.rpc == wire.Apply {
					return applied
				}
				return s.answer(wire.Plan, `{"planned_state": %s}`, test.state)
			}
			s.assertSays(wire.Plan, s.call(wire.Plan, s.changing(wire.Plan, nothing(), config, config, nil)), wire.Error, "Nothing was changed")

			reply := s.call(wire.Apply, s.changing(wire.Apply, nothing(), config, config, nil))
			if !bytes.HasPrefix(reply, applied) {
				t.Errorf("upstream's reply to Apply was lost: %q", reply)
			}
			s.assertSays(wire.Apply, reply, wire.Warning, "The provider made the change")
			s.assertSays(wire.Apply, reply, wire.Warning, test.cause)
		})
	}
}
