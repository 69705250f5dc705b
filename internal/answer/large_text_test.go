package answer

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/mask"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/schema"
	"github.com/tfshim/tfshim/internal/value"
)

func TestASketchIgnoresLayoutAlone(t *testing.T) {
	sketch := func(text string) uint64 {
		sum, _ := sketchOfJSON([]byte(text))
		return sum
	}
	const text = `{"a":["<b>\"",1,0,true],"c":null}`
	if other := "{ \"c\": null,\r\n \"a\": [\"\\u003cb>\\\"\", 1.0e0, -0, true] }"; sketch(text) != sketch(other) {
		t.Errorf("%s has another sketch", other)
	}
	for _, edit := range [][2]string{{"<b>", "<c>"}, {"1", "2"}, {"true", "false"}, {`"c"`, `"d"`}} {
		if other := strings.Replace(text, edit[0], edit[1], 1); sketch(text) == sketch(other) {
			t.Errorf("%s has the same sketch", other)
		}
	}
}

func TestARecordingOpensALargeDocumentOnlyWhereARuleDeclaresIt(t *testing.T) {
	small := `["x"` + strings.Repeat(`,"x"`, mask.MaxGlanced/5) + `]`
	large := strings.ReplaceAll(small, ",", ",\n  ")
	fields := schema.Object{"data": {Type: cty.Map(cty.String), Optional: true}}
	file := must(rules.Parse("rules", []byte(`provider "a/b" {
  resource "b_c" {
    document "json" { paths = [data.declared] }
  }
}`)))
	recorded := mask.NewType(fields, file.Select("registry.terraform.io/a/b", "").For(schema.Resource, "b_c", fields))
	e := mask.NewEncoder(testKey(), recorded, mask.Options{Frugal: true})
	masked := func(text string) cty.Value {
		data := cty.MapVal(map[string]cty.Value{"declared": cty.StringVal(text), "other": cty.StringVal(text)})
		return replayed(e, fields, cty.ObjectVal(map[string]cty.Value{"data": data})).GetAttr("data")
	}
	a, b := masked(small).AsValueMap(), masked(large).AsValueMap()
	if got := [3]bool{mask.IsMaskedDocument(a["other"]), mask.IsMaskedDocument(b["declared"]), mask.IsMaskedDocument(b["other"])}; got != [3]bool{true, true, false} {
		t.Errorf("the small, the declared and the large one are opened: %v", got)
	}

	edited := masked(strings.Replace(large, "x", "y", 1)).AsValueMap()
	judge, kinds := Judge{Known: &Known{}}, []value.Spelling{value.JSON}
	judge.Known.Add(Find(e, nil, nil, nil))
	if layout := judge.Canonical(kinds, a["other"]); layout != judge.Canonical(kinds, b["other"]) || layout == judge.Canonical(kinds, edited["other"]) {
		t.Error("only the two layouts of one document must be equivalent")
	}
}
