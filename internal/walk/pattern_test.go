package walk

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/value"
)

func parseValue(t testing.TB, text string) cty.Value {
	t.Helper()
	expression, diagnostics := hclsyntax.ParseExpression([]byte(text), "value", hcl.InitialPos)
	v, more := expression.Value(&hcl.EvalContext{Variables: map[string]cty.Value{"unknown": cty.DynamicVal}})
	if diagnostics.HasErrors() || more.HasErrors() {
		t.Fatal(diagnostics, more)
	}
	return v
}

func parse(t testing.TB, text string) Pattern {
	t.Helper()
	pattern, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return pattern
}

func TestPatternNamesPlaces(t *testing.T) {
	document := parseValue(t, `{
		metadata = [{ labels = { "app.kubernetes.io/name" = 1, app = 2, "a b" = 3, "$${x}" = 4 } }, { labels = { app = 5 } }]
		spec     = { template = { metadata = { labels = { app = 6 } } } }
	}`)
	for _, c := range []struct{ name, pattern, want string }{
		{"an index picks one item", `metadata[1].labels.app`, `metadata[1].labels.app`},
		{"a path pasted from an error has a leading dot", `.metadata[0].labels["a b"]`, `metadata[0].labels["a b"]`},
		{"a name in brackets is the same step", `["spec"]["template"]`, `spec.template`},
		{"names join into one key", `metadata.labels.app.kubernetes.io/name`, `metadata[0].labels["app.kubernetes.io/name"]`},
		{"a name looks through a list", `metadata.labels.app`, `metadata[0].labels.app metadata[1].labels.app`},
		{"a star is every item", `metadata[*]`, `metadata[0] metadata[1]`},
		{"a star is every key", `spec.*`, `spec.template`},
		{"two stars are any depth, none included", `**.metadata.labels.app`, `metadata[0].labels.app metadata[1].labels.app spec.template.metadata.labels.app`},
		{"spaces between steps do not count", ` metadata [ 1 ] . labels `, `metadata[1].labels`},
		{"HCL's escape for a template is undone", `metadata.labels["$${x}"]`, `metadata[0].labels["$${x}"]`},
		{"a part of a key is not the key", `metadata.labels.app.kubernetes`, ``},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			pattern := parse(t, c.pattern)
			Edit(Site{Declared: cty.DynamicPseudoType, Value: document}, Editor{At: func(site Site, _ Stop) Change {
				got = append(got, value.PathName(site.Path))
				if !pattern.Covers(site.Path.GetAttr("below")) {
					t.Errorf("Covers disagrees about %s", value.PathName(site.Path))
				}
				return Change{}
			}}, pattern)
			if diff := cmp.Diff(c.want, strings.Join(got, " ")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		``:                               "empty",
		`a..b`:                           "a name is missing",
		`a.`:                             "a name is missing",
		`a[`:                             "brackets must hold",
		`a[-1]`:                          "brackets must hold",
		`a['x']`:                         "double quotes",
		`a["x"`:                          `"]" is missing`,
		`a b`:                            "each step must start",
		`tags.cloud*`:                    "whole step",
		strings.Repeat("a.", 60) + "end": "more than 60 steps",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) = %v, want an error with %q", text, err, want)
		}
	}
}

func TestReach(t *testing.T) {
	ty := cty.Object(map[string]cty.Type{
		"metadata": cty.List(cty.Object(map[string]cty.Type{"labels": cty.Map(cty.String), "name": cty.String})),
		"rule":     cty.Set(cty.Object(map[string]cty.Type{"port": cty.Number})),
		"object":   cty.DynamicPseudoType,
	})
	for _, c := range []struct{ name, pattern, ends, stuck string }{
		{"joined names are one key of a map", `metadata.labels.a.b/c`, `metadata[*].labels[*]`, ""},
		{"any depth includes a dynamic value", `**.port`, `metadata[*].labels[*] object rule[*].port`, ""},
		{"a set has no index", `rule[0].port`, ``, ""},
		{"a misspelt name is the stuck one", `metadata.lables`, ``, "lables"},
		{"nothing is below a string", `metadata.name.x`, ``, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			reach := parse(t, c.pattern).Reach(ty)
			var ends []string
			for _, end := range reach.Ends {
				ends = append(ends, value.PathName(end.Path))
			}
			if got := strings.Join(ends, " "); got != c.ends || len(ends) == 0 && reach.Stuck != c.stuck {
				t.Errorf("ends %q, stuck at %q; want %q, %q", got, reach.Stuck, c.ends, c.stuck)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`a.b[0].c`, `.a["x/y"]`, `**.a[*].*`, `a["\u0000$${"]`, `$$${`, "a[\"", `%%{`, "\xff", "e\u0301"} {
		f.Add(seed)
	}
	ty := cty.Object(map[string]cty.Type{"a": cty.List(cty.Map(cty.Set(cty.String)))})
	f.Fuzz(func(t *testing.T, text string) {
		if pattern, err := Parse(text); err == nil {
			pattern.Keys(func(string) bool { return true }).Reach(ty)
		}
		// Whatever a key holds, it is text: PathName's path names that key and no other.
		key := cty.StringVal(strings.ToValidUTF8(text, "?"))
		path := cty.GetAttrPath("a").Index(key)
		pattern, err := Parse(value.PathName(path))
		if err != nil || !pattern.Covers(path) || pattern.Covers(cty.GetAttrPath("a").IndexString(key.AsString()+"x")) {
			t.Errorf("%s does not name its key: %v", value.PathName(path), err)
		}
	})
}
