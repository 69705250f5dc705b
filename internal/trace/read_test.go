package trace

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tfshim/tfshim/internal/mask"
)

const sample = `{"format":1,"process":{"start":"2030-01-01T00:00:00Z","provider":"example.com/a/b","protocol":5}}
{"begin":{"n":1,"rpc":"PlanResourceChange","type":"b_c","at":1}}
{"schema":{"kind":"resource","type":"b_c","fields":{"name":{"type":"string","optional":true}}}}
{"call":{"n":1,"rpc":"PlanResourceChange","type":"b_c","at":1,"took":2,"reply":{"state":{"name":"#0123456789abcdef"}}}}
{"end":{"took":5}}
`

// readText decodes every call, and returns how many ended and how many did not.
func readText(t *testing.T, text string) (ended, unfinished int, err error) {
	path := filepath.Join(t.TempDir(), "t.jsonl")
	must(0, os.WriteFile(path, []byte(text), 0o600))
	err = must(Open(path)).Read(Visitor{Call: func(c *Call) error {
		if c.Unfinished {
			unfinished++
		} else {
			ended++
		}
		_, _, err := c.Decode()
		return err
	}})
	return ended, unfinished, err
}

func TestATraceThatIsCutAnywhereOpens(t *testing.T) {
	begun, done := strings.Index(sample, "\n{\"schema"), strings.Index(sample, "\n{\"end")
	for size := range len(sample) + 1 {
		ended, unfinished, err := readText(t, sample[:size])
		// With not even its first line, it must not pass for a trace with no failure.
		if (err != nil) != (size < strings.IndexByte(sample, '\n')) || (ended == 1) != (size >= done) || (unfinished == 1) != (size >= begun && size < done) {
			t.Fatalf("cut at %d: %d calls ended and %d did not, with error %v", size, ended, unfinished, err)
		}
	}
}

func TestAnExportSurvivesWindows(t *testing.T) {
	if ended, _, err := readText(t, "\ufeff"+strings.ReplaceAll(sample, "\n", "\r\n")+"\r\n"); ended != 1 || err != nil {
		t.Fatalf("%d calls, with error %v", ended, err)
	}
}

func TestMistakesHaveTheirLine(t *testing.T) {
	for name, test := range map[string]struct{ old, replacement, want string }{
		"a newer format":             {`"format":1`, `"format":3`, "t.jsonl:1: the trace has format 3"},
		"some other JSON":            {`"format":1,"process"`, `"other"`, "t.jsonl:1: this is not a trace"},
		"a damaged line":             {`{"begin":`, `{"begin"`, "t.jsonl:2: the line is damaged"},
		"an attribute with no type":  {`"type":"string",`, ``, "t.jsonl:3: an attribute in a schema has no type"},
		"a type that is not one":     {`"type":"string"`, `"type":["object",{},["x"]]`, "t.jsonl:3: the line is damaged"},
		"a value of another type":    {`"#0123456789abcdef"`, `[true]`, `t.jsonl:4: attribute "name": a value does not fit`},
		"a digest that is not one":   {`#0123456789abcdef`, `#x`, `t.jsonl:4: attribute "name"`},
		"an attribute that is not":   {`{"name":"#`, `{"nome":"#`, `t.jsonl:4: the schema has no attribute "nome"`},
		"a value nested without end": {`"#0123456789abcdef"`, strings.Repeat("[", 20000), "t.jsonl:4: the line is damaged"},
	} {
		if _, _, err := readText(t, strings.Replace(sample, test.old, test.replacement, 1)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %s", name, err, test.want)
		}
	}
}

func TestProcessesThatStartTogetherShareOneKey(t *testing.T) {
	dir, keys := t.TempDir(), make([]mask.Key, 16)
	var group sync.WaitGroup
	for i := range keys {
		group.Go(func() { keys[i] = must(sharedKey(dir)) })
	}
	group.Wait()
	for _, k := range keys {
		if len(k) != mask.KeySize || !bytes.Equal(k, keys[0]) {
			t.Fatalf("the keys are %x and %x", keys[0], k)
		}
	}
}
