package document

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func parse(t testing.TB, format Format, text string) *Document {
	t.Helper()
	d, err := Parse(format, text)
	if err != nil {
		t.Fatalf("%q %v", text, err)
	}
	return d
}

func TestLayoutIsNoDifferenceAndAllElseIs(t *testing.T) {
	long := strings.Repeat("7", 200)
	for _, c := range []struct {
		format Format
		a, b   string
		same   bool
	}{
		{JSON, `{"a":1,"b":[true,null]}`, "\ufeff{\r\n \"b\": [true, null], \"a\": 1.0}\r\n", true},
		{JSON, `["\u00e9\ud83d\ude00"]`, `["é😀"]`, true},
		{JSON, ``, " \n", false},
		{JSON, `[0.1, -0, 1e2]`, `[0.10, 0, 100]`, true},
		{JSON, `[12345678901234567890]`, `[12345678901234567891]`, false},
		{JSON, "[" + long + "1]", "[" + long + "2]", false},
		{JSON, `[1e999999999]`, `[1e999999998]`, false},
		{JSON, `{"a":null}`, `{}`, false},
		{JSON, `[1]`, `["1"]`, false},
		{JSON, `[[]]`, `[{}]`, false},
		{YAML, "a: [x, 1] # why\r\n", "\ufeff---\n\"a\":\n  - 'x'\n  - 1\n---\n", true},
		{YAML, "a: &x {k: 1}\nb: *x\nc: {<<: *x, j: 2}\nd: {k: 3, <<: [*x]}", "{a: {k: 1}, b: {k: 1}, c: {j: 2, k: 1}, d: {k: 3}}", true},
		{YAML, "a: |\n  größe\n", `a: "größe\n"`, true},
		{YAML, "on: push", `"on": push`, false},
		{YAML, "a: [{80: x}, {'80': x}]", "a: [{'80': x}, {80: x}]", false},
		{YAML, "on: a\n80: b\n'c': d", "{c: d, 80: b, on: a}", true},
		{YAML, "a: |\n  if ! x\nb: hi! # so! ", `{a: "if ! x\n", b: "hi!"}`, true},
		{YAML, "a: on", `a: "on"`, false},
		{YAML, "a: 012345678901", `a: 12345678901`, false},
		{YAML, "a: 1:30", `a: "1:30"`, false},
		{YAML, "a: 1\n---\nb: 2", "- a: 1\n- b: 2", false},
	} {
		if same := parse(t, c.format, c.a).Digest() == parse(t, c.format, c.b).Digest(); same != c.same {
			t.Errorf("%s: %q and %q are the same: %t", c.format, c.a, c.b, same)
		}
	}
}

func TestWhatIsNotOpenedSaysWhy(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := range 40 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	nested := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for _, c := range []struct {
		format Format
		text   string
		want   error
	}{
		{JSON, `{"a": `, ErrSyntax},
		{JSON, `{"a": 1} {}`, ErrSyntax},
		{JSON, `{"a": 1,}`, ErrSyntax},
		{JSON, `{"a": 1, "\u0061": 2}`, ErrDuplicateKey},
		{JSON, nested(maxDepth), nil},
		{JSON, nested(maxDepth + 1), ErrTooDeep},
		{JSON, `"` + strings.Repeat("x", maxBytes) + `"`, ErrTooLarge},
		{JSON, `1.10`, ErrSyntax},
		{JSON, `null`, ErrSyntax},
		{YAML, "#alerts", ErrSyntax},
		{YAML, "---\n", ErrSyntax},
		{YAML, "#!/bin/sh\necho a\n", ErrSyntax},
		{YAML, "a: 1\n---\npass #1", ErrSyntax},
		{YAML, "a: 1\n---\nnull", ErrSyntax},
		{YAML, "a: !Ref b", ErrTag},
		{YAML, "a: !Join [b]", ErrTag},
		{YAML, "!!str 1: b", ErrTag},
		{YAML, "run: ! grep x", ErrTag},
		{YAML, "a: [", ErrSyntax},
		{YAML, "<<: 1", ErrSyntax},
		{YAML, "a: 1\na: 2", ErrDuplicateKey},
		{YAML, "[a]: 1", ErrComplexKey},
		{YAML, nested(maxDepth), nil},
		{YAML, nested(maxDepth + 1), ErrTooDeep},
		{YAML, nested(20000), ErrTooDeep},
		{YAML, laughs, ErrAliases},
		{YAML, "&a [*a]", ErrAliases},
	} {
		if _, err := Parse(c.format, c.text); !errors.Is(err, c.want) {
			t.Errorf("%s %.30q: got %v, want %v", c.format, c.text, err, c.want)
		}
	}
}

