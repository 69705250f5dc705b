package state

import (
	"reflect"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/rules"
)

func TestParseGivesCoresAddresses(t *testing.T) {
	for name, test := range map[string]struct{ stored, want string }{
		"a lone instance has no key":   {resource("acme_thing.a", ``), "acme_thing.a"},
		"count gives numbers":          {resource("acme_thing.a", `"index_key": 0`, `"index_key": 10`), "acme_thing.a[0] acme_thing.a[10]"},
		"for_each gives quoted keys":   {resource("acme_thing.a", `"index_key": "x\"${y}"`), `acme_thing.a["x\"$${y}"]`},
		"a module comes before data":   {resource("module.m[0].data.acme_thing.a", ``), "module.m[0].data.acme_thing.a"},
		"a deposed object is left out": {resource("acme_thing.a", `"deposed": "00000001"`, ``), "acme_thing.a"},
	} {
		if got := addressesOf(stateOf(t, "", test.stored).Instances); got != test.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestAnInstancesOwnProviderWinsOverItsResources(t *testing.T) {
	got := stateOf(t, "", resource("acme_thing.a", ``, `"provider": "module.m.provider[\"example.com/a/b\"].by_region[\"eu\"]"`)).Instances
	if got[0].Provider != acme || got[1].Provider != "example.com/a/b" {
		t.Errorf("got %s and %s", got[0].Provider, got[1].Provider)
	}
}

func TestParseRefusesWithoutQuoting(t *testing.T) {
	for name, test := range map[string]struct{ text, want string }{
		"another format is named":        {`{"version": 5}`, "the state has format 5, and this tfshim reads format 4"},
		"other text is no state":         {`canary`, "what `state pull` printed is not a state"},
		"a misplaced value is not shown": {`{"version": 4711.5}`, "what `state pull` printed is not a state"},
	} {
		if _, err := Parse([]byte(test.text)); err == nil || err.Error() != test.want {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNoStateIsAnEmptyState(t *testing.T) {
	s, err := Parse([]byte("\r\n"))
	must.Succeed(t, err)
	_, err = s.Find("acme_thing.a")
	must.FailWith(t, err, "the state is empty")
}

func TestFind(t *testing.T) {
	s := stateOf(t, "",
		resource("acme_thing.a", ``), resource("acme_thing.b", `"index_key": "a long key"`, `"index_key": "[*]"`),
		resource("module.m[0].acme_thing.a", ``), resource("module.m[1].acme_thing.a", ``))
	for name, test := range map[string]struct{ address, found, nearest string }{
		"an address finds its instance alone":     {address: " acme_thing.a\n", found: "acme_thing.a"},
		"a star finds every key":                  {address: "acme_thing.b[*]", found: `acme_thing.b["a long key"] acme_thing.b["[*]"]`},
		"a star finds an instance with no key":    {address: "acme_thing.a[*]", found: "acme_thing.a"},
		"a star stands for a module's key too":    {address: "module.m[*].acme_thing.a", found: "module.m[0].acme_thing.a module.m[1].acme_thing.a"},
		"a star in quotes is text":                {address: `acme_thing.b["[*]"]`, found: `acme_thing.b["[*]"]`},
		"a typo names the nearest address first":  {address: "acme_thinq.a", nearest: "acme_thing.a\n"},
		"a missing key names the keyed instances": {address: "acme_thing.b", nearest: `acme_thing.b["[*]"]`},
		"a dot is no wildcard":                    {address: "acme.thing.a", nearest: "acme_thing.a\n"},
	} {
		found, err := s.Find(test.address)
		if got := addressesOf(found); got != test.found {
			t.Errorf("%s: found %s, with error %v", name, got, err)
		}
		if test.nearest != "" && (err == nil || !strings.Contains(err.Error(), "The nearest are:\n  "+test.nearest)) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestSelect(t *testing.T) {
	s := stateOf(t, "",
		resource("acme_thing.a", `"attributes": {"name": "a"}`), resource("acme_thing.b", `"attributes": {"name": "b"}`),
		resource("acme_thing.old", `"attributes": {"tags": ["once a list"]}`), resource("data.acme_thing.a", `"attributes": {"name": "a"}`),
		resource("acme_thing.fork", `"provider": "provider[\"example.com/fork/acme\"]", "attributes": {"name": "a"}`))
	for name, test := range map[string]struct {
		when string
		want []string
	}{
		"with no condition, a rule has its provider's resources": {"", []string{"acme_thing.a", "acme_thing.b", "acme_thing.old"}},
		"a condition picks by a value":                           {`when = name == "a"`, []string{"acme_thing.a"}},
		"a rule that picks nothing is still listed":              {`when = name == "c"`, []string{}},
		"a value of an older schema keeps its shape":             {`when = tags[0] == "once a list"`, []string{"acme_thing.old"}},
	} {
		file, err := rules.Parse("rules.hcl", []byte(`provider "acme/acme" {
  resource "acme_thing" {
    `+test.when+`
    equivalent "case" { paths = [size] }
  }
}`))
		must.Succeed(t, err)
		got, err := Select(s.Instances, acme, file.Select(acme, ""), acmeSchemas())
		if err != nil || !reflect.DeepEqual(got, []Selection{{"rules.hcl:2", test.want}}) {
			t.Errorf("%s: got %v, with error %v", name, got, err)
		}
	}
}
