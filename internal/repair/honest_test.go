package repair

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

// These tests are of what a repair must not hide.

func thing() schema.Object {
	fields := extras()
	fields["input"] = &schema.Field{Type: cty.DynamicPseudoType, Optional: true}
	fields["name"] = &schema.Field{Type: cty.String, Required: true}
	fields["size"] = &schema.Field{Type: cty.String, Optional: true}
	fields["all_labels"] = &schema.Field{Type: cty.Map(cty.String), Computed: true}
	return fields
}

const ignoreTheirs = "ignore {\npaths = [labels, all_labels]\nkeys = [\"theirs*\"]\n}"

func (w *world) setting(attribute, text string) func(cty.Value) cty.Value {
	value := w.value("{" + attribute + " = " + text + "}").GetAttr(attribute)
	return within(attribute, func(cty.Value) cty.Value { return value })
}

func (w *world) mustFail(config, want string) {
	w.t.Helper()
	if err := w.converge(w.value(config), w.value(config)); err == nil || !strings.Contains(err.Error(), want) {
		w.t.Errorf("got %v, want an error that says %q", err, want)
	}
}

func (w *world) failing(rpc wire.RPC, summary string) {
	w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
		if request.RPC == rpc {
			reply.Diagnostics = []wire.Diagnostic{{Severity: wire.Error, Summary: summary}}
		}
		return reply, nil
	}
}

