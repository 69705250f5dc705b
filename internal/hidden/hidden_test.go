package hidden

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func planOf(t *testing.T, change string) Plan {
	t.Helper()
	plan, err := Parse([]byte(`{"format_version": "1.2", "resource_changes": [{"address": "a_b.c", "change": {` + change + `}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestCompare(t *testing.T) {
	const still = `"actions": ["no-op"], "before": {"n": 1}, "after": {"n": 1}`
	update := func(before, after, more string) string {
		return fmt.Sprintf(`"actions": ["update"], "before": {%s}, "after": {%s}%s`, before, after, more)
	}
	for _, test := range []struct{ name, ruled, baseline, want string }{
		{"equal plans", update(`"n": 1`, `"n": 2`, ""), update(`"n": 1`, `"n": 2`, ""), "[]"},
		{"a key that is kept", still, update(`"m": [{"x/y": "canary"}]`, `"m": [{}]`, ""), `[{a_b.c no-op update [{m[0]["x/y"] hidden}]}]`},
		{"the last key of a map", still, update(`"m": {"k": "canary"}`, `"m": null`, ""), `[{a_b.c no-op update [{m.k hidden}]}]`},
		{"null against empty", still, update(`"m": {}`, `"m": null`, ""), `[{a_b.c no-op update [{m hidden}]}]`},
		{"beside the user's edit", update(`"n": 1`, `"n": 2`, ""), update(`"n": 1, "r": 7`, `"n": 2, "r": 2`, ""), `[{a_b.c update update [{r hidden}]}]`},
		{
			"an item beside an edited one",
			update(`"c": [{"i": 1}]`, `"c": [{"i": 2}]`, ""), update(`"c": [{"i": 9}, {"i": 1}]`, `"c": [{"i": 2}]`, ""), `[{a_b.c update update [{c altered}]}]`,
		},
		{
			"a document that both plans edit",
			update(`"d": "{a: 1}"`, `"d": "{a: 2}"`, ""), update(`"d": "{a: 1, canary: 1}"`, `"d": "{a: 2}"`, ""), `[{a_b.c update update [{d altered}]}]`,
		},
		{
			"a value that becomes unknown",
			update(`"n": 1, "e": 1`, `"n": 2`, `, "after_unknown": {"e": true}`), update(`"n": 1, "e": 1`, `"n": 2, "e": 1`, ""), `[{a_b.c update update [{e added}]}]`,
		},
		{
			"a key of a sensitive map",
			still, update(`"s": {"canary": "x"}`, `"s": {}`, `, "after_sensitive": {"s": true}`), `[{a_b.c no-op update [{s hidden}]}]`,
		},
		{
			"a map that only the other plan calls sensitive",
			still + `, "before_sensitive": {"s": true}`, update(`"s": {"canary": "x"}`, `"s": {}`, ""), `[{a_b.c no-op update [{s hidden}]}]`,
		},
		{"large numbers", still, update(`"n": 9007199254740993`, `"n": 9007199254740992`, ""), `[{a_b.c no-op update [{n hidden}]}]`},
		{"a replacement", still, `"actions": ["delete", "create"], "before": {"n": 1}, "after": {"n": 1}`, `[{a_b.c no-op replace []}]`},
	} {
		if got := fmt.Sprint(Compare(planOf(t, test.ruled), planOf(t, test.baseline))); got != test.want {
			t.Errorf("%s:\n got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestAnOutputIsComparedAsAWhole(t *testing.T) {
	changed, err := Parse([]byte(`{"format_version": "1.2", "output_changes": {"o": {"actions": ["update"], "before": {"canary": 1}, "after": {}}}}`))
	if got := fmt.Sprint(Compare(Plan{}, changed)); err != nil || got != "[{output.o no-op update [{ hidden}]}]" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhatIsNoPlanIsNotQuoted(t *testing.T) {
	for _, text := range []string{"", "{}", "canary", `{"format_version": "1", "resource_changes": "canary"}`} {
		if _, err := Parse([]byte(text)); err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestOnlyAPlanThatWritesNoFileIsRun(t *testing.T) {
	for command, want := range map[string]bool{
		"terraform plan": true, "tofu -chdir=out plan -var out=1 -target a.out": true,
		"terraform plan -out=p": false, "terraform plan --out p": false, "terraform plan -generate-config-out=g.tf": false,
		"terraform apply plan": false, "terraform": false, "plan": false, "": false,
	} {
		if _, err := NewPlanner(strings.Fields(command), func(string) string { return "" }); (err == nil) != want {
			t.Errorf("%q: %v", command, err)
		}
	}
	if _, err := NewPlanner([]string{"terraform", "plan"}, func(name string) string {
		return map[string]string{"TF_CLI_ARGS_plan": "-no-color '-generate-config-out=g.tf'"}[name]
	}); err == nil {
		t.Error("a flag in TF_CLI_ARGS_plan would write a file")
	}
}

func TestNamesStayTextInMarkdown(t *testing.T) {
	const name = "<b>@team | `x` [a](b)\n# title"
	report := Report{OK: true, Against: name, Differences: []Difference{{name, name, name, []Place{{name, Hidden}}}}}.Markdown()
	outside := regexp.MustCompile("``<b>.*?title``").ReplaceAllString(report, "CODE")
	if strings.ContainsAny(outside, "<@[") || !strings.Contains(outside, "\n| CODE | CODE | CODE | CODE | hidden |\n") || strings.Count(report, "|") != 20 {
		t.Errorf("got %s", report)
	}
}

func TestMarkdownFitsInAComment(t *testing.T) {
	report := Report{OK: true}
	for i := range 5000 {
		report.Differences = append(report.Differences, Difference{fmt.Sprint("a_b.c", i), "no-op", "update", []Place{{"tags", Hidden}}})
	}
	if text := report.Markdown(); len(text) > 65536 || !strings.Contains(text, "more rows are left out") {
		t.Errorf("the comment has %d bytes", len(text))
	}
}
