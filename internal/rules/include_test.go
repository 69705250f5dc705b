package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const stableRule = "provider \"a/b\" {\n  resource \"b_c\" {\n    stable { paths = [d] }\n  }\n}\n"

// loadTree writes the files in a new repository and loads the rules that its folder a/b finds.
func loadTree(t *testing.T, files map[string]string) (*File, string, error) {
	t.Helper()
	root := t.TempDir()
	files[".git/HEAD"] = ""
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	path, _ := Find(filepath.Join(root, "a", "b"))
	file, err := Load(path)
	return file, root, err
}

func TestIncludeReadsEachFileAndPresetOnce(t *testing.T) {
	const aws = "provider \"hashicorp/aws\" {\n  use = [\"aws/tags-all\"]\n  upstream = \"build\"\n}\n"
	file, root, err := loadTree(t, map[string]string{
		"a/b/.tfshim.hcl": "include = [\"../.tfshim.hcl\", \"../../.tfshim.hcl\"]\n" + stableRule,
		"a/.tfshim.hcl":   "include = [\"../.tfshim.hcl\"]\n" + aws,
		".tfshim.hcl":     "\ufeff" + strings.ReplaceAll(stableRule+aws, "\n", "\r\n"),
	})
	if err != nil {
		t.Fatal(err)
	}
	var origins []string
	for _, rule := range file.Select("h.io/a/b", "").Rules {
		origins = append(origins, rule.Origin, rule.Verbs[0].Origin)
	}
	if want := []string{".tfshim.hcl:3", ".tfshim.hcl:4", "../../.tfshim.hcl:2", "../../.tfshim.hcl:3"}; !slices.Equal(origins, want) {
		t.Errorf("the origins are %q", origins)
	}
	once, _ := Parse("once.hcl", []byte(aws))
	if got, want := file.Select("h.io/hashicorp/aws", "").Rules, once.Providers[0].Rules; len(got) != len(want) {
		t.Errorf("the preset gave %d rules, not %d", len(got), len(want))
	}
	if got := file.Upstream("h.io/hashicorp/aws"); got != filepath.Join(root, "a", "build") {
		t.Errorf("upstream is %s, not the nearer file's", got)
	}
}

func TestIncludeMistakes(t *testing.T) {
	for text, want := range map[string]string{
		`include = "x.hcl"`:          "List expected",
		`include = [x]`:              "Text expected",
		`include = ["missing.hcl"]`:  "No such rules file",
		`include = ["."]`:            "No such rules file",
		`include = [".tfshim.hcl"]`:  "include each other",
		`include = ["broken.hcl"]`:   "broken.hcl line 2",
		`include = ["large.hcl"]`:    "Rules file too large",
		`include = ["chain-0.hcl"]`:  "Too many rules files",
		`includes = ["chain-0.hcl"]`: `Did you mean "include"`,
	} {
		files := map[string]string{".tfshim.hcl": text, "broken.hcl": "\nprovider {}", "large.hcl": strings.Repeat("\n", MaxBytes+1)}
		for i := range maxFiles {
			files[fmt.Sprintf("chain-%d.hcl", i)] = fmt.Sprintf(`include = ["chain-%d.hcl"]`, i+1)
		}
		if _, _, err := loadTree(t, files); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestHides(t *testing.T) {
	const parent = `include = ["../.tfshim.hcl"]`
	for _, test := range []struct{ name, near, middle, by string }{
		{"the nearest hides the middle", "", parent, "a/b"},
		{"including something else does not mend that", `include = ["../../other.hcl"]`, parent, "a/b"},
		{"an included file hides the farthest", parent, "", "a"},
		{"all are included", parent, parent, ""},
		{"the nearest means it", "include = []", "", ""},
		{"the included one means it", parent, "include = []", ""},
	} {
		file, root, err := loadTree(t, map[string]string{"a/b/.tfshim.hcl": test.near, "a/.tfshim.hcl": test.middle, ".tfshim.hcl": "", "other.hcl": ""})
		if err != nil {
			t.Fatal(err)
		}
		hidden, hides := file.Hides()
		if hides != (test.by != "") || hides && (hidden.By != filepath.Join(root, test.by, FileName) || hidden.Include() != parent) {
			t.Errorf("%s: got %+v", test.name, hidden)
		}
	}
}
