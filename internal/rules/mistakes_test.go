package rules

import (
	"bytes"
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the diagnostics in testdata/rules")

// shop is a provider's schemas.
type shop map[schema.Kind]map[string]schema.Object

func (s shop) Types(kind schema.Kind) []string { return slices.Sorted(maps.Keys(s[kind])) }

func (s shop) Type(kind schema.Kind, name string) (schema.Object, error) { return s[kind][name], nil }

func newShop() shop {
	optional := func(ty cty.Type) *schema.Field { return &schema.Field{Type: ty, Optional: true} }
	return shop{
		schema.Resource: {
			"shop_item": {
				"name": optional(cty.String), "count": optional(cty.Number), "manifest": optional(cty.DynamicPseudoType),
				"etag":     {Type: cty.String, Computed: true},
				"password": {Type: cty.String, Optional: true, WriteOnly: true},
				"metadata": schema.NestedBlock(schema.List, schema.Object{"labels": optional(cty.Map(cty.String))}),
				"rule":     schema.NestedBlock(schema.Set, schema.Object{"port": optional(cty.Number)}),
				"zone":     schema.NestedBlock(schema.Map, schema.Object{"size": optional(cty.Number)}),
			},
			"shop_shelf": {"name": optional(cty.String), "width": optional(cty.Number)},
		},
		schema.Data: {
			"shop_shelf": {"name": optional(cty.String), "width": optional(cty.String), "filter": optional(cty.String)},
			"shop_stock": {"name": optional(cty.String)},
		},
	}
}

func check(text []byte) error {
	file, err := Parse(FileName, text)
	if err != nil {
		return err
	}
	return file.Select("host/acme/shop", "1.0.0").Check(newShop())
}

// Each archive in testdata/rules holds rules files, each followed by its diagnostics.
func TestMistakes(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/rules/*.txtar")
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			windows := append([]byte("\ufeff"), bytes.ReplaceAll(pair[0].Data, []byte("\n"), []byte("\r\n"))...)
			for _, text := range [][]byte{pair[0].Data, windows} {
				mistakes, ok := errors.AsType[Mistakes](check(text))
				if !ok {
					t.Fatalf("%s is accepted", pair[0].Name)
				}
				if *update {
					pair[1].Data = []byte(mistakes.Error() + "\n")
				}
				if diff := cmp.Diff(string(pair[1].Data), mistakes.Error()+"\n"); diff != "" {
					t.Errorf("%s (-want +got):\n%s", pair[0].Name, diff)
				}
			}
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func inRule(body string) []byte {
	return []byte("provider \"acme/shop\" {\nresource \"shop_item\" {\n" + body + "\n}\n}\n")
}

func TestLimits(t *testing.T) {
	const verb = "\nstable { paths = [etag] }"
	for _, test := range []struct {
		refusal string
		limit   int
		text    func(size int) []byte
	}{
		{"Rules file too large", MaxBytes, func(size int) []byte {
			return append(inRule(verb), bytes.Repeat([]byte("#"), size-len(inRule(verb)))...)
		}},
		{"Nested too deeply", maxNesting, func(size int) []byte {
			return inRule("when = " + strings.Repeat("(", size-2) + `name == "a"` + strings.Repeat(")", size-2) + verb)
		}},
		{"Expression too long", maxOperators, func(size int) []byte {
			return inRule("when = " + strings.Repeat(`name == "a" || `, size) + "false" + verb)
		}},
		{"Invalid path", 60, func(size int) []byte {
			return inRule("stable { paths = [manifest" + strings.Repeat(".a", size-1) + "] }")
		}},
	} {
		if err := check(test.text(test.limit)); err != nil {
			t.Errorf("at the limit: %v", err)
		}
		for _, size := range []int{test.limit + 1, test.limit * 20} {
			if err := check(test.text(size)); err == nil || !strings.HasPrefix(err.Error(), test.refusal) {
				t.Errorf("at %d: got %.80v, want %s", size, err, test.refusal)
			}
		}
	}
}

func TestAFileThatWasSavedInAnotherFormSaysHowToSaveIt(t *testing.T) {
	for text, advice := range map[string]string{"\xff\xfep\x00r\x00": "as UTF-8", "# caf\xe9\n": "as UTF-8", "# a\rprovider \"acme/shop\" {}\r": "LF or CRLF"} {
		if err := check([]byte(text)); err == nil || !strings.Contains(err.Error(), advice) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add(inRule("when = name == \"a\" && !can(manifest.x)\nignore {\npaths = [.metadata[0].labels, \"**.a\"]\nkeys = [\"a*\"]\n}"))
	f.Add(inRule("ignore {\npaths = [rule]\nwhere = item.port > 1\n}\nequivalent \"json\" { paths = [manifest.a.io/b[\"c\"]] }"))
	f.Add([]byte("provider \"acme/shop\" {\nuse = [\"aws/tags-all\"]\ndata \"*\" {\nalign {}\n}\n}"))
	f.Fuzz(func(t *testing.T, text []byte) {
		err := check(text)
		mistakes, _ := errors.AsType[Mistakes](err)
		if err != nil && (len(mistakes) == 0 || slices.ContainsFunc(mistakes, func(m Mistake) bool { return m.Line == 0 })) {
			t.Errorf("an error with no line: %v", err)
		}
	})
}
