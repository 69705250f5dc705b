package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/wire"
)

func TestANewSpellingIsAnEditUnlessItCanMeanNothing(t *testing.T) {
	for _, test := range []struct {
		verbs, before, after string
		written              bool
	}{
		{`equivalent "case" { paths = [body] }`, "a", "A", true},
		{`equivalent "whitespace" { paths = [body] }`, "a\nb", "a\n  b", true},
		{`equivalent "trim" { paths = [body] }`, "a", "a\n", true},
		{`equivalent "json" { paths = [body] }`, `{"v":1.1}`, `{"v":1.10}`, true},
		{`equivalent "yaml" { paths = [body] }`, "a: 1", "#cloud-config\na: 1", true},
		{"equivalent \"custom\" {\npaths = [body]\nform = substr(value, 0, 1)\n}", "ab", "ac", true},
		{yamlBody + `equivalent "quantity" { paths = [body.cpu] }`, "cpu: 1000m", "cpu: '1' # one", true},
		{`equivalent "quantity" { paths = [body] }`, "1000m", "1", false},
		{`equivalent "duration" { paths = [body] }`, "60s", "1m", false},
	} {
		w := newWorld(t, texts(), test.verbs)
		w.mustConverge(withBody("1", test.before))
		w.mustConverge(withBody("1", test.after))
		w.expect(test.verbs, w.server, withBody("1", map[bool]string{true: test.after, false: test.before}[test.written]))
	}
}

func TestACommentIsWrittenBesideForeignValues(t *testing.T) {
	for _, held := range []bool{false, true} {
		w := newWorld(t, texts(), yamlBody+ignoreOp)
		w.mustConverge(withBody("1", "a: 1\n"))
		w.server = w.value(withBody("1", "a: 1\nop: 1\n"))
		if held {
			w.state = w.server
		}
		w.mustConverge(withBody("1", "#cloud-config\na: 1\n"))
		w.expect(fmt.Sprint("held: ", held), w.server, withBody("1", "#cloud-config\na: 1\nop: 1\n"))

		// The operator writes its own layout, and that is no edit of the user's.
		w.server = w.value(withBody("1", "{op: 2, a: 1}"))
		w.refresh()
		if action := w.action(w.plan(w.value(withBody("1", "#cloud-config\na: 1\n")))); action != contract.NoOp {
			t.Errorf("held: %t: a foreign change plans %v", held, action)
		}
	}
}

func TestOnlyARespellingThatWouldReplaceIsLeftOut(t *testing.T) {
	w := newWorld(t, texts(), `equivalent "case" { paths = [body, step] }`)
	w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
		if request.RPC == wire.Plan && !request.Prior.IsNull() && string(request.Prior.Raw("body")) != string(reply.State.Raw("body")) {
			reply.RequiresReplace = []cty.Path{cty.GetAttrPath("body")}
		}
		return reply, nil
	}
	w.mustConverge(withBody("x", "a"))
	if got := w.warnings(withBody("x", "A")); !strings.Contains(got, "left an edit out of this plan: At body") {
		t.Error(got)
	}
	w.expect("the plan", w.sent(w.plan(w.value(withBody("X", "A"))).State), withBody("X", "a"))
	if plan := w.plan(w.value(withBody("x", "B"))); len(plan.RequiresReplace) == 0 {
		t.Error("another value must still force a replacement")
	}
}
