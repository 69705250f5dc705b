package trace

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/proxy"
)

// plugin is a process whose calls are recorded in dir. No timer clears its backlog, unless a test shortens the wait.
type plugin struct {
	*Recorder
	dir string
}

func newPlugin(t *testing.T, asked bool) plugin {
	p := plugin{dir: t.TempDir()}
	source := Source{Address: "a.io/b/c", Protocol: must(wire.NewProtocol(6)), Schemas: func(context.Context) (*wire.Schemas, error) {
		return nil, errors.New("there is no schema")
	}}
	if recording := (Recording{Dir: p.dir, KeyDir: t.TempDir()}); asked {
		p.Recorder = NewRecorder(p.dir, false, source)
	} else {
		p.Recorder = recording.Recorder(recording.Folder(true, "ended"), source)
		p.progress.inPlan = true
	}
	p.backlog.wait = time.Hour
	return p
}

// begin starts a call on a type, with a request of about this size.
func (p plugin) begin(rpc wire.RPC, typeName string, size int) (end func()) {
	const typeField, spareField = 1, 99
	request := protowire.AppendString(protowire.AppendTag(nil, typeField, protowire.BytesType), typeName)
	request = protowire.AppendBytes(protowire.AppendTag(request, spareField, protowire.BytesType), make([]byte, size))
	done := p.observe(rpc, proxy.Message{request})
	return func() { done(Record{}) }
}

// ifKilled returns the type of each call that a reader would find if the process were killed now.
func (p plugin) ifKilled() string {
	var types strings.Builder
	must(0, must(Open(p.dir)).Read(Visitor{Call: func(call *Call) error {
		types.WriteString(call.Type)
		return nil
	}}))
	return types.String()
}

func (p plugin) expect(t *testing.T, when, want string) {
	t.Helper()
	if got := p.ifKilled(); got != want {
		t.Errorf("%s the file holds the calls %q, want %q", when, got, want)
	}
}

func TestNoCallWaitsOnceAWriteHasBegun(t *testing.T) {
	p := newPlugin(t, false)
	p.begin(wire.Read, "a", 0)()
	p.begin(wire.Plan, "b", 0)()
	p.expect(t, "before a write", "")
	end := p.begin(wire.Apply, "c", 0)
	p.expect(t, "during a write", "abc")
	end()
	p.begin(wire.Plan, "d", 0)()
	p.expect(t, "after a write", "abcd")
}

func TestAReplanIsWrittenBeforeCoreCanRejectIt(t *testing.T) {
	p := newPlugin(t, false)
	p.progress.inPlan = false
	p.begin(wire.ValidateResource, "a", 0)()
	p.begin(wire.Plan, "b", 0)()
	p.expect(t, "after a re-plan", "ab")
	if modified(filepath.Join(p.progress.folder, appliedMark)).IsZero() {
		t.Error("the command is not marked as applying, so an earlier apply would pass for the last")
	}
}

func TestNoCallWaitsInATraceThatWasAskedFor(t *testing.T) {
	p := newPlugin(t, true)
	p.begin(wire.Plan, "a", 0)()
	if len(p.backlog.waiting) > 0 {
		t.Error("a call is waiting")
	}
	p.expect(t, "after a plan", "a")
}

func TestALargeCallComesAtOnceAndInItsTurn(t *testing.T) {
	p := newPlugin(t, false)
	p.begin(wire.Plan, "a", 0)()
	p.begin(wire.Plan, "b", maxWaiter)()
	p.expect(t, "after a large call", "ab")
}

func TestTheBacklogHoldsLittleMemory(t *testing.T) {
	const size = maxWaiter / 2
	p := newPlugin(t, false)
	for range maxWaiting / size {
		p.begin(wire.Plan, "a", size)()
	}
	p.expect(t, "with a full backlog", strings.Repeat("a", maxWaiting/size))
}

func TestAWaitingCallIsWrittenWhileTheProcessHangs(t *testing.T) {
	p := newPlugin(t, false)
	p.backlog.wait = time.Millisecond
	for _, want := range []string{"a", "aa"} {
		p.begin(wire.Plan, "a", 0)()
		for deadline := time.Now().Add(time.Minute); p.ifKilled() != want; time.Sleep(time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("the call is still waiting")
			}
		}
	}
}

func TestEveryCallIsWrittenOnceByTheEnd(t *testing.T) {
	const callers, calls = 10, 300
	p := newPlugin(t, false)
	p.backlog.wait = 100 * time.Microsecond
	var all sync.WaitGroup
	for range callers {
		all.Go(func() {
			for i := range calls {
				p.begin(wire.Plan, "a", i*maxWaiter/(calls-10))()
			}
		})
	}
	all.Wait()
	p.backlog.wait = time.Hour
	p.backlog.clear()
	p.begin(wire.Plan, "z", 0)()
	p.close(true)
	p.expect(t, "at the end", strings.Repeat("a", callers*calls)+"z")
}

func TestAPanicCostsOnlyItsOwnLine(t *testing.T) {
	p := newPlugin(t, false)
	p.begin(wire.Plan, "a", 0)()
	p.backlog.later(0, func() []line { panic("a bug") })
	p.begin(wire.Plan, "b", 0)()
	p.close(true)
	p.expect(t, "at the end", "ab")
}
