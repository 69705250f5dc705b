package normalize_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfshim/tfshim/normalize"
)

func takeOther(site normalize.Site) normalize.Change { return site.Set(site.Others[0]) }

func TestEditTakesFromAnotherValue(t *testing.T) {
	item := cty.Object(map[string]cty.Type{"name": cty.String, "note": cty.String})
	for _, c := range []struct {
		name, pattern    string
		ty               cty.Type
		own, other, want string
		growing, pruning bool
	}{
		{"a key is removed from a map", `a.x`, cty.Map(cty.String), `{x = "1", y = "2"}`, `{y = "3"}`, `{y = "2"}`, false, false},
		{"a key is added to a map", `a.x`, cty.Map(cty.String), `{}`, `{x = "1"}`, `{x = "1"}`, false, false},
		{"an attribute of a typed object becomes null", `a.note`, item, `{name = "n", note = "x"}`, `null`, `{name = "n", note = null}`, false, false},
		{"an attribute of a dynamic object goes from its type", `a.x`, cty.DynamicPseudoType, `{x = 1, y = 2}`, `{}`, `{y = 2}`, false, false},
		{"an emptied map takes the other's null", `a.x`, cty.Map(cty.String), `{x = "1"}`, `null`, `null`, false, true},
		{"pruning goes on upwards", `a.b.x`, cty.DynamicPseudoType, `{b = {x = 1}, c = 2}`, `{c = 2}`, `{c = 2}`, false, true},
		{"a null map stays null", `a.x`, cty.Map(cty.String), `null`, `{x = "1", y = "2"}`, `null`, false, false},
		{"a null map grows when allowed", `a.x`, cty.Map(cty.String), `null`, `{x = "1", y = "2"}`, `{x = "1"}`, true, false},
		{"an object removed for other reasons stays removed", `a.note`, item, `null`, `{name = "n", note = "x"}`, `null`, true, false},
		{"an object that held nothing else comes back", `a.note`, item, `null`, `{name = null, note = "x"}`, `{name = null, note = "x"}`, true, false},
		{
			"items of a set go with their counterparts", `a.note`, cty.Set(item),
			`[{name = "a", note = null}, {name = "b", note = null}]`, `[{name = "b", note = "1"}, {name = "a", note = "2"}]`,
			`[{name = "a", note = "2"}, {name = "b", note = "1"}]`, false, false,
		},
		{
			"an insertion in a list does not shift them", `a.note`, cty.List(item),
			`[{name = "new", note = null}, {name = "a", note = null}]`, `[{name = "a", note = "1"}]`,
			`[{name = "new", note = null}, {name = "a", note = "1"}]`, false, false,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			ty := cty.Object(map[string]cty.Type{"a": c.ty})
			object := func(text string) cty.Value { return typed(t, "{a = "+text+"}", ty) }
			editor := normalize.Editor{At: takeOther, Prune: c.pruning, Grow: func(normalize.Site) bool { return c.growing }}
			got := object(c.own)
			if change := parse(t, c.pattern).Edit(normalize.Site{Declared: ty, Value: got, Others: []cty.Value{object(c.other)}}, editor); change.Made() {
				got = change.Value
			}
			if want := object(c.want); !got.RawEquals(want) {
				t.Errorf("got %#v\nwant %#v", got, want)
			}
		})
	}
}

func TestPair(t *testing.T) {
	for _, c := range []struct {
		name, items, candidates string
		want                    []int
	}{
		{"equal items pair first", `["a", "b", "a"]`, `["b", "a", "a"]`, []int{1, 0, 2}},
		{"two unrelated items each stay alone", `["a", "b"]`, `["c", "d"]`, []int{-1, -1}},
		{"a lone item takes the lone candidate", `["a", "b"]`, `["c", "a"]`, []int{1, 0}},
		{"unknowns and nulls do not count", `[{n = 1, id = unknown}, {n = 2, id = null}]`, `[{n = 2, id = "x"}, {n = 1, id = "y"}]`, []int{1, 0}},
		{
			"no single attribute need be unique",
			`[{p = "tcp", n = 80}, {p = "tcp", n = 443}, {p = "udp", n = 80}, {p = "udp", n = 443}]`,
			`[{p = "udp", n = 443, x = 1}, {p = "udp", n = 80, x = 1}, {p = "tcp", n = 443, x = 1}, {p = "tcp", n = 80, x = 1}]`,
			[]int{3, 2, 1, 0},
		},
		{"the most shared rare values win", `[{a = 1, b = 2, c = 3}, {a = 4, b = 5, c = 6}]`, `[{a = 4, b = 5, c = 3}, {a = 1, b = 2, c = 6}]`, []int{1, 0}},
	} {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, normalize.Pair(value(t, c.items).AsValueSlice(), value(t, c.candidates).AsValueSlice(), nil)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func ExamplePattern_Edit() {
	labels := func(entries map[string]cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"labels": cty.MapVal(entries)})
	}
	live := labels(map[string]cty.Value{"app": cty.StringVal("web"), "controller-uid": cty.StringVal("1234")})

	pattern, _ := normalize.Parse("**.controller-uid")
	change := pattern.Edit(normalize.Site{Declared: live.Type(), Value: live}, normalize.Editor{
		At: func(site normalize.Site) normalize.Change { return site.Set(cty.NilVal) },
	})
	fmt.Println(normalize.Format(change.Paths[0]), change.Value.GetAttr("labels").LengthInt())
	// Output: labels["controller-uid"] 1
}

func TestEditKeepsMarks(t *testing.T) {
	item := func(note cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"name": cty.StringVal("a").Mark("name"), "note": note})
	}
	object := func(note cty.Value) cty.Value {
		return cty.ObjectVal(map[string]cty.Value{"a": cty.SetVal([]cty.Value{item(note)})})
	}
	own, other := object(cty.StringVal("mine")).Mark("whole"), object(cty.StringVal("theirs").Mark("secret"))
	change := parse(t, "a.note").Edit(normalize.Site{Declared: own.Type(), Value: own, Others: []cty.Value{other}}, normalize.Editor{At: takeOther})
	got, marks := change.Value.UnmarkDeep()
	if want, _ := other.UnmarkDeep(); !got.RawEquals(want) || !marks.Equal(cty.NewValueMarks("name", "secret", "whole")) {
		t.Errorf("got %#v", change.Value)
	}
	if pairs := normalize.Pair([]cty.Value{own, other}, []cty.Value{other, own}, nil); pairs[0] != 1 {
		t.Errorf("marked items pair as %v", pairs)
	}
	if name := normalize.Format(cty.GetAttrPath("a").Index(cty.StringVal("key").Mark("secret"))); name != "a[*]" {
		t.Errorf("a marked key is written %s", name)
	}
}

func TestPruneAndGrowNeedNoOthers(t *testing.T) {
	own := value(t, `{a = {x = 1}, b = null}`)
	editor := normalize.Editor{
		At:   func(site normalize.Site) normalize.Change { return site.Set(cty.NilVal) },
		Grow: func(normalize.Site) bool { return true }, Prune: true,
	}
	change := parse(t, "*.x").Edit(normalize.Site{Declared: cty.DynamicPseudoType, Value: own}, editor)
	if !change.Value.RawEquals(value(t, `{b = null}`)) {
		t.Errorf("got %#v", change.Value)
	}
}
