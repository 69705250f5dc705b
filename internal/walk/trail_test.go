package walk

import (
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

func TestManyPatternsNameWhatEachNamesAlone(t *testing.T) {
	var patterns []Pattern
	for _, text := range []string{"m.a", "m.a.b", `m["a.b"]`, "m.ab", "m.*", "**.a", "m[0]", "m.b.a", "n.a", "m.a.b.c"} {
		pattern, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		patterns = append(patterns, pattern)
	}
	holder, _ := Parse("m")
	patterns = append(patterns, holder.Keys(func(key string) bool { return strings.HasPrefix(key, "a") }, "a", "ab"))
	entries := map[string]cty.Value{}
	for _, key := range []string{"", "a", "ab", "a.b", "a.b.c", "b", "b.a", "c"} {
		entries[key] = cty.True
	}
	root := cty.ObjectVal(map[string]cty.Value{"m": cty.MapVal(entries)})

	visited := 0
	Edit(Site{Declared: root.Type(), Value: root}, Editor{At: func(site Site, here Stop) Change {
		visited++
		for i, pattern := range patterns {
			if slices.Contains(here.Named, i) != pattern.Names(site.Path) {
				t.Errorf("%s and %#v", pattern, site.Path)
			}
		}
		return Change{}
	}}, patterns...)
	if visited != len(entries) {
		t.Errorf("%d of %d keys were visited", visited, len(entries))
	}
}
