package repair

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/wire"
)

func lists() schema.Object {
	optional, required := &schema.Field{Type: cty.String, Optional: true}, &schema.Field{Type: cty.String, Required: true}
	once := schema.NestedBlock(schema.List, schema.Object{"name": optional, "theirs": optional})
	once.Once = true
	return schema.Object{
		"step": required, "once": once,
		"named": schema.NestedBlock(schema.List, schema.Object{"name": optional, "a": optional, "theirs": optional}),
		"ports": schema.NestedBlock(schema.Set, schema.Object{"port": required, "protocol": required, "a": optional, "theirs": optional}),
		"plain": schema.NestedBlock(schema.List, schema.Object{"a": optional, "b": optional, "theirs": optional}),
		"bag":   schema.NestedBlock(schema.Set, schema.Object{"a": optional, "theirs": optional}),
	}
}

const (
	ignoreTheirsInItems = "ignore {\npaths = [once.theirs, named.theirs, ports.theirs, plain.theirs, bag.theirs]\nowner = \"others\"\n}\n"
	cannotTell          = "cannot tell which item is which"
)

func (w *world) warnings(config string) string {
	w.refresh()
	var texts []string
	for _, d := range w.plan(w.value(config)).Diagnostics {
		texts = append(texts, d.Summary+": "+d.Detail)
	}
	return strings.Join(texts, "\n")
}

func TestAForeignValueStaysWithItsItem(t *testing.T) {
	for _, test := range []struct{ name, verbs, list, created, onServer, updated, want string }{
		{
			"a name outvotes values that two items trade", "", "named", `{name = "x", a = "1"}, {name = "y", a = "2"}`,
			`{name = "x", a = "1", theirs = "X"}, {name = "y", a = "2", theirs = "Y"}`, `{name = "y", a = "1"}, {name = "x", a = "2"}`,
			`{name = "y", a = "1", theirs = "Y"}, {name = "x", a = "2", theirs = "X"}`,
		},
		{"a lone item with another name is new", "", "named", `{name = "x"}`, `{name = "x", theirs = "X"}`, `{name = "y"}`, `{name = "y"}`},
		{"a block that occurs once has no other identity", "", "once", `{name = "x"}`, `{name = "x", theirs = "X"}`, `{name = "y"}`, `{name = "y", theirs = "X"}`},
		{
			"an empty key says the same", "items {\npaths = [named]\nkey = []\n}", "named",
			`{name = "x"}`, `{name = "x", theirs = "X"}`, `{name = "y"}`, `{name = "y", theirs = "X"}`,
		},
		{
			"a key is compared under its spellings", `equivalent "case" { paths = [named.name] }`, "named",
			`{name = "x"}`, `{name = "X", theirs = "X"}`, `{name = "y"}, {name = "x"}`, `{name = "y"}, {name = "x", theirs = "X"}`,
		},
		{
			"a shared name gives way to the content", "", "named", `{name = "x", a = "1"}, {name = "x", a = "2"}`,
			`{name = "x", a = "1", theirs = "1"}, {name = "x", a = "2", theirs = "2"}`, `{name = "x", a = "2"}`, `{name = "x", a = "2", theirs = "2"}`,
		},
		{
			"required attributes are a key", "", "ports", `{port = "53", protocol = "tcp"}, {port = "53", protocol = "udp"}`,
			`{port = "53", protocol = "tcp", theirs = "T"}, {port = "53", protocol = "udp", theirs = "U"}`,
			`{port = "53", protocol = "udp", a = "1"}, {port = "54", protocol = "tcp"}`,
			`{port = "53", protocol = "udp", a = "1", theirs = "U"}, {port = "54", protocol = "tcp"}`,
		},
		{
			"a declared key wins over a name", "items {\npaths = [named]\nkey = [a]\n}", "named",
			`{name = "x", a = "1"}`, `{name = "x", a = "1", theirs = "X"}`, `{name = "x", a = "2"}, {name = "y", a = "1"}`,
			`{name = "x", a = "2"}, {name = "y", a = "1", theirs = "X"}`,
		},
		{
			"a null part of a declared key is a value too", "items {\npaths = [plain]\nkey = [a, b]\n}", "plain",
			`{a = "1", b = "2"}`, `{a = "1", b = "2", theirs = "X"}`, `{a = "1"}`, `{a = "1"}`,
		},
		{
			"under an empty key an edited item stays in its position", "items {\npaths = [plain]\nkey = []\n}", "plain", `{a = "1"}, {a = "2"}`,
			`{a = "1", theirs = "1"}, {a = "2", theirs = "2"}`, `{a = "1"}, {a = "3"}`, `{a = "1", theirs = "1"}, {a = "3", theirs = "2"}`,
		},
		{"with nothing to cross, no key is needed", "", "plain", `{a = "1"}, {a = "2"}`, `{a = "1"}, {a = "2"}`, `{a = "3"}, {a = "4"}`, `{a = "3"}, {a = "4"}`},
		{
			"two foreign items agree on all that where reads", "ignore {\npaths = [plain]\nwhere = item.a == \"node\"\nowner = \"others\"\n}", "plain", `{a = "1"}`,
			`{a = "node", b = "1"}, {a = "1"}, {a = "node", b = "2"}`, `{a = "1"}, {a = "2"}`, `{a = "node", b = "1"}, {a = "1"}, {a = "node", b = "2"}, {a = "2"}`,
		},
		{"an edited item without a key stops the update", "", "plain", `{a = "1"}, {a = "2"}`, `{a = "1"}, {a = "2", theirs = "2"}`, `{a = "1"}, {a = "3"}`, cannotTell},
		{"so do two", "", "plain", `{a = "1"}, {a = "2"}`, `{a = "1", theirs = "1"}, {a = "2"}`, `{a = "3"}, {a = "4"}`, cannotTell},
		{"so does one of a set", "", "bag", `{a = "1"}`, `{a = "1", theirs = "1"}`, `{a = "3"}`, cannotTell},
		{"and one that has left its position", "", "plain", `{a = "1"}, {a = "2"}`, `{a = "1", theirs = "1"}, {a = "2"}`, `{a = "2"}, {a = "3"}`, cannotTell},
	} {
		for _, held := range []string{"hidden", "in state"} {
			t.Run(test.name+", "+held, func(t *testing.T) {
				object := func(step, items string) string { return `{step = "` + step + `", ` + test.list + " = [" + items + "]}" }
				w := newWorld(t, lists(), ignoreTheirsInItems+test.verbs)
				w.mustConverge(object("1", test.created))
				w.server = w.value(object("1", test.onServer))
				if held == "in state" {
					w.state = w.server
				}
				w.mustConverge(object("1", test.created))
				if test.want == cannotTell {
					w.mustFail(object("2", test.updated), cannotTell)
					w.expect("the server", w.server, object("1", test.onServer))
					return
				}
				w.mustConverge(object("2", test.updated))
				w.expect("the server", w.server, object("2", test.want))
			})
		}
	}
}

