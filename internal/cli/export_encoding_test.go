package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/tfshim/tfshim/internal/lab/must"
	"github.com/tfshim/tfshim/internal/settings"
)

func TestAnExportIsExplainedAlikeHoweverItWasSaved(t *testing.T) {
	text := must.Read(t, syntheticTrace(t, "b_c", 1))
	path := filepath.Join(t.TempDir(), "export.jsonl")
	explain := func(saved string) string {
		var out strings.Builder
		root := rootCommand(environment{settings.Settings{RulesFile: os.DevNull}})
		root.SetOut(&out)
		root.SetErr(&out)
		execute(root, []string{"explain", must.Write(t, path, saved)})
		return out.String()
	}
	want := explain(text)
	if !strings.Contains(want, "b_c") {
		t.Fatalf("the plain export gives:\n%s", want)
	}
	for name, saving := range map[string]encoding.Encoding{
		"UTF-8 with a mark":    unicode.UTF8BOM,
		"little-endian UTF-16": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"big-endian UTF-16":    unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved, err := saving.NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		must.Succeed(t, err)
		if got := explain(saved); got != want {
			t.Errorf("%s gives:\n%s", name, got)
		}
	}
}