func TestALostWriteStillFails(t *testing.T) {
	for _, test := range []struct{ name, verbs, attribute, written, stored string }{
		{"another quantity", `equivalent "quantity" { paths = [size] }`, "size", `"1000m"`, `"250m"`},
		{"a value that became empty", `equivalent "zero" { paths = [size] }`, "size", `"big"`, `null`},
		{"an item lost from a reordered list", `equivalent "order" { paths = [names] }`, "names", `["a", "b", "b"]`, `["b", "a", "a"]`},
		{"a list of empty texts that became empty", `equivalent "empty" { paths = [names] }`, "names", `[""]`, `[]`},
		{"an empty value inside the one that is named", `equivalent "omitted" { paths = [labels] }`, "labels", `{ a = "" }`, `null`},
		{"an item beside one that is not returned", "unreturned {\npaths = [names]\nwhere = item == \"a\"\n}", "names", `["a", "b"]`, `[]`},
		{"a block with content", `empty_blocks { paths = [option] }`, "option", `[{ on = true }]`, `[]`},
		{"a configured key that a rule names", ignoreTheirs, "labels", `{ theirs = "mine" }`, `{}`},
		{"a key beside a foreign one", ignoreTheirs, "labels", `{ mine = "1" }`, `{ mine = "2", theirs = "x" }`},
		{"a configured item that where names", "ignore {\npaths = [names]\nwhere = item == \"a\"\n}", "names", `["a", "b"]`, `["b"]`},
		{"a configured value under computed", "computed {\npaths = [size]\non = \"change\"\n}", "size", `"big"`, `"small"`},
		{"a value that is returned after all", `unreturned { paths = [size] }`, "size", `"big"`, `"small"`},
		{"a value that is not the mask", "unreturned {\npaths = [size]\nmask = \"***\"\n}", "size", `"big"`, `"****"`},
		{"a create under even_if_configured", "ignore {\npaths = [size]\neven_if_configured = true\n}", "size", `"big"`, `"small"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, thing(), test.verbs)
			w.stored = w.setting(test.attribute, test.stored)
			w.mustFail(`{ name = "a", `+test.attribute+" = "+test.written+" }", "inconsistent result after apply")
		})
	}
}

func TestALostResourceStaysLostUnderEveryVerb(t *testing.T) {
	for _, b := range bugs() {
		w := newWorld(t, thing(), strings.Replace(b.verb, "%s", cmp.Or(b.attribute, "names"), 1))
		w.mustConverge(`{ name = "a" }`)
		w.server = null(w.server)
		if w.refresh(); !w.state.IsNull() {
			t.Errorf("%s kept a resource that a Read did not find", b.name)
		}
		w.stored = null
		if err := w.apply(w.value(`{ name = "a" }`), w.value(`{ name = "a" }`)); err == nil || !w.state.IsNull() {
			t.Errorf("%s hid a create that returned nothing", b.name)
		}
	}
}

func TestAWriteThatOnlyThePlanShowsIsNotForeign(t *testing.T) {
	w := newWorld(t, thing(), ignoreTheirs)
	w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
		if request.RPC == wire.Plan {
			reply.State = ok(reply.State.With("all_labels", ok(request.Config.Get("labels"))))
		}
		return reply, nil
	}
	w.mustConverge(`{ name = "a", labels = { theirs = "1" } }`)
	w.mustConverge(`{ name = "a", labels = { theirs = "2" } }`)
	w.expect("the server", w.server, `{ name = "a", labels = { theirs = "2" }, all_labels = { theirs = "2" } }`)

	w.stored = w.setting("all_labels", `{ theirs = "2" }`)
	w.mustFail(`{ name = "a", labels = { theirs = "3" } }`, "all_labels")
}

func TestTheLegacyFlagWaivesOnlyOurOwnEdits(t *testing.T) {
	w := newWorld(t, thing(), "")
	w.mustConverge(`{ name = "a", labels = { theirs = "x" } }`)
	w.use(theirs("labels.theirs"))
	if plan := w.plan(w.value(`{ name = "b" }`)); !plan.Legacy {
		t.Fatal("a plan that keeps a foreign key needs the flag")
	}
	w.replied = func(_ wire.Request, reply wire.Reply) (wire.Reply, error) {
		reply.State = ok(reply.State.With("size", cty.StringVal("made up")))
		return reply, nil
	}
	if plan := w.plan(w.value(`{ name = "b" }`)); plan.Legacy {
		t.Error("the flag waived a violation of upstream's, at a path that no rule names")
	}
}

func TestARuleForOneKeyDoesNotWaiveItsMap(t *testing.T) {
	for _, verbs := range []string{"computed {\npaths = [labels.stamp]\non = \"change\"\n}", theirs("labels.stamp")} {
		for planned, valid := range map[string]bool{`{ mine = "b", stamp = "2" }`: true, `{ mine = "other", stamp = "2" }`: false} {
			fields := thing()
			fields["labels"].Computed = strings.HasPrefix(verbs, "computed")
			w := newWorld(t, fields, "")
			w.mustConverge(`{ name = "a", labels = { mine = "a", stamp = "1" } }`)
			w.use(verbs)
			replying(wire.Plan, func(w *world, attribute string, reply wire.Reply) wire.Reply {
				reply.State = w.object(w.setting(attribute, planned)(w.sent(reply.State)))
				return reply
			})(w, "labels")
			if plan := w.plan(w.value(`{ name = "b", labels = { mine = "b" } }`)); plan.Legacy != valid {
				t.Errorf("%s, planned as %s: the flag is %t", verbs, planned, plan.Legacy)
			}
		}
	}
}

func TestAFailedUpdateDoesNotRecordAnUnreturnedValue(t *testing.T) {
	for _, returned := range []string{`null`, `""`, `"new"`} {
		w := newWorld(t, thing(), `unreturned { paths = [size] }`)
		w.returned = w.setting("size", `""`)
		w.mustConverge(`{ name = "a", size = "old" }`)
		config := w.value(`{ name = "a", size = "new" }`)
		plan := w.plan(config)
		w.returned = w.setting("size", returned)
		w.failing(wire.Apply, "refused")
		w.expect("state", w.sent(w.serve(w.applying(config, plan)).State), `{ name = "a", size = "old" }`)
	}
}

func TestAnUpdateIsNotSentWhenTheForeignValuesCannotBeRead(t *testing.T) {
	w := newWorld(t, thing(), ignoreTheirs)
	w.mustConverge(`{ name = "a" }`)
	config := w.value(`{ name = "b" }`)
	plan := w.plan(config)
	w.failing(wire.Read, "throttled")
	if result := w.serve(w.applying(config, plan)); !result.Failed() || !result.State.IsNull() || result.Private != nil {
		t.Errorf("got %v, want errors alone, so that core keeps the prior object", result.Diagnostics)
	}
	w.expect("the server", w.server, `{ name = "a" }`)
}

func TestOnPlanErrorExcusesOnlyWhatItNames(t *testing.T) {
	named, other := wire.Diagnostic{Severity: wire.Error, Summary: "no type"}, wire.Diagnostic{Severity: wire.Error, Summary: "forbidden"}
	for _, test := range []struct {
		name        string
		diagnostics []wire.Diagnostic
		err         error
		excused     bool
	}{
		{"the diagnostic", []wire.Diagnostic{named}, nil, true},
		{"the status", nil, status.Error(codes.Unknown, "no type"), true},
		{"another diagnostic", []wire.Diagnostic{other}, nil, false},
		{"another diagnostic beside it", []wire.Diagnostic{named, other}, nil, false},
		{"a crash", nil, status.Error(codes.Unavailable, "no type"), false},
	} {
		w := newWorld(t, thing(), "on_plan_error {\nmessage = \"no type\"\nreplace_on = []\n}\ncomputed {\npaths = [output]\nfrom = input\n}")
		config := w.object(w.value(`{ name = "a", input = "x" }`))
		outcome, err := Resource{Schema: w.schema, Rules: w.rules, Upstream: func(context.Context, wire.Request) (wire.Reply, error) {
			return wire.Reply{Diagnostics: test.diagnostics}, test.err
		}}.Serve(t.Context(), wire.Request{RPC: wire.Plan, Config: config, Planned: config})
		if excused := err == nil && !outcome.Reply.Failed(); excused != test.excused {
			t.Errorf("%s: excused is %t", test.name, excused)
		}
	}
}

func TestStableKeepsUnknownsWhenAnythingElseChanges(t *testing.T) {
	w := newWorld(t, thing(), `stable { paths = [etag] }`)
	replying(wire.Plan, leavingUnknown)(w, "etag")
	w.mustConverge(`{ name = "a" }`)
	for _, config := range []string{`{ name = "b" }`, `{ name = unknown }`} {
		if w.sent(w.plan(w.value(config)).State).GetAttr("etag").IsKnown() {
			t.Errorf("etag is planned as known for %s", config)
		}
	}
}

func TestADamagedEnvelopeStopsTheApply(t *testing.T) {
	w := newWorld(t, thing(), "computed {\npaths = [etag]\non = \"change\"\n}")
	config := w.value(`{ name = "a" }`)
	plan := w.plan(config)
	plan.Private = plan.Private[:len(plan.Private)-1]
	result := w.serve(w.applying(config, plan))
	if !result.Failed() || slices.ContainsFunc(w.requests, func(r wire.Request) bool { return r.RPC == wire.Apply }) {
		t.Errorf("upstream was asked to apply; core got %v", result.Diagnostics)
	}
}

func TestAnEnvelopeIsUndoneWithNoRules(t *testing.T) {
	w := newWorld(t, thing(), "computed {\npaths = [output]\non = \"change\"\nfrom = input\n}")
	config := w.value(`{ name = "a", input = "x" }`)
	plan := w.plan(config)
	w.use("")
	w.serve(w.applying(config, plan))
	if got := w.requests[len(w.requests)-1]; string(got.Private) != "upstream's" || got.Planned.HasUnknown() {
		t.Errorf("upstream got the private data %q, or an unknown of ours", got.Private)
	}
}

func TestAPlanWithUnknownItemsFitsItsReplanInAnyOrder(t *testing.T) {
	for _, final := range []string{`["b", "a"]`, `["c", "a"]`} {
		w := newWorld(t, thing(), `equivalent "order" { paths = [names] }`)
		w.mustConverge(`{ name = "a", names = ["a", "b"] }`)
		if err := w.converge(w.value(`{ name = "b", names = [unknown, "a"] }`), w.value(`{ name = "b", names = `+final+` }`)); err != nil {
			t.Errorf("%s: %v", final, err)
		}
	}
}

func TestARemovedEmptyBlockMayComeBackInAnotherSpelling(t *testing.T) {
	w := newWorld(t, thing(), `empty_blocks { paths = [option] }`)
	w.mustConverge(`{ name = "a", option = [{}] }`)
	w.stored = w.setting("option", `[{ on = false }]`)
	w.mustConverge(`{ name = "b" }`)
}