func TestAnUnknownKeyStopsThePlanOnlyIfAValueWouldCross(t *testing.T) {
	first, final := `{step = "1", named = [{name = unknown}]}`, `{step = "1", named = [{name = "y"}, ]}`
	for state, want := range map[string]bool{`{name = "x"}`: false, `{name = "x", theirs = "X"}`: true} {
		w := newWorld(t, lists(), ignoreTheirsInItems)
		w.server = w.value(`{step = "1", named = [` + state + `]}`)
		w.state = w.server
		err := w.converge(w.value(first), w.value(final))
		if stopped := err != nil && strings.Contains(err.Error(), "not known until apply"); stopped != want || err != nil && !want {
			t.Errorf("%s: %v", state, err)
		}
	}
}

func TestAnUpdateWarnsOfWhatItsPlanCannotShow(t *testing.T) {
	const resent, renamed = "tfshim must apply this update", "renamed item for a new one: This update removes an item of named"
	for _, test := range []struct {
		verbs, items string
		want         []string
	}{
		{ignoreTheirsInItems, `{name = "x", a = "1"}`, nil},
		{ignoreTheirsInItems, `{name = "x", a = "2"}`, []string{resent}},
		{ignoreTheirsInItems, `{name = "y", a = "1"}`, []string{resent, renamed}},
		{ignoreTheirsInItems, ``, []string{resent}},
		{"ignore {\npaths = [named.theirs]\nresend = false\n}", `{name = "x", a = "2"}`, nil},
		{"ignore {\npaths = [named]\nwhere = item.name == \"z\"\n}", `{name = "y", a = "1"}`, []string{resent}},
		{"unreturned { paths = [named.a] }", `{name = "x"}`, []string{"may stay on the server"}},
		{"unreturned { paths = [named.a] }", ``, nil},
		{"unreturned {\npaths = [named]\nwhere = item.name == \"x\"\n}", ``, []string{"may stay on the server"}},
	} {
		w := newWorld(t, lists(), test.verbs)
		w.mustConverge(`{step = "1", named = [{name = "x", a = "1"}]}`)
		got := w.warnings(`{step = "1", named = [` + test.items + `]}`)
		for _, text := range []string{resent, renamed, "may stay on the server"} {
			if strings.Contains(got, text) != slices.Contains(test.want, text) {
				t.Errorf("%s to [%s], about %q:\n%s", test.verbs, test.items, text, got)
			}
		}
	}
}

