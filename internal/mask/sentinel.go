package mask

import (
	"bytes"
	"regexp"
	"sync"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// The extra Read of ignore holds a random sentinel. It is recorded as a fixed one, so that a replay can find that call.
const recordedSentinel = "tfshim-AAAAAAAAAAAAAAAAAAAAAAAAAA"

var sentinel = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`tfshim-[A-Z2-7]{26}`) })

// AsRecorded returns a state as it would have been recorded, and a function that puts its sentinel into a recorded reply.
func AsRecorded(fields schema.Object, state wire.Object) (wire.Object, func(wire.Object) wire.Object) {
	own := sentinel().Find(state.Bytes())
	swap := func(object wire.Object, from, to []byte) wire.Object {
		if own == nil {
			return object
		}
		// The two are of one length, so the msgpack stays whole.
		swapped, _ := wire.ParseObject(fields, bytes.ReplaceAll(object.Bytes(), from, to))
		return swapped
	}
	return swap(state, own, []byte(recordedSentinel)), func(reply wire.Object) wire.Object {
		return swap(reply, []byte(recordedSentinel), own)
	}
}
