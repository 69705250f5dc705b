package repair

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/wire"
)

func TestAStaleResultWithMoreThanThePlanIsReadAgain(t *testing.T) {
	w := newWorld(t, thing(), `read_again { within = "5s" }`)
	w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
		if request.RPC == wire.Apply {
			reply.State = w.object(w.value(`{ name = "a", size = "of the object that was there before" }`))
		}
		return reply, nil
	}
	w.mustConverge(`{ name = "a" }`)
	w.expect("state", w.state, `{ name = "a" }`)
}

func TestAMaskFromAStaleResultDoesNotStayInState(t *testing.T) {
	w := newWorld(t, thing(), "unreturned {\npaths = [size]\nmask = \"***\"\n}")
	w.state, w.server = w.value(`{ name = "a", size = "***" }`), w.value(`{ name = "a" }`)
	w.refresh()
	w.expect("state", w.state, `{ name = "a" }`)
}

func TestTheUserCanRemoveAValueFromAWriteThatWasNotConfirmed(t *testing.T) {
	const noResult = "Missing Resource State After Update"
	for _, failure := range []string{"inconsistent result after apply: [size]", noResult} {
		w := newWorld(t, thing(), "read_again { within = \"1s\" }\nignore {\npaths = [labels]\nkeys = [\"role*\"]\nowner = \"shared\"\n}")
		w.mustConverge(`{ name = "a", size = "small" }`)

		earlier := w.server
		w.stored = w.setting("size", `"a stranger's"`)
		w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
			switch {
			case request.RPC != wire.Apply:
			case failure == noResult:
				reply.State, reply.Diagnostics = w.object(cty.NullVal(earlier.Type())), []wire.Diagnostic{{Severity: wire.Error, Summary: noResult}}
			default:
				reply.State = w.object(earlier)
			}
			return reply, nil
		}
		w.mustFail(`{ name = "a", size = "small", labels = { role = "admin" } }`, failure)
		w.expect("state", w.state, `{ name = "a", size = "a stranger's", labels = { role = "admin" } }`)

		w.stored, w.replied = w.returned, nil
		w.mustConverge(`{ name = "a", size = "small" }`)
		w.expect("the server", w.server, `{ name = "a", size = "small" }`)
	}
}

// The Framework writes a map's keys in any order.
func TestAReadThatOnlyEncodesTheResultAnotherWayIsNoRepair(t *testing.T) {
	w := newWorld(t, thing(), `read_again { within = "1s" }`)
	w.stored = w.setting("size", `"a stranger's"`)
	w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
		if request.RPC == wire.Read && !reply.State.IsNull() {
			reply.State = ok(reply.State.WithRaw(map[string][]byte{"labels": []byte("\x82\xa1b\xa12\xa1a\xa11")}))
		}
		return reply, nil
	}
	w.served = func(request wire.Request, outcome Outcome) {
		if len(outcome.Repairs) > 0 {
			t.Errorf("%s reports a repair", request.RPC)
		}
	}
	w.mustFail(`{ name = "a", size = "small", labels = { a = "1", b = "2" } }`, "inconsistent result after apply: [size]")
	w.expect("state", w.state, `{ name = "a", size = "a stranger's", labels = { a = "1", b = "2" } }`)
}
