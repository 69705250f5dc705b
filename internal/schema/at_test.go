package schema

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// pathOf reads a path as HCL has it. The empty text is the whole object.
func pathOf(t *testing.T, text string) cty.Path {
	t.Helper()
	if text == "" {
		return nil
	}
	steps, diagnostics := hclsyntax.ParseTraversalAbs([]byte(text), "path", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatal(diagnostics)
	}
	path := cty.GetAttrPath(steps.RootName())
	for _, step := range steps[1:] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			path = path.GetAttr(step.Name)
		case hcl.TraverseIndex:
			path = path.Index(step.Key)
		}
	}
	return path
}

func sample() Object {
	login := Object{"user": {Type: cty.String}, "tokens": {Type: cty.Map(cty.String), Sensitive: true}}
	status := NestedAttribute(Single, Object{"phase": {Type: cty.String}})
	status.Computed = true
	vault := NestedAttribute(Map, login)
	vault.Sensitive = true
	return Object{
		"tags": {Type: cty.Map(cty.String)}, "status": status, "vault": vault,
		"one": NestedBlock(Single, login), "list": NestedBlock(List, login), "set": NestedBlock(Set, login), "map": NestedBlock(Map, login),
	}
}

func TestAt(t *testing.T) {
	o := sample()
	user := o["one"].Fields["user"]
	for name, test := range map[string]struct {
		path  string
		field *Field
		exact bool
	}{
		"the whole object is no field":                   {"", nil, false},
		"an unknown name is no field":                    {"missing.user", nil, false},
		"an attribute is exact":                          {"tags", o["tags"], true},
		"a key is inside its map":                        {`tags["a"]`, o["tags"], false},
		"a single block takes no index":                  {"one.user", user, true},
		"a list of blocks takes an index":                {"list[0].user", user, true},
		"a set of blocks takes a step too":               {"set[0].user", user, true},
		"an item is inside its list":                     {"list[0]", o["list"], false},
		"a key named like an attribute is still a key":   {"map.user", o["map"], false},
		"an attribute under such a key is found":         {"map.tokens.user", user, true},
		"an unknown name in a block is inside the block": {"one.missing", o["one"], false},
	} {
		if field, exact := o.At(pathOf(t, test.path)); field != test.field || exact != test.exact {
			t.Errorf("%s: got %+v, and exact is %t", name, field, exact)
		}
	}
}

func TestFlagsReachAllThatIsInside(t *testing.T) {
	o := sample()
	for name, test := range map[string]struct {
		path, showable      string
		sensitive, computed bool
	}{
		"a plain key is shown":                            {path: `tags["a"]`, showable: `tags["a"]`},
		"a block is not sensitive for what it holds":      {path: "list[0]", showable: "list[0]"},
		"a sensitive attribute is named":                  {path: "one.tokens", showable: "one.tokens", sensitive: true},
		"a key of a sensitive map is cut off":             {path: `list[0].tokens["secret"]`, showable: "list[0].tokens", sensitive: true},
		"the outermost sensitive attribute ends the path": {path: `vault["secret"].tokens["a"]`, showable: "vault", sensitive: true},
		"what a computed attribute holds is computed":     {path: "status.phase", showable: "status.phase", computed: true},
	} {
		path := pathOf(t, test.path)
		if got := o.Showable(path); !got.Equals(pathOf(t, test.showable)) {
			t.Errorf("%s: shown as %#v", name, got)
		}
		if sensitive, computed := o.InSensitive(path), o.InComputed(path); sensitive != test.sensitive || computed != test.computed {
			t.Errorf("%s: sensitive is %t, and computed is %t", name, sensitive, computed)
		}
	}
}
