package modules

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/internal/workdir"
)

func TestTheConstraintsOfAllModulesAreJudgedTogether(t *testing.T) {
	for _, test := range []struct {
		name, locked string
		texts        []string
		blamed       string
	}{
		{"none forbid nothing", "1.0.0", nil, ""},
		{"each must hold", "1.0.0", []string{">= 0.9", ">= 2"}, ">= 2"},
		{"a range admits no prerelease", "1.0.0-beta1", []string{">= 0.9"}, ">= 0.9"},
		{"an exact pin admits one", "1.0.0-beta1", []string{"1.0.0-beta1", ">= 0.9"}, ""},
	} {
		var all []constraint
		for _, text := range test.texts {
			all = append(all, constraint{text: hcl.StaticExpr(cty.StringVal(text), hcl.Range{})})
		}
		blamed := ""
		if c, forbidden := forbidding(all, test.locked); forbidden {
			blamed, _ = workdir.StringOf(c.text)
		}
		if blamed != test.blamed {
			t.Errorf("%s: %q is blamed, want %q", test.name, blamed, test.blamed)
		}
	}
}
