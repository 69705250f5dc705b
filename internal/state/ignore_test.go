package state

import (
	"crypto/sha1"
	"fmt"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/lab/must"
)

// draft returns the rules that `tfshim ignore ADDRESS PATH...` would write.
func draft(t *testing.T, s State, address string, paths ...string) (string, error) {
	t.Helper()
	targets, err := s.Find(address)
	must.Succeed(t, err)
	ignoring := Ignoring{Targets: targets, State: s, Provider: acmeSchemas(), Source: "acme/acme"}
	blocks, err := ignoring.Draft(paths)
	return ignoring.Text(blocks...), err
}

func thing(name, attributes string, more ...string) string {
	return resource("acme_thing."+name, strings.Join(append(more, `"attributes": {`+attributes+`}`), ", "))
}

// marked says that the configuration marks an attribute as sensitive.
func marked(name string) string {
	return fmt.Sprintf(`"sensitive_attributes": [[{"type": "get_attr", "value": %q}]]`, name)
}

func TestADraftPicksItsInstanceAlone(t *testing.T) {
	for name, test := range map[string]struct{ target, other, path, when string }{
		"a name comes before the id":              {thing("a", `"id": "i-1", "name": "web"`), "", "size", `name == "web"`},
		"a namespace narrows a name in metadata":  {thing("a", `"metadata": [{"name": "web", "namespace": "n"}]`), "", "size", `metadata[0].name == "web" && metadata[0].namespace == "n"`},
		"the id serves where the name is shared":  {thing("a", `"id": "i-1", "name": "web"`), `"id": "i-2", "name": "web"`, "size", `id == "i-1"`},
		"an ignored name may change":              {thing("a", `"id": "i-1", "name": "web"`), "", "name", `id == "i-1"`},
		"a sensitive name is not written down":    {thing("a", `"id": "i-1", "name": "web"`, marked("name")), "", "size", `id == "i-1"`},
		"an id may repeat a link":                 {thing("a", `"id": "things/first", "self_link": "things/first"`), "", "size", `id == "things/first"`},
		"a name that looks like a template stays": {thing("a", `"name": "${x}\""`), "", "size", `name == "$${x}\""`},
	} {
		text, err := draft(t, stateOf(t, "", test.target, thing("b", test.other)), "acme_thing.a", test.path)
		if err != nil || !strings.Contains(text, "when   = "+test.when+"\n") {
			t.Errorf("%s: got error %v and:\n%s", name, err, text)
		}
	}
}

func TestADraftNeverHoldsASecret(t *testing.T) {
	const secret = "canary-canary"
	plain := thing("a", `"id": "`+secret+`"`)
	for name, test := range map[string]struct{ target, other, outputs string }{
		"the id holds a sensitive value":         {target: thing("a", `"id": "user:canary", "password": "canary"`)},
		"the id is part of a sensitive value":    {target: thing("a", `"id": "`+secret+`", "password": "x`+secret+`x"`)},
		"the id is a digest of a secret":         {target: thing("a", fmt.Sprintf(`"id": "%x", "password": "canary"`, sha1.Sum([]byte("canary"))))},
		"the id is a value that was generated":   {target: thing("a", `"id": "canary", "result": "canary"`)},
		"the configuration marks what it is":     {target: thing("a", `"id": "canary", "note": "canary"`, marked("note"))},
		"another resource uses it as a secret":   {target: plain, other: thing("b", `"note": "pw=`+secret+`"`, marked("note"))},
		"a sensitive output holds it, deep down": {target: plain, outputs: `"o": {"sensitive": true, "value": {"a": ["` + secret + `"]}}`},
	} {
		resources := []string{test.target}
		if test.other != "" {
			resources = append(resources, test.other)
		}
		text, err := draft(t, stateOf(t, test.outputs, resources...), "acme_thing.a", "size")
		if err == nil || !strings.Contains(err.Error(), "has no name or id that a rule could hold") {
			t.Errorf("%s: got error %v and:\n%s", name, err, text)
		} else if strings.Contains(err.Error(), "canary") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
	_, err := draft(t, stateOf(t, `"o": {"value": "`+secret+`"}`, plain), "acme_thing.a", "size")
	must.Succeed(t, err)
}

func TestADraftIsRefused(t *testing.T) {
	s := stateOf(t, "",
		thing("a", `"name": "a", "tags": {"owner": "x"}`), thing("placeholder", `"id": "none"`),
		thing("twin", `"name": "twin"`), thing("other_twin", `"name": "twin"`), resource("data.acme_thing.a", ``))
	for name, test := range map[string]struct{ address, path, want string }{
		"a data source has no changes":      {"data.acme_thing.a", "size", "is a data source"},
		"a placeholder is every instance's": {"acme_thing.placeholder", "size", "has no name or id"},
		"a twin would be picked too":        {"acme_thing.twin", "size", "would pick acme_thing.other_twin too"},
		"the schema lacks the attribute":    {"acme_thing.a", "colour", "colour"},
		"a key is nearly one in state":      {"acme_thing.a", "tags.ownr", "Did you mean tags.owner?"},
	} {
		if _, err := draft(t, s, test.address, test.path); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestThePathsOfADraft(t *testing.T) {
	const manifest = `{"value": {"kind": "Pod", "metadata": {"name": "web"}}, "type": ["object", {"kind": "string", "metadata": ["object", {"name": "string"}]}]}`
	s := stateOf(t, "",
		thing("a", `"name": "a", "tags": {"owner": "x"}, "tokens": {"canary": "x"}`),
		resource("kubernetes_manifest.a", `"attributes": {"manifest": `+manifest+`}`))
	for name, test := range map[string]struct{ address, path, want string }{
		"a key that is not there yet is fine":         {"acme_thing.a", "tags.department", "[tags.department]"},
		"a path that is no plain HCL is quoted":       {"acme_thing.a", `tags["a/b"]`, `["tags[\"a/b\"]"]`},
		"a key of a sensitive map is never suggested": {"acme_thing.a", "tokens.canari", "[tokens.canari]"},
		"a path in the manifest moves to its mirror":  {"kubernetes_manifest.a", "manifest.spec.replicas", "[object.spec.replicas]"},
		"a manifest is picked by its name and kind":   {"kubernetes_manifest.a", "object.spec", `manifest.metadata.name == "web" && manifest.kind == "Pod"`},
	} {
		if text, err := draft(t, s, test.address, test.path); err != nil || !strings.Contains(text, test.want) {
			t.Errorf("%s: got error %v and:\n%s", name, err, text)
		}
	}
}

func TestTargetsThatOneConditionPicksShareABlock(t *testing.T) {
	s := stateOf(t, "", resource("acme_thing.a",
		`"index_key": 0, "attributes": {"name": "web"}`, `"index_key": 1, "attributes": {"name": "web"}`, `"index_key": 2, "attributes": {"name": "db"}`))
	text, err := draft(t, s, "acme_thing.a[*]", "size")
	if err != nil || strings.Count(text, `name == "web"`) != 1 || strings.Count(text, `name == "db"`) != 1 {
		t.Errorf("got error %v and:\n%s", err, text)
	}
}
