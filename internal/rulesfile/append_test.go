package rulesfile

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const added = "provider \"acme/shop\" {\n}\n"

func TestAppendKeepsWhatIsThere(t *testing.T) {
	crlf := strings.ReplaceAll(added, "\n", "\r\n")
	for name, test := range map[string]struct{ old, rest string }{
		"an empty file":                 {"", added},
		"only a byte-order mark":        {"\ufeff", added},
		"a comment with no line's end":  {"# note", "\n\n" + added},
		"a last line":                   {"#  note\n", "\n" + added},
		"a blank line at the end":       {"# note\n\n", added},
		"Windows' marks and line ends":  {"\ufeff# note\r\n", "\r\n" + crlf},
		"the same with no end to a row": {"# one\r\n# two", "\r\n\r\n" + crlf},
	} {
		path := filepath.Join(t.TempDir(), "rules.hcl")
		must(0, os.WriteFile(path, []byte(test.old), 0o644))
		if err := Append(path, added); err != nil || string(must(os.ReadFile(path))) != test.old+test.rest {
			t.Errorf("%s: got %q, with error %v", name, must(os.ReadFile(path)), err)
		}
	}
}

func TestAppendLeavesAFileThatWouldNotLoad(t *testing.T) {
	path, old := filepath.Join(t.TempDir(), "rules.hcl"), strings.Repeat("#", 1<<20-1)+"\n"
	must(0, os.WriteFile(path, []byte(old), 0o644))
	if err := Append(path, added); err == nil || string(must(os.ReadFile(path))) != old {
		t.Fatalf("the error is %v", err)
	}
}

func TestAppendKeepsALinkAndAMode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege there")
	}
	target, link := filepath.Join(t.TempDir(), "shared.hcl"), filepath.Join(t.TempDir(), "rules.hcl")
	must(0, os.WriteFile(target, nil, 0o640))
	must(0, os.Symlink(target, link))
	before := must(os.Stat(target)).Mode()
	must(0, Append(link, added))
	if must(os.Readlink(link)) != target || string(must(os.ReadFile(target))) != added || must(os.Stat(target)).Mode() != before {
		t.Fatalf("the target has %q and the mode %v", must(os.ReadFile(target)), must(os.Stat(target)).Mode())
	}
}

func TestAppendAddsToTheProvidersOwnBlock(t *testing.T) {
	const (
		start, end = "provider \"hashicorp/kubernetes\" {\n", "}\n"
		one, two   = `"kubernetes/controllers"`, `"kubernetes/manifest-quantities"`
		rule       = "  resource \"a\" {\n    ignore { paths = [.a.b/c] }\n  }\n"
		preset     = "  use = [" + two + "]\n"
	)
	for name, test := range map[string]struct{ old, added, want string }{
		"a rule goes last":            {start + preset + end + "# note\n", rule, start + preset + "\n" + rule + end + "# note\n"},
		"a preset joins the list":     {start + "  use = [" + one + "] # ours\n" + end, preset, start + "  use = [" + two + ", " + one + "] # ours\n" + end},
		"or one with a line for each": {start + "  use = [\n    " + one + ",\n  ]\n" + end, preset, start + "  use = [\n    " + two + ",\n    " + one + ",\n  ]\n" + end},
		"an empty block is opened":    {strings.TrimSpace(start) + end, preset + "\n" + rule, start + preset + "\n" + rule + end},
		"so is one on a single line": {
			strings.TrimSpace(start) + " use = [" + one + "]" + end, preset + "\n" + rule, start + "  use = [" + two + ", " + one + "]\n\n" + rule + end,
		},
		"a comment is no block": {"# " + start, rule, "# " + start + "\n" + start + rule + end},
	} {
		for _, save := range []func(string) string{strings.Clone, func(text string) string { return "\ufeff# x\r\n" + strings.ReplaceAll(text, "\n", "\r\n") }} {
			path := filepath.Join(t.TempDir(), "rules.hcl")
			must(0, os.WriteFile(path, []byte(save(test.old)), 0o644))
			if err := Append(path, start+test.added+end); err != nil || string(must(os.ReadFile(path))) != save(test.want) {
				t.Errorf("%s: got %q, with error %v", name, must(os.ReadFile(path)), err)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
