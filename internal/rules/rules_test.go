package rules

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/normalize"
)

func parse(t *testing.T, text []byte) *File {
	t.Helper()
	file, err := Parse(FileName, text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestAPathMeansTheSameHoweverItIsTyped(t *testing.T) {
	label := cty.GetAttrPath("metadata").IndexInt(0).GetAttr("labels").IndexString("app.kubernetes.io/name")
	for _, paths := range []string{
		`[metadata[0].labels["app.kubernetes.io/name"]]`,
		`[.metadata[0].labels["app.kubernetes.io/name"]]`,
		`[.metadata.labels.app.kubernetes.io/name]`,
		`["metadata[*].labels[\"app.kubernetes.io/name\"]"]`,
		`["**.labels.app.kubernetes.io/name"]`,
		"[ # why\n\t.metadata.labels.app.kubernetes.io/name , // because\n]",
		"[\r\n  metadata.labels.app.kubernetes.io/name\r\n]",
		"[/* a */ metadata.labels.app.kubernetes.io/name /* b */]",
	} {
		text := inRule("unreturned {\npaths\t=   " + paths + "\n}")
		if err := check(text); err != nil {
			t.Errorf("%s: %v", paths, err)
			continue
		}
		path := parse(t, text).Providers[0].Rules[0].Verbs[0].Paths[0]
		if !path.Covers(label) || path.Covers(label[:3].IndexString("app")) {
			t.Errorf("%s is read as %s", paths, path)
		}
	}
}

func TestSelect(t *testing.T) {
	file := parse(t, []byte(`
provider "acme/shop" {
  resource "shop_*" {
    versions = ">= 2.10, < 3"
    stable { paths = [etag] }
  }
}
provider "example.com/acme/shop" {
  resource "shop_item" {
    stable { paths = [etag] }
  }
}`))
	for _, test := range []struct {
		address, version string
		rules, inert     int
	}{
		{"example.org/acme/shop", "2.10.0", 1, 0},
		{"example.org/acme/shop", "2.9.0", 0, 1},
		{"example.org/acme/shop", "2.11.0-beta1", 1, 0},
		{"example.org/acme/shop", "", 1, 0},
		{"example.com/Acme/shop", "2.10.0", 2, 0},
		{"example.com/other/shop", "2.10.0", 0, 0},
	} {
		if set := file.Select(test.address, test.version); len(set.Rules) != test.rules || len(set.Inert) != test.inert {
			t.Errorf("%s %s: %d rules and %d inert", test.address, test.version, len(set.Rules), len(set.Inert))
		}
	}
	set, types := file.Select("example.org/acme/shop", ""), newShop()[schema.Resource]
	if len(set.For(schema.Resource, "shop_item", types["shop_item"])) != 1 || len(set.For(schema.Resource, "shop_shelf", types["shop_shelf"])) != 0 {
		t.Error("a rule under a glob must bind to the types that have its path, and to no other")
	}
}

func TestConditions(t *testing.T) {
	variables := map[string]cty.Value{
		"name": cty.UnknownVal(cty.String), "etag": cty.NullVal(cty.String),
		"manifest": cty.ObjectVal(map[string]cty.Value{"kind": cty.StringVal("Job")}),
	}
	for text, want := range map[string]string{
		`manifest.kind == "Job"`:                              "true",
		`manifest.spec.a == 1`:                                "false",
		`manifest.spec.a == 1 || manifest.kind == "Job"`:      "true",
		`!(manifest.spec.a == 1)`:                             "true",
		`startswith(etag, "a")`:                               "false",
		`contains(["job"], lower(manifest.kind))`:             "true",
		`can(regex("^J", manifest.kind))`:                     "true",
		`name == "web"`:                                       "unknown",
		`name == "web" && manifest.kind == "Deployment"`:      "false",
		`name == "web" || endswith(manifest.kind, "ob")`:      "true",
		`length(manifest.kind) == 3`:                          "true",
		`length(manifest) == 1`:                               "true",
		`lookup(manifest, "kind", "") == upper("j") || false`: "false",
	} {
		holds := parse(t, inRule("when = "+text+"\nstable { paths = [etag] }")).Providers[0].Rules[0].When.Judge(variables)
		got := "unknown"
		if holds.IsKnown() {
			got = map[bool]string{true: "true", false: "false"}[holds.True()]
		}
		if got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, test := range []struct {
		glob  normalize.Glob
		fits  []string
		other []string
	}{
		{"a.io/*", []string{"a.io/", "a.io/b/c.d"}, []string{"axio/b", "b.a.io/c"}},
		{"*.io/*x", []string{".io/x", "a.io/.io/xx"}, []string{"a.io/xy"}},
		{"ab*ba", []string{"abba"}, []string{"aba"}},
		{"a?[b]", []string{"a?[b]"}, []string{"axb", "a?[b] "}},
	} {
		for _, text := range slices.Concat(test.fits, test.other) {
			if test.glob.Matches(text) != slices.Contains(test.fits, text) {
				t.Errorf("%s is wrong about %q", test.glob, text)
			}
		}
	}
}

func TestEveryPresetParsesAndGivesItsReasons(t *testing.T) {
	for _, preset := range append(Presets(), Facts()...) {
		file, err := preset.Parse()
		if err != nil || preset.Summary == "" {
			t.Fatalf("%s: summary %q, %v", preset.Name, preset.Summary, err)
		}
		for _, provider := range file.Providers {
			if len(provider.Rules) == 0 || slices.ContainsFunc(provider.Rules, func(r *Rule) bool { return r.Reason == "" }) {
				t.Errorf("%s lacks a rule or a reason for %s", preset.Name, provider.Source)
			}
		}
	}
}

func TestEveryFactIsFoundByItsTypesName(t *testing.T) {
	for _, facts := range Facts() {
		file, err := facts.Parse()
		if err != nil {
			t.Fatal(err)
		}
		for _, provider := range file.Providers {
			for _, rule := range provider.Rules {
				if !slices.ContainsFunc(factRules(string(rule.Types)), func(found *Rule) bool { return found.Reason == rule.Reason }) {
					t.Errorf("%s: the facts for %s are never found", facts.Name, rule.Types)
				}
			}
		}
	}
}

func TestFindStopsAtTheRepositorysRoot(t *testing.T) {
	outside := t.TempDir()
	root := filepath.Join(outside, "repository")
	module := filepath.Join(root, "envs", "prod")
	if err := os.MkdirAll(module, 0o755); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct{ create, want string }{
		{filepath.Join(outside, FileName), filepath.Join(outside, FileName)},
		{filepath.Join(root, ".git"), ""},
		{filepath.Join(root, FileName), filepath.Join(root, FileName)},
		{filepath.Join(module, FileName), filepath.Join(module, FileName)},
	} {
		if err := os.WriteFile(step.create, nil, 0o644); err != nil {
			t.Fatal(err)
		}
		if got, _ := Find(module); got != step.want {
			t.Errorf("after making %s, found %q", step.create, got)
		}
	}
}

// Without its inputs, the verb would hold for any unknown.
func TestAVerbIsLeftOutForATypeThatLacksAllItsInputs(t *testing.T) {
	file, err := Parse(FileName, []byte("provider \"acme/shop\" {\nresource \"*\" {\ncomputed {\npaths = [name]\ninputs = [width]\n}\n}\n}\n"))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"shop_shelf": true, "shop_item": false} {
		if bound := file.Select("host/acme/shop", "").For(schema.Resource, name, newShop()[schema.Resource][name]); len(bound) > 0 != want {
			t.Errorf("%s has %d rules", name, len(bound))
		}
	}
}