func TestAnUnreturnedItemKeepsItsPlaceBehindAForeignItemThatTheServerMoves(t *testing.T) {
	w := newWorld(t, thing(), "ignore {\npaths = [names]\nwhere = item == \"theirs\"\nowner = \"others\"\n}\nunreturned {\npaths = [names]\nwhere = item == \"secret\"\n}")
	w.state = w.value(`{ name = "a", names = ["first", "theirs", "last"] }`)
	w.server = w.state
	w.stored = w.setting("names", `["first", "last", "theirs"]`)
	config := w.value(`{ name = "a", names = ["first", "secret", "last"] }`)
	if err := w.apply(config, config); err != nil {
		t.Fatal(err)
	}
	w.expect("state", w.state, `{ name = "a", names = ["first", "theirs", "secret", "last"] }`)
}

func TestAKeyThatTheServerLacksIsNotInvented(t *testing.T) {
	for name, echo := range map[string]func(string) string{"empty": func(string) string { return "" }, "respelled": strings.ToUpper} {
		w := newWorld(t, thing(), "ignore {\npaths = [labels]\nkeys = [\"absent\", \"blank\", \"there\"]\n}")
		w.mustConverge(`{name = "a", labels = {mine = "1"}}`)
		w.server = w.value(`{name = "a", labels = {mine = "1", blank = "", there = "x"}}`)
		w.replied = func(request wire.Request, reply wire.Reply) (wire.Reply, error) {
			if request.RPC == wire.Read {
				labels := w.server.GetAttr("labels").AsValueMap()
				for key, v := range w.sent(request.Prior).GetAttr("labels").AsValueMap() {
					if _, has := labels[key]; !has {
						labels[key] = cty.StringVal(echo(v.AsString()))
					}
				}
				reply.State = ok(reply.State.With("labels", cty.MapVal(labels)))
			}
			return reply, nil
		}
		w.mustConverge(`{name = "b", labels = {mine = "1"}}`)
		w.expect(name, w.server, `{name = "b", labels = {mine = "1", blank = "", there = "x"}}`)
	}
}

func TestTheKeysOfASensitiveMapAreNotShown(t *testing.T) {
	fields := thing()
	fields["labels"].Sensitive = true
	w := newWorld(t, fields, "ignore {\npaths = [labels]\nkeys = [\"*\"]\nowner = \"others\"\n}")
	w.server = w.value(`{name = "a", labels = {canary = "1"}}`)
	w.state = w.server
	w.served = func(_ wire.Request, outcome Outcome) {
		for _, repair := range outcome.Repairs {
			if slices.ContainsFunc(slices.Concat(repair.Paths, repair.Kept), func(path cty.Path) bool { return len(path) > 1 }) {
				t.Errorf("a repair names %#v", repair.Paths)
			}
		}
	}
	if got := w.warnings(`{name = "b"}`); !strings.Contains(got, "on t: labels") || strings.Contains(got, "canary") {
		t.Error(got)
	}
}

func TestAReadDoesNotHideTheUsersItemBehindAForeignOne(t *testing.T) {
	w := newWorld(t, lists(), "ignore {\npaths = [plain]\nwhere = startswith(item.a, \"mesh\")\nowner = \"shared\"\n}")
	w.mustConverge(`{step = "1", plain = [{a = "mesh-mine", b = "1"}]}`)
	w.server = w.value(`{step = "1", plain = [{a = "mesh-theirs"}, {a = "mesh-mine", b = "edited"}]}`)
	w.refresh()
	w.expect("state", w.state, `{step = "1", plain = [{a = "mesh-theirs"}, {a = "mesh-mine", b = "edited"}]}`)
	w.mustConverge(`{step = "2"}`)
	w.expect("the server", w.server, `{step = "2"}`)
}

func TestAReadLendsNoSpellingToAnItemWithAnotherKey(t *testing.T) {
	w := newWorld(t, lists(), "items {\npaths = [plain]\nkey = [a]\n}\nequivalent \"case\" { paths = [plain.b] }")
	w.mustConverge(`{step = "1", plain = [{a = "kept", b = "udp"}, {a = "old", b = "tcp"}]}`)
	w.server = w.value(`{step = "1", plain = [{a = "kept", b = "UDP"}, {a = "new", b = "TCP"}]}`)
	w.refresh()
	w.expect("state", w.state, `{step = "1", plain = [{a = "kept", b = "udp"}, {a = "new", b = "TCP"}]}`)
}
