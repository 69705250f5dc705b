package explain

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/diagnose"
	"github.com/tfshim/tfshim/internal/history"
	"github.com/tfshim/tfshim/internal/trace"
)

func TestNamesStayTextInMarkdown(t *testing.T) {
	const name = "<b>@team | `x` [a](b)\n# title"
	report := Markdown([]Bug{{
		Finding: Finding{Provider: name, Type: name, Error: name, Step: name, Differences: []diagnose.Line{{Path: name, What: name}}},
		Version: name, CoreVersion: name, Kind: name,
		Table: history.Table{Columns: []history.Column{{Name: "result"}}, Rows: []history.Row{{Path: name, Cells: []history.Cell{{Value: name}}}}},
	}}, name)
	outside := regexp.MustCompile("``<b>.*?title``").ReplaceAllString(report, "CODE")
	if strings.ContainsAny(outside, "<@[") || strings.Contains(outside, "title") || !strings.Contains(outside, "\n| **CODE** | A |\n") || !strings.Contains(report, `@team \x7c`) {
		t.Errorf("outside code spans, the report has:\n%s", outside)
	}
}

func TestALongTableStartsWithThePathsAtFault(t *testing.T) {
	bug := Bug{Finding: Finding{Differences: []diagnose.Line{{Path: "rule[*].port"}, {Path: "policy.Statement[0]"}}}, Table: history.Table{Columns: []history.Column{{Name: "result"}}}}
	for i := range 50 {
		bug.Table.Rows = append(bug.Table.Rows, history.Row{Path: fmt.Sprint("rule", i), Cells: []history.Cell{{Value: fmt.Sprint(100 + i)}}})
	}
	for _, path := range []string{"rule[1].port", "policy"} {
		bug.Table.Rows = append(bug.Table.Rows, history.Row{Path: path, Cells: []history.Cell{{Value: "100"}}})
	}
	report := Markdown([]Bug{bug}, "v1")
	for _, want := range []string{"---|\n| **`rule[1].port`** | A |\n| **`policy`** | A |\n| `rule0` | A |\n| `rule1` | B |", "| `rule26` | AA |", "12 more paths differ"} {
		if !strings.Contains(report, want) {
			t.Errorf("the report lacks %q:\n%s", want, report)
		}
	}
}

func TestOnlyTheProvidersFaultsAreBugs(t *testing.T) {
	const process = `{"format":2,"process":{"start":"2030-01-01T00:00:0%dZ","provider":"example.com/a/b","core":%[1]d}}
{"schema":{"kind":"resource","type":"b_c","fields":{"in":{"type":"bool","optional":true},"later":{"type":"bool","optional":true},"out":{"type":"bool","computed":true}}}}
{"call":{"n":1,"rpc":"ConfigureProvider","at":0}}
{"call":{"n":2,"rpc":"PlanResourceChange","type":"b_c","at":0,"request":{"config":{%s},"planned":{%[2]s}},"reply":{"state":{%[2]s,"out":%t}},"upstream":[{"rpc":"PlanResourceChange","same":true,"at":0}]}}
{"end":{"took":1}}
`
	for name, test := range map[string]struct{ replanned, want string }{
		"the re-plan changes a known value":        {`"in":true,"later":true`, "| **`out`** | `-` | `true` | `false` |"},
		"the report has Terraform's error":         {`"in":true,"later":true`, "    Error: Provider produced inconsistent final plan\n    .out: was (value), but now (value)\n"},
		"the configuration changed after the plan": {`"in":false,"later":true`, "no fault of a provider"},
	} {
		path := filepath.Join(t.TempDir(), "trace")
		text := fmt.Sprintf(process, 1, `"in":true,"later":"?"`, true) + fmt.Sprintf(process, 2, test.replanned, false)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		opened := must(trace.Open(path))
		if found := must(Explain(opened, nil, Options{NoPresets: true})).Findings; len(found) != 1 {
			t.Errorf("%s: explain finds %v", name, found)
		}
		if report := Markdown(must(Bugs(opened, Options{})), "v1"); !strings.Contains(report, test.want) {
			t.Errorf("%s: the report is:\n%s", name, report)
		}
	}
}
