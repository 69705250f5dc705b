package mask

import (
	"regexp"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/document"
	"github.com/tfshim/tfshim/internal/schema"
)

func maskedText(text string, sensitive bool) (cty.Value, string) {
	s := schema.Object{"a": {Type: cty.String, Sensitive: sensitive}}
	masked, recorded := throughTrace(newMasker(testKey()), s, cty.ObjectVal(map[string]cty.Value{"a": cty.StringVal(text)}))
	return masked.GetAttr("a"), recorded
}

func documentTexts() []string {
	return []string{
		`{"canary": {"on": true, "n": 4711, "zero": 0}, "list": ["canary", null]}`,
		`{"list":["canary",null],"canary":{"zero":0.0,"n":4711,"on":true}}`,
		`{"list":["canary",null],"canary":{"zero":0,"n":"4711","on":true}}`,
		"\ufeff# canary\r\ncanary: {'on': true, 'n': 4711, zero: 0}\r\nlist: [canary, null]\r\n",
		"canary: password", "- canary: 1\n- canary: 2\n", "canary: 1\n---\ncanary: 2\n", "---\ncanary: 1\n---\ncanary: 2\n", "[]", "{}",
	}
}

func TestNothingInsideADocumentReachesATrace(t *testing.T) {
	for _, text := range documentTexts() {
		masked, recorded := maskedText(text, false)
		_, inside, _ := strings.Cut(recorded, `"value":`)
		if regexp.MustCompile(`canary|password|list|4711"|true|=`).MatchString(inside) || !IsMaskedDocument(masked) {
			t.Errorf("%q is recorded as %s", text, recorded)
		}
		if sealed, recorded := maskedText(text, true); IsMaskedDocument(sealed) {
			t.Errorf("a sensitive %q is recorded as %s", text, recorded)
		}
	}
}

func TestMaskedDocumentsCompareAsTheRealOnes(t *testing.T) {
	for _, a := range documentTexts() {
		for _, b := range documentTexts() {
			x, _ := maskedText(a, false)
			y, _ := maskedText(b, false)
			if x.RawEquals(y) != (a == b) {
				t.Errorf("%q and %q: equal is %t", a, b, x.RawEquals(y))
			}
			for _, format := range document.Formats() {
				compare := func(a, b string) [3]bool {
					first, firstErr := document.Parse(format, a)
					second, secondErr := document.Parse(format, b)
					return [3]bool{firstErr == nil, secondErr == nil, firstErr == nil && secondErr == nil && first.Digest() == second.Digest()}
				}
				if got, want := compare(x.AsString(), y.AsString()), compare(a, b); got != want {
					t.Errorf("%q and %q as %s: got %v, want %v", a, b, format, got, want)
				}
			}
		}
	}
}
