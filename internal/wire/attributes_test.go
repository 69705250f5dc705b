package wire

import (
	"bytes"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

func TestAnObjectIsAMapHoweverItsAttributesCame(t *testing.T) {
	names := []string{"", "a", "a_b", "ab", "b", "id", "tags", "tags_all", "é"}
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func() (string, []byte) { return names[random.IntN(len(names))], ok(msgpack.Marshal(random.IntN(100))) }
		// The names come in any order, and some more than once.
		count, want := random.IntN(12), map[string][]byte{}
		data := []byte{0x80 | byte(count)}
		for range count {
			name, v := pick()
			data, want[name] = slices.Concat(data, ok(msgpack.Marshal(name)), v), v
		}
		check := func(what string, object Object, want map[string][]byte) {
			for _, name := range names {
				if object.IsNull() || !bytes.Equal(object.Raw(name), want[name]) {
					t.Fatalf("seed %d: %s has %x for %q, want %x", seed, what, object.Raw(name), name, want[name])
				}
			}
		}
		parsed := ok(ParseObject(nil, data))
		name, v := pick()
		edited, wantEdited := ok(parsed.WithRaw(map[string][]byte{name: v})), maps.Clone(want)
		wantEdited[name] = v
		check("the edited object", edited, wantEdited)
		check("the edited object, sent", ok(ParseObject(nil, edited.Bytes())), wantEdited)
		check("the original", parsed, want)
		if sent := edited.Bytes(); int(sent[0]&0x0f) != len(wantEdited) || !bytes.Equal(parsed.Bytes(), data) {
			t.Fatalf("seed %d: %x is sent as %x, and edited as %x", seed, data, parsed.Bytes(), sent)
		}
	}
}
