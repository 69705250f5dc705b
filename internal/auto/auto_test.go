package auto

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/repair"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
	"github.com/tfshim/tfshim/internal/wire"
)

func ok[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func fields() schema.Object {
	rules := schema.NestedAttribute(schema.List, schema.Object{"name": {Type: cty.String, Required: true}, "open": {Type: cty.Bool, Optional: true}})
	rules.Optional = true
	return schema.Object{
		"id":       {Type: cty.String, Computed: true},
		"size":     {Type: cty.Number, Optional: true},
		"tier":     {Type: cty.String, Optional: true, Computed: true},
		"tags":     {Type: cty.Map(cty.String), Optional: true},
		"tags_all": {Type: cty.Map(cty.String), Computed: true},
		"secrets":  {Type: cty.Map(cty.String), Computed: true, Sensitive: true},
		"revision": {Type: cty.Number, Computed: true},
		"manifest": {Type: cty.DynamicPseudoType, Optional: true},
		"object":   {Type: cty.DynamicPseudoType, Computed: true},
		"rules":    rules,
	}
}

// object reads the attributes of an object, written as in HCL. What is left out is null, and "" is no object.
func object(text string) wire.Object {
	if text == "" {
		return wire.Object{}
	}
	expression, mistakes := hclsyntax.ParseExpression([]byte("{"+text+"}"), "", hcl.InitialPos)
	written, unknowns := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	if mistakes.HasErrors() || unknowns.HasErrors() {
		panic(text)
	}
	attributes := map[string]cty.Value{}
	for name, field := range fields() {
		attributes[name] = cty.NullVal(field.Type)
		if written.Type().HasAttribute(name) {
			attributes[name] = ok(convert.Convert(written.GetAttr(name), field.Type))
		}
	}
	return ok(wire.NewObject(fields(), cty.ObjectVal(attributes)))
}

// serve has upstream answer each RPC with one object, and returns the RPCs that it got.
func serve(request wire.Request, answers map[wire.RPC]string, replans ...string) (repair.Outcome, []wire.RPC) {
	var calls []wire.RPC
	r := Resource{Provider: "example/test", Resource: repair.Resource{Schema: fields()}}
	r.Upstream = func(_ context.Context, request wire.Request) (wire.Reply, error) {
		calls = append(calls, request.RPC)
		return wire.Reply{State: object(answers[request.RPC])}, nil
	}
	r.ProviderConfig = func() (cty.Value, error) {
		return cty.ObjectVal(map[string]cty.Value{"default_tags": cty.MapVal(map[string]cty.Value{"owner": cty.StringVal("payments")})}), nil
	}
	r.Misfits = func(wire.Request, wire.Reply) (misfits []cty.Value) {
		for _, replan := range replans {
			misfits = append(misfits, ok(object(replan).Value()))
		}
		return misfits
	}
	request.Type = "test_thing"
	return ok(r.Serve(context.Background(), request)), calls
}

func described(outcome repair.Outcome) string {
	var repairs []string
	for _, made := range outcome.Repairs {
		repairs = append(repairs, string(made.Verb.Name)+" "+strings.Join(value.PathNames(made.Paths), " "))
	}
	return strings.Join(repairs, "; ")
}

func TestResults(t *testing.T) {
	const a, b = `{name = "a", open = null}`, `{name = "b", open = null}`
	const aClosed, bClosed, bOpen = `{name = "a", open = false}`, `{name = "b", open = false}`, `{name = "b", open = true}`
	for _, test := range []struct{ name, prior, config, planned, result, read, want string }{
		{name: "a stale value is accepted", prior: `revision = 1`, config: `size = 1`, planned: `size = 1, revision = 1`, result: `size = 1, revision = 2`, want: "accept revision"},
		{name: "a key beside the user's is accepted", config: `tags = {a = "1"}`, planned: `tags = {a = "1"}`, result: `tags = {a = "1", b = "2"}`, want: `accept tags["b"]`},
		{name: "a sensitive key is not named", prior: `secrets = {}`, config: ` `, planned: `secrets = {}`, result: `secrets = {k = "v"}`, want: "accept secrets"},
		{name: "a configured empty map may come back null", config: `tags = {}`, planned: `tags = {}`, result: ` `, want: "equivalent tags"},
		{
			name: "null may come back false beside a configured false", prior: `rules = [` + aClosed + `]`, config: `rules = [` + b + `,` + aClosed + `]`,
			planned: `rules = [` + b + `,` + aClosed + `]`, result: `rules = [` + bClosed + `,` + aClosed + `]`, want: "equivalent rules[0].open",
		},
		{name: "an unknown is read back", config: ` `, planned: `revision = unknown`, result: `revision = unknown`, read: `revision = 1`, want: "read_back revision"},

		{name: "a changed value stands", prior: `revision = 1`, config: `size = 9`, planned: `size = 9, revision = 1`, result: `size = 5, revision = 2`},
		{name: "a dropped 0 stands", config: `size = 0`, planned: `size = 0`, result: ` `},
		{name: "a dropped key stands", config: `tags = {a = "1"}`, planned: `tags = {a = "1"}`, result: `tags = {}`},
		{name: "an item beside the user's stands", config: `rules = [` + a + `]`, planned: `rules = [` + a + `]`, result: `rules = [` + a + `,` + b + `]`},
		{name: "another order stands", config: `rules = [` + a + `,` + b + `]`, planned: `rules = [` + a + `,` + b + `]`, result: `rules = [` + b + `,` + a + `]`},
		{name: "a removed key that is back stands", prior: `tags = {a = "1"}`, config: `tags = {}`, planned: `tags = {}`, result: `tags = {a = "1"}`},
		{name: "a removed value that is back as another stands", prior: `size = 1`, config: ` `, planned: ` `, result: `size = 0`},
		{name: "a default that was not restored stands", prior: `tier = "gold"`, config: ` `, planned: `tier = "free"`, result: `tier = "gold"`},
		{
			name: "a removal that was undone in an item that moved stands", prior: `rules = [` + a + `,` + bOpen + `]`,
			config: `rules = [` + b + `]`, planned: `rules = [` + b + `]`, result: `rules = [` + bOpen + `]`,
		},
		{
			name: "a value that a copy has lost stands", config: `tags = {a = "1"}`,
			planned: `tags = {a = "1"}, tags_all = {a = "1"}`, result: `tags = {a = "1"}, tags_all = {}`,
		},
		{
			name: "a removed key that a copy still has stands", prior: `tags = {a = "1"}, tags_all = {a = "1"}`, config: ` `,
			planned: `tags_all = {}`, result: `tags_all = {a = "1"}`,
		},
		{
			name: "a value that a mirror respelled and lost stands", config: `manifest = {spec = {cpu = "2000m"}}`,
			planned: `manifest = {spec = {cpu = "2000m"}}, object = {spec = {cpu = "2"}}`, result: `manifest = {spec = {cpu = "2000m"}}, object = {spec = {cpu = "1"}}`,
		},
		{name: "a configured value that is reported under another name stands", config: `size = 9`, planned: `size = 9, revision = 9`, result: `size = 9, revision = 5`},
		{name: "a planned key that is dropped stands", config: ` `, planned: `tags_all = {team = "web"}`, result: `tags_all = {}`},
		{name: "a planned map that is dropped stands", config: ` `, planned: `tags_all = {team = "web"}`, result: ` `},
		{
			name: "a value of the provider block that is cut stands", config: ` `,
			planned: `tags_all = {owner = "payments"}`, result: `tags_all = {owner = "pay"}`,
		},
		{name: "another id stands", prior: `id = "1"`, config: `size = 2`, planned: `id = "1", size = 2`, result: `id = "2", size = 2`},
		{name: "no object stands", config: `size = 1`, planned: `size = 1`},
		{name: "an unknown in an object that a Read does not find stands", config: ` `, planned: `revision = unknown`, result: `revision = unknown`},
		{name: "an unknown that is read back as a lost write stands", config: `size = 9`, planned: `size = 9`, result: `size = unknown`, read: `size = 5`},
	} {
		t.Run(test.name, func(t *testing.T) {
			request := wire.Request{RPC: wire.Apply, Prior: object(test.prior), Config: object(test.config), Planned: object(test.planned)}
			outcome, calls := serve(request, map[wire.RPC]string{wire.Apply: test.result, wire.Read: test.read})
			if got := described(outcome); got != test.want {
				t.Errorf("the repairs are %q, want %q", got, test.want)
			}
			reply := outcome.Reply
			state := cty.NullVal(fields().Type())
			if !reply.State.IsNull() {
				state = ok(reply.State.Value())
			}
			verdict := contract.JudgeApply(fields(), ok(request.Planned.Value()), contract.Reply{State: state, Legacy: reply.Legacy})
			if passes := verdict.Failure == ""; passes != (test.want != "") {
				t.Errorf("core's verdict is %v", verdict)
			}
			if isTrue := string(reply.State.Bytes()) == string(object(test.result).Bytes()); !isTrue && (test.want == "" || reply.Legacy) {
				t.Errorf("state gets %#v", state)
			}
			if warns := len(reply.Diagnostics) > 0; warns != reply.Legacy {
				t.Errorf("the diagnostics are %v", reply.Diagnostics)
			}
			if slices.Contains(calls[1:], wire.Apply) {
				t.Errorf("upstream got %v", calls)
			}
		})
	}
}

func TestAFailedUpdateKeepsOnlyThePriorBlanks(t *testing.T) {
	const rules = `rules = [{name = "a", open = null}, {name = "b", open = false}]`
	request := wire.Request{RPC: wire.Apply, Prior: object(rules), Config: object(`tags = {}, ` + rules), Planned: object(`tags = {}, ` + rules)}
	outcome, _ := serve(request, map[wire.RPC]string{wire.Apply: `size = 0, rules = [{name = "a", open = false}, {name = "b", open = null}]`})
	// The lost false stays lost, and the new empty map is not taken for written.
	want := object(`rules = [{name = "a", open = null}, {name = "b", open = null}]`)
	if got := ok(outcome.Reply.State.Value()); !got.RawEquals(ok(want.Value())) {
		t.Errorf("state gets %#v", got)
	}
}

func TestPrivateDataTellsSDKv2FromAPort(t *testing.T) {
	ported := Resource{Resource: repair.Resource{Schema: schema.Object{"id": {Type: cty.String, Optional: true, Computed: true}}}}
	for private, want := range map[string]bool{
		`null`: true, `{}`: true, `{"schema_version":"1"}`: true, `{"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0":{"create":1}}`: true,
		``: false, `{"etag":"IjEi"}`: false,
	} {
		if got := (call{Resource: ported, request: wire.Request{Private: []byte(private)}}).readsSDKv2(); got != want {
			t.Errorf("with %s, it is %t", private, got)
		}
	}
}

func TestReads(t *testing.T) {
	for _, test := range []struct{ name, prior, read, want string }{
		{"null stays for 0 and for an empty map", `tier = "a"`, `tier = "a", size = 0, tags = {}`, "equivalent tags; equivalent size"},
		{"an empty map stays for null", `tier = "a", tags = {}`, `tier = "a"`, "equivalent tags"},
		{"a 0 that is gone is drift", `size = 0`, ` `, ""},
		{"a key with no text is drift", `tags = {a = "1"}`, `tags = {a = "1", b = ""}`, ""},
		{"a computed value is as it is read", `size = 1`, `size = 1, revision = 0, tags_all = {}`, ""},
		{"an import is as it is read", `id = "1"`, `id = "1", size = 0`, ""},
		{
			"a false that is gone from another item is drift", `rules = [{name = "a", open = null}, {name = "b", open = false}]`,
			`rules = [{name = "a", open = false}, {name = "b", open = null}]`, "",
		},
	} {
		outcome, _ := serve(wire.Request{RPC: wire.Read, Prior: object(test.prior)}, map[wire.RPC]string{wire.Read: test.read})
		if got := described(outcome); got != test.want {
			t.Errorf("%s: the repairs are %q, want %q", test.name, got, test.want)
		}
	}
}

func TestPlans(t *testing.T) {
	const config = `size = unknown`
	for _, test := range []struct{ name, planned, replan, want string }{
		{"an unknown input that is planned as known", `size = 1`, "", "computed size"},
		{"only what moves", `size = unknown, revision = 1, tier = "a"`, `size = 2, revision = 2, tier = "a"`, "computed revision"},
		{"a computed map as a whole", `size = unknown, tags_all = {a = "1"}`, `size = 2, tags_all = {a = "2"}`, "computed tags_all"},
		{"one value in a dynamic object", `size = unknown, object = {a = {n = 1}, b = 1}`, `size = 2, object = {a = {n = 2}, b = 1}`, "computed object.a.n"},
		{"what holds a value of another type", `size = unknown, object = {a = {n = 1}, b = 1}`, `size = 2, object = {a = {n = "x"}, b = 1}`, "computed object.a"},
		{"never the id", `size = unknown, id = "1"`, `size = 2, id = "2"`, ""},
		{"never what the provider does not compute", `size = unknown`, `size = 2, tags = {a = "1"}`, ""},
	} {
		request := wire.Request{RPC: wire.Plan, Config: object(config), Planned: object(config)}
		outcome, calls := serve(request, map[wire.RPC]string{wire.Plan: test.planned}, slices.DeleteFunc([]string{test.replan}, func(text string) bool { return text == "" })...)
		if got := described(outcome); got != test.want || len(calls) != 1 {
			t.Errorf("%s: the repairs are %q, want %q, and upstream got %v", test.name, got, test.want, calls)
		}
	}
}
