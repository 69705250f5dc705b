package explain

import (
	"errors"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/shop"
	"github.com/tfshim/tfshim/internal/state"
)

// twoItems is a state with the instance of these tests, which is tainted, and a neighbour.
func twoItems() (state.State, error) {
	return state.Parse([]byte(`{"version": 4, "resources": [{"mode": "managed", "type": "shop_item", "name": "all", "provider": "provider[\"` + shop.Provider + `\"]",
		"instances": [{"index_key": "it's", "status": "tainted", "attributes": {"id": "1", "name": "a"}}, {"index_key": "b", "attributes": {"id": "2", "name": "b"}}]}]}`))
}

func TestTheirs(t *testing.T) {
	const (
		pair   = `manifest = {c = [{name = "x", image = "1"}, {name = "y", image = "1"}]}`
		bumped = `manifest = {c = [{name = "x", image = "2"}, {name = "y", image = "1"}]}`
	)
	for _, test := range []struct{ name, stored, read, config, want string }{
		{"a configured value that a Read changed", `size = 2`, `size = 7`, `size = 2`, `ignore { paths = [size] even_if_configured = true }`},
		{"an item beside an edit of another attribute", `size = 2`, `size = 2, ports = ["probe"]`, `size = 3`, `ignore { paths = [ports] where = item == "probe" }`},
		{"a value that nobody configures", ``, `size = 7`, ``, `ignore { paths = [size] }`},
		{"a value that the user edited too", `size = 2`, `size = 7`, `size = 3`, ""},
		{"a value that the user removed", `size = 2`, `size = 2`, ``, ""},
		{"an item that the user removed", `ports = ["a", "b"]`, `ports = ["a", "b"]`, `ports = ["a"]`, ""},
		{"an item beside one that the user renamed", `ports = ["a"]`, `ports = ["a", "probe"]`, `ports = ["b"]`, ""},
		{"a value that someone deleted", `size = 2`, ``, `size = 2`, ""},
		{"a value in one of several items", pair, bumped, pair, ""},
	} {
		const named = `id = "1", name = "a", `
		w := walks{{shop.Read(named+test.stored, named+test.read), shop.Plan(named+test.read, `name = "a", `+test.config, named+test.config)}}
		got := w.explainWith(shop.Fields(), "", Options{Theirs: true, State: twoItems})
		if test.want == "" && got.Rules != "" || test.want != "" && !strings.HasSuffix(oneLine(got.Rules), `when = name == "a" `+test.want+" } }") {
			t.Errorf("%s: %v", test.name, got)
		}
		if plain := w.explain(""); plain.Rules != "" || test.want != "" && !strings.Contains(plain.String(), "--theirs") {
			t.Errorf("%s, without the flag: %v", test.name, plain)
		}
		noState := func() (state.State, error) { return state.State{}, errors.New("locked") }
		if blind := w.explainWith(shop.Fields(), "", Options{Theirs: true, State: noState}); blind.Rules != "" || test.want != "" && blind.OK {
			t.Errorf("%s, with no state: %v", test.name, blind)
		}
	}
}

func TestAFindingNamesItsAddressAndTheUntaintCommand(t *testing.T) {
	const config = `name = "A"`
	for id, want := range map[string]string{`id = "1", name = "a"`: `terraform untaint 'shop_item.all["it'\''s"]'`, `id = "3", name = "a"`: "terraform untaint 'ADDRESS'"} {
		got := created(config, config+`, id = unknown`, id).explainWith(shop.Fields(), "", Options{State: twoItems})
		if len(got.Findings) != 1 || strings.Join(got.Findings[0].Commands, "") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
	got := created(`name = "B"`, `name = "B", id = unknown`, `id = "2", name = "b"`).explainWith(shop.Fields(), "", Options{State: twoItems})
	if f := got.Findings[0]; len(f.Commands) > 0 || strings.Join(f.Addresses, "") != `shop_item.all["b"]` {
		t.Errorf("for an instance that is no longer tainted: %v", got)
	}
}