func TestWithKeepsWhatEachTextWrote(t *testing.T) {
	for _, c := range []struct {
		name                     string
		format                   Format
		own, donor, value, wrote string
	}{
		{
			"order of keys, escapes and numbers", JSON, `{"z":1.50,"a":"\u003c"}`, `{"y": 1.0, "n": 1e999999999, "a": 2}`,
			`{"a":"<","z":1.5,"y":1,"n":1e999999999}`, `{"z":1.50,"a":"\u003c","y":1.0,"n":1e999999999}`,
		},
		{"indent, line ends and mark", JSON, "\ufeff{\r\n\t\"a\": 1\r\n}\r\n", `{}`, `{"a":1,"b":[2]}`, "\ufeff{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}\r\n"},
		{"a donor's whole text", JSON, `{"a":1}`, `{ "b" : 2 }`, `{"b":2}`, `{ "b" : 2 }`},
		{
			"comments and quotes", YAML, "# top\n\n# mine\n- role: \"on\" # why\n", "- {role: x}\n- role: 'no'\n  mode: 0755\n",
			"[{role: 'no', mode: 0755}, {role: 'on'}]", "# top\n- role: 'no'\n  mode: 0755\n# mine\n- role: \"on\" # why\n",
		},
		{"a string that no text has", YAML, "a: 1\n", "", `{a: 1, "y": "1e3"}`, "a: 1\n\"y\": \"1e3\"\n"},
		{"anchors that still hold", YAML, "a: &x {k: 1}\nb: *x\nc:\n  <<: *x\n", "d: 2", "{a: {k: 1}, b: {k: 1}, c: {k: 1}, d: 2}", "a: &x {k: 1}\nb: *x\nc:\n  <<: *x\nd: 2\n"},
		{"an anchor that changes", YAML, "a: &x {k: 1}\nb: *x\n", "a: {j: 2}", "{a: {k: 1, j: 2}, b: {k: 1}}", "a: {k: 1, j: 2}\nb: {k: 1}\n"},
		{"a donor's alias", YAML, "a: 1\n", "b: &x [2]\nc: *x\n", "{a: 1, c: [2]}", "a: 1\nc: [2]\n"},
		{"several documents", YAML, "a: 1\n---\nb: 2\n", "c: 3\n---\nd: 4", "[{a: 1}, {b: 2}, {c: 3}]", "a: 1\n---\nb: 2\n---\nc: 3\n"},
		{"what brackets cannot hold", YAML, "{a: 1}", "b:\nc: 2030-01-02T03:00:00Z\nd: 1", "a: 1\nb:\nc: 2030-01-02T03:00:00Z\n", "a: 1\nb:\nc: 2030-01-02T03:00:00Z\n"},
		{"a comment on a value that changes", YAML, "a: 1 # why\nb: 1\n", "a: 7", "{a: 7, b: 1}", "a: 7 # why\nb: 1\n"},
		{"a donor's block scalar", YAML, "a: 1\n", "b: |\n  x\n  y\n", `{a: 1, b: "x\ny\n"}`, "a: 1\nb: |\n  x\n  y\n"},
		{"a key that the donor quotes", YAML, "on: 1\nb: 2\n", `"on": 1`, "on: 1", "on: 1\n"},
		{"an empty list", YAML, "[]\n", "- a: 1\n- b: 2", "[{a: 1}]", "- a: 1\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			wrote, err := parse(t, c.format, c.own).With(parse(t, c.format, c.value).Value(), parse(t, c.format, c.donor))
			if err != nil || wrote != c.wrote {
				t.Errorf("wrote %q, %v\nwant  %q", wrote, err, c.wrote)
			}
		})
	}
}

// FuzzWith puts one document's value inside another, and reads the text back.
func FuzzWith(f *testing.F) {
	f.Add("a: &x {k: 1} # c\nb: *x\nc: >\n  x\n\n   y\n", "- !T [1]\n- &y on\n- *y\n", true)
	f.Add(`{"a": [1, {"b": "\ud800"}]}`, `{"c": 1e400}`, false)
	f.Fuzz(func(t *testing.T, ownText, donorText string, yaml bool) {
		format := map[bool]Format{true: YAML, false: JSON}[yaml]
		own, ownErr := Parse(format, ownText)
		donor, donorErr := Parse(format, donorText)
		if ownErr != nil || donorErr != nil || own.root.kind != object || donor.root.kind != object || donor.root.height == maxDepth {
			return
		}
		values := map[string]cty.Value{}
		for _, d := range []*Document{own, donor} {
			for name, v := range d.Value().AsValueMap() {
				values[name] = v
			}
		}
		text, err := own.With(cty.ObjectVal(values), donor)
		if err != nil {
			t.Fatal(err)
		}
		if got := parse(t, format, text).Value(); !got.RawEquals(cty.ObjectVal(values)) {
			t.Errorf("wrote %q", text)
		}
	})
}

func TestDetectSkipsTheParsersOnlyForWhatTheyWouldRefuse(t *testing.T) {
	pieces := []string{"", "a", ":", " ", "\t", "\n", "\r", "\u2028", "- ", "? ", "&x ", "[a]", "{}", `"a"`, "#", "---", byteOrderMark}
	found := 0
	for _, a := range pieces {
		for _, b := range pieces {
			for _, c := range pieces {
				text := a + b + c
				// Detect does not take a lone "-" or "? a" for a document.
				if !strings.ContainsAny(text, ":[{") && !strings.Contains(text, "- ") {
					continue
				}
				parsed, err := Parse(YAML, text)
				if err != nil || !parsed.IsContainer() {
					continue
				}
				found++
				if Detect(text) == nil {
					t.Errorf("%q parses, and is not detected", text)
				}
			}
		}
	}
	if found < 100 {
		t.Errorf("only %d texts were documents", found)
	}
	for _, text := range []string{"arn:aws:iam::1:role/a", "2030-01-02T03:04:05Z", "https://example.com/a[0]"} {
		if mayBeContainer(text) {
			t.Errorf("%q goes to the parsers", text)
		}
	}
}
