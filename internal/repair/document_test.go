package repair

import (
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

func texts() schema.Object {
	return schema.Object{
		"step": {Type: cty.String, Required: true}, "body": {Type: cty.String, Optional: true},
		"files": {Type: cty.Map(cty.String), Optional: true}, "values": {Type: cty.List(cty.String), Optional: true},
	}
}

func withBody(step, body string) string { return fmt.Sprintf("{step = %q, body = %q}", step, body) }

const (
	jsonBody = "document \"json\" { paths = [body] }\n"
	yamlBody = "document \"yaml\" { paths = [body] }\n"
	ignoreOp = "ignore {\npaths = [body]\nkeys = [\"op*\"]\nowner = \"others\"\n}\n"
	nodes    = "ignore {\npaths = [body]\nwhere = item.kind == \"node\"\nowner = \"others\"\n}\n"
)

func theirs(paths string) string { return "ignore {\npaths = [" + paths + "]\nowner = \"others\"\n}\n" }

func TestAnUpdateOfADocumentKeepsWhatOthersOwn(t *testing.T) {
	for _, test := range []struct{ name, verbs, created, onServer, updated, want string }{
		{"keys, a null among them", jsonBody + ignoreOp, `{"z":1,"a":2}`, `{"a":2,"op":1.0,"z":1,"op2":null}`, `{"z":3,"a":2}`, `{"z":3,"a":2,"op":1.0,"op2":null}`},
		{"a key in an object that we lack", jsonBody + theirs("body.log.op"), `{"a":1}`, `{"a":1,"log":{"op":1}}`, `{"a":2}`, `{"a":2,"log":{"op":1}}`},
		{"an empty string", jsonBody + ignoreOp, ``, `{"op":1}`, ``, `{"op":1}`},
		{"comments and line ends", yamlBody + ignoreOp, "a: 1\n", "a: 1\nop: 'on'\n", "\ufeff# why\r\na: 2\r\n", "\ufeff# why\r\na: 2\r\nop: 'on'\r\n"},
		{"items", yamlBody + nodes, "[]", "- kind: node\n", "- kind: user # me\n", "- kind: node\n- kind: user # me\n"},
		{"a second document", yamlBody + nodes, "kind: user\n", "kind: user\n---\nkind: node\n", "kind: admin\n", "kind: admin\n---\nkind: node\n"},
		{
			"values in items that move", jsonBody + theirs("body.op") + "items {\npaths = [body]\nkey = [m.id]\n}",
			`[{"m":{"id":1}},{"m":{"id":2}}]`, `[{"m":{"id":1},"op":"a"},{"m":{"id":2},"op":"b"}]`,
			`[{"m":{"id":2},"x":1},{"m":{"id":3}}]`, `[{"m":{"id":2},"x":1,"op":"b"},{"m":{"id":3}}]`,
		},
		{
			"a value that follows the server", jsonBody + "ignore {\npaths = [body.n]\neven_if_configured = true\n}",
			`{"n":1,"a":1}`, `{"n":7,"a":1}`, `{"n":2,"a":2}`, `{"n":7,"a":2}`,
		},
		{
			"a document in a document", yamlBody + "document \"json\" { paths = [body.inner] }\n" + theirs("body.inner.op"),
			"inner: '{\"a\":1}'\n", "inner: '{\"op\":1, \"a\":1}'\n", "inner: '{\"a\":2}'\n", "inner: \"{\\\"a\\\":2,\\\"op\\\":1}\"\n",
		},
	} {
		for _, held := range []string{"hidden", "in state"} {
			t.Run(test.name+", "+held, func(t *testing.T) {
				w := newWorld(t, texts(), test.verbs)
				w.mustConverge(withBody("1", test.created))
				w.server = w.value(withBody("1", test.onServer))
				if held == "in state" {
					w.state = w.server
				}
				w.mustConverge(withBody("1", test.created))
				// A text from before the rule looks edited, and costs one update.
				if held == "hidden" {
					w.expect("the server after a no-op", w.server, withBody("1", test.onServer))
				}
				if held == "hidden" && !strings.Contains(test.verbs, "even_if") {
					w.expect("state", w.state, withBody("1", test.created))
				}
				w.mustConverge(withBody("2", test.updated))
				w.expect("the server", w.server, withBody("2", test.want))
			})
		}
	}
}

func TestOnlyTheNamedDifferencesInADocumentAreExcused(t *testing.T) {
	const written = `{"list": ["a", "b"], "name": "x", "secret": "s"}`
	for _, test := range []struct {
		verbs, stored string
		excused       bool
	}{
		{"", `{"secret":"s","name":"x","list":["a","b"]}`, true},
		{"", `{"secret":"s","name":"X","list":["a","b"]}`, false},
		{"", `{"list": [`, false},
		{"", `{"list": ["a", "b"], "name": "y", "name": "x", "secret": "s"}`, false},
		{`equivalent "order" { paths = [body] }`, `{"secret":"s","name":"x","list":["b","a"]}`, true},
		{`equivalent "case" { paths = [body.name] }`, `{"secret":"s","name":"X","list":["a","b"]}`, true},
		{`equivalent "case" { paths = [body.name] }`, `{"secret":"S","name":"X","list":["a","b"]}`, false},
		{`unreturned { paths = [body.secret] }`, `{"name":"x","list":["a","b"]}`, true},
		{`unreturned { paths = [body.secret] }`, `{"list":["a","b"]}`, false},
		{"unreturned {\npaths = [body.list]\nwhere = item == \"a\"\n}", `{"secret":"s","name":"x","list":["b"]}`, true},
		{"unreturned {\npaths = [body.list]\nwhere = item == \"a\"\n}", `{"secret":"s","name":"x","list":[]}`, false},
		{`ignore { paths = [body.name] }`, `{"secret":"s","name":"y","list":["a","b"]}`, false},
	} {
		w := newWorld(t, texts(), jsonBody+test.verbs)
		w.stored = w.setting("body", fmt.Sprintf("%q", test.stored))
		config := w.value(withBody("1", written))
		if err := w.converge(config, config); (err == nil) != test.excused {
			t.Errorf("%s, stored as %s: %v", test.verbs, test.stored, err)
		} else if test.excused {
			w.expect("state", w.state, withBody("1", written))
		}
	}
}

func TestDocumentsInAListAndUnderAKeyThatWeLack(t *testing.T) {
	w := newWorld(t, texts(), "document \"yaml\" { paths = [values, files.a] }\nignore { paths = [values.op, files.a.op] }\nitems {\npaths = [values]\nkey = []\n}")
	w.mustConverge(`{step = "1", values = ["a: 1", "b: 1"]}`)
	w.server = w.value(`{step = "1", values = ["{a: 1}", "b: 1\nop: 1"], files = {a = "op: 2"}}`)
	w.mustConverge(`{step = "1", values = ["a: 1", "b: 1"]}`)
	w.mustConverge(`{step = "2", values = ["a: 1", "b: 2"]}`)
	w.expect("the server", w.server, `{step = "2", values = ["a: 1", "b: 2\nop: 1\n"], files = {a = "op: 2"}}`)
}

func TestADocumentThatCannotBeOpenedIsNamedAndNotWrittenOver(t *testing.T) {
	const twice = `{"canary":1,"canary":2}`
	w := newWorld(t, texts(), jsonBody+ignoreOp)
	w.mustConverge(withBody("1", `{"a":1}`))
	w.server = w.value(withBody("1", `{"a":1,"op":1}`))
	if got := w.warnings(withBody("1", twice)); !strings.Contains(got, "The document in body has a key twice.") || strings.Contains(got, "canary") {
		t.Error(got)
	}
	w.mustFail(withBody("1", twice), "cannot merge them into your document")

	config := w.value(withBody("2", `{"a":2}`))
	plan := w.plan(config)
	w.server = w.value(withBody("1", `{"a":1,"op":1,"op":2}`))
	if result := w.serve(w.applying(config, plan)); !result.Failed() {
		t.Error("a text that nobody was shown was written over")
	}
	w.mustConverge(withBody("2", `{"a":2}`))
}

func TestAPathPastAnUndeclaredStringShowsTheLineToAdd(t *testing.T) {
	for verbs, want := range map[string]bool{
		`ignore { paths = [files["a.json"].op] }`: true, `ignore { paths = ["files.**.op"] }`: false, `ignore { paths = [files.plain.op] }`: false,
		"ignore { paths = [files[\"a.json\"].op] }\ndocument \"json\" { paths = [files.*] }": false,
	} {
		w := newWorld(t, texts(), verbs)
		w.mustConverge(`{step = "1", files = {"a.json" = "{}", plain = "x"}}`)
		got := w.warnings(`{step = "2", files = {"a.json" = "{}", plain = "x"}}`)
		if strings.Contains(got, "past a string") != want || want && !strings.Contains(got, `document "json" { paths = [files["a.json"]] }`) {
			t.Errorf("%s: %s", verbs, got)
		}
	}
}

func TestAFormDecidesWhatIsTheSame(t *testing.T) {
	for _, test := range []struct {
		form, written, stored string
		same                  bool
	}{
		{`trimsuffix(value, ".")`, "a.test", "a.test.", true},
		{`trimsuffix(value, ".")`, "a.test", "b.test.", false},
		{`sort(split(",", replace(value, "/\\s/", "")))`, "b, a", "a,b", true},
		{`regex("^v(\\d)", value)[0]`, "v1.0", "v1", true},
		{`regex("^v(\\d)", value)[0]`, "1", "v1", false},
		{`regex("^v", value)`, "x", "y", false},
		{`value == "" ? "" : null`, "x", "y", false},
	} {
		w := newWorld(t, texts(), "equivalent \"custom\" {\npaths = [body]\nform = "+test.form+"\n}")
		w.stored = w.setting("body", fmt.Sprintf("%q", test.stored))
		config := w.value(withBody("1", test.written))
		if err := w.converge(config, config); (err == nil) != test.same {
			t.Errorf("%s on %s and %s: %v", test.form, test.written, test.stored, err)
		}
	}
}

func TestAValuePlannedAsNullIsShownOnlyWhereCoreWouldRejectThat(t *testing.T) {
	for _, legacy := range []bool{false, true} {
		w := newWorld(t, texts(), `unreturned { paths = [body] }`)
		replying(wire.Plan, func(w *world, attribute string, reply wire.Reply) wire.Reply {
			reply.State, reply.Legacy = w.object(within(attribute, null)(w.sent(reply.State))), legacy
			return reply
		})(w, "body")
		if got := w.warnings(withBody("1", "x")); strings.Contains(got, "did not plan") == legacy {
			t.Errorf("legacy is %t: %s", legacy, got)
		}
		if !legacy {
			w.mustConverge(withBody("1", "x"))
			w.expect("the server", w.server, withBody("1", "x"))
		}
	}
}

func TestKindsReadTheBareScalarsOfADocument(t *testing.T) {
	const day = "equivalent \"custom\" {\npaths = [body.v]\nform = substr(value, 0, 10)\n}"
	for _, test := range []struct {
		verbs, written, stored string
		same                   bool
	}{
		{day, "2030-01-02", "2030-01-02T00:00:00Z", true},
		{day, "2030-01-02", "2031-05-05", false},
		{day, "!ImportValue a", "!ImportValue b", false},
		{`equivalent "timestamp" { paths = [body.v] }`, "2030-01-02T03:00:00Z", "2030-01-02T04:00:00+01:00", true},
		{`equivalent "timestamp" { paths = [body.v] }`, "2030-01-02T03:00:00Z", "2030-01-02T04:00:00Z", false},
		{"equivalent \"duration\" {\npaths = [body.v]\nunit = \"s\"\n}", "720h", "2592000", true},
	} {
		w := newWorld(t, texts(), yamlBody+test.verbs)
		w.stored = w.setting("body", fmt.Sprintf("%q", "v: "+test.stored))
		config := w.value(withBody("1", "v: "+test.written))
		if err := w.converge(config, config); (err == nil) != test.same {
			t.Errorf("%s on %s and %s: %v", test.verbs, test.written, test.stored, err)
		}
	}
}

func TestStableSettlesWhatIsMadeUpAndNoRemoval(t *testing.T) {
	fields := texts()
	fields["files"].Computed = true
	fields["token"] = &schema.Field{Type: cty.String, Computed: true}
	w := newWorld(t, fields, "stable {\npaths = [body, files, token]\neven_if_known = true\n}")
	for _, config := range []string{`{step = "1", body = "x", files = {a = 1, b = 1}}`, `{step = "1", body = "x", files = {a = 1}}`, `{step = "1", files = {a = 1}}`} {
		w.mustConverge(config)
		w.expect("the server", w.server, config)
	}
	w.replied = func(_ wire.Request, reply wire.Reply) (wire.Reply, error) {
		reply.State = w.object(w.setting("token", `"new"`)(w.sent(reply.State)))
		return reply, nil
	}
	if action := w.action(w.plan(w.value(`{step = "1", files = {a = 1}}`))); action != contract.NoOp {
		t.Errorf("a value that is made up plans %v", action)
	}
}

func TestAnotherShapeIsNotWrittenOverHiddenValues(t *testing.T) {
	for _, test := range []struct{ verbs, created, onServer, updated string }{
		{"ignore {\npaths = [body.s]\nwhere = item.kind == \"node\"\n}", `{"s":[{"kind":"user"}]}`, `{"s":[{"kind":"user"},{"kind":"node"}]}`, `{"s":{"kind":"user"}}`},
		{"ignore { paths = [body.log.op] }", `{"log":{"a":1}}`, `{"log":{"a":1,"op":1}}`, `{"log":"off"}`},
		{ignoreOp, `{"a":1}`, `{"a":1,"op":1}`, `[]`},
	} {
		w := newWorld(t, texts(), jsonBody+test.verbs)
		w.mustConverge(withBody("1", test.created))
		w.server = w.value(withBody("1", test.onServer))
		w.mustFail(withBody("1", test.updated), "cannot merge them into your document")
		w.expect("the server", w.server, withBody("1", test.onServer))

		w.server = w.value(withBody("1", test.created))
		w.mustConverge(withBody("1", test.updated))
	}
}

func TestNoKeyInsideADocumentIsShown(t *testing.T) {
	w := newWorld(t, texts(), jsonBody+ignoreOp)
	w.server = w.value(withBody("1", `{"a":1,"opcanary":1}`))
	w.state = w.server
	w.served = func(_ wire.Request, outcome Outcome) {
		if got := fmt.Sprint(outcome.Repairs); strings.Contains(got, "canary") {
			t.Error(got)
		}
	}
	if got := w.warnings(withBody("1", `{"a":2}`)); !strings.Contains(got, "on t: body") || strings.Contains(got, "canary") {
		t.Error(got)
	}
}
