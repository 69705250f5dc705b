package report

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tfshim/tfshim/normalize"
)

func auditOf(lines ...Line) *Audit {
	audit := &Audit{}
	for i, line := range lines {
		line.Time = time.Unix(int64(i+1), 0)
		audit.add(line)
	}
	return audit
}

func TestVerdicts(t *testing.T) {
	at := func(root, version string, seen Sighting) Line {
		return Line{Rule: "f:1", Root: root, ProviderVersion: version, Seen: seen}
	}
	passed := func(root, version string, occasion normalize.Occasion) Line {
		line := at(root, version, arose)
		line.Occasion, line.Needs = occasion, []normalize.Occasion{normalize.Write, normalize.Refresh}
		return line
	}
	idle := func(root, version string) []Line {
		return []Line{passed(root, version, normalize.Write), passed(root, version, normalize.Refresh)}
	}
	fired := at("a", "1", "")
	for _, test := range []struct {
		name  string
		lines []Line
		want  Verdict
	}{
		{"an apply saw only other resources", []Line{at("a", "1", loaded)}, NotExercised},
		{"a plan had no resource", []Line{at("a", "1", loaded), at("a", "1", unmatched)}, MatchesNothing},
		{"another alias had one", []Line{at("a", "1", matched), at("a", "1", unmatched)}, NotExercised},
		{"another root module had one", []Line{at("a", "1", matched), at("b", "1", unmatched)}, NotExercised},
		{"nothing has read the write", []Line{passed("a", "1", normalize.Refresh), passed("a", "1", normalize.Write)}, NotExercised},
		{"a refresh read it", idle("a", "1"), Idle},
		{"it fired before, on this version", append([]Line{fired}, idle("a", "1")...), Fired},
		{"it fires in another root module", append(idle("b", "1"), fired), Fired},
		{"the upgrade is untried", []Line{fired, at("a", "2", matched)}, NotExercised},
		{"the upgrade mended it", append([]Line{fired}, idle("a", "2")...), Idle},
		{"another root module has not upgraded", append([]Line{fired, at("b", "1", matched)}, idle("a", "2")...), Fired},
		{"the upgrade was taken back", slices.Concat([]Line{fired}, idle("a", "2"), []Line{at("a", "1", matched)}), Fired},
	} {
		if got := auditOf(test.lines...).Findings()[0].Verdict; got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestSummary(t *testing.T) {
	repaired := Line{Rule: "f:10", Verb: "ignore", Type: "t_x", Kept: []string{"tags.a"}}
	lines := []Line{
		repaired, repaired, {Rule: "f:2", Verb: "stable", Seen: matched}, {Rule: "f:9", Verb: "computed", Seen: unmatched},
		{Rule: "preset a/used:1", Verb: "ignore", Seen: matched}, {Rule: "preset a/used:5", Verb: "ignore", Seen: unmatched},
		{Rule: "preset a/unused:1", Verb: "ignore", Seen: loaded},
	}
	want := []string{
		"ignore (f:10) fired 2 times on t_x",
		"  not in the configuration, and left on the server: tags.a",
		"not exercised: stable (f:2), ignore (preset a/used:1)",
		"matches nothing: computed (f:9)",
	}
	changing := auditOf(append(lines, Line{Seen: changed})...)
	if diff := cmp.Diff(want, changing.Summary(Unknown)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want[:3], changing.Summary(Part)); diff != "" {
		t.Error(diff)
	}
	want = []string{"fired: ignore (f:10); " + strings.Join([]string{want[1][2:], want[2], want[3]}, "; ") + ", ignore (preset a/unused:1)"}
	if diff := cmp.Diff(want, auditOf(lines...).Summary(Whole)); diff != "" {
		t.Error(diff)
	}
}

func TestARepairOfTheProvidersConfigurationIsNamed(t *testing.T) {
	audit := auditOf(Line{Rule: "f:1", Verb: "postpone"}, Line{Rule: "f:1", Verb: "postpone", Type: "t_x"}, Line{Seen: changed})
	if diff := cmp.Diff([]string{"postpone (f:1) fired 2 times on t_x, the provider block"}, audit.Summary(Whole)); diff != "" {
		t.Error(diff)
	}
}

func TestWritersDoNotMixLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	line := Line{Version: Version, Rule: "f:1", Verb: "ignore", Paths: slices.Repeat([]string{"a.long.path"}, 2000)}
	var group sync.WaitGroup
	for range 200 {
		group.Go(func() {
			if err := appendLines(path, []Line{line}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	var audit Audit
	if err := audit.Read(path); err != nil || audit.Findings()[0].Uses[0].Repairs != 200 {
		t.Errorf("got %+v, %v", audit.Damaged, err)
	}
}

// testdata/report-1.jsonl is as the first release wrote it.
func TestReadingStoredReports(t *testing.T) {
	stored, err := os.ReadFile(filepath.Join("testdata", "report-1.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"as written":       string(stored),
		"saved on Windows": "\ufeff" + strings.ReplaceAll(string(stored), "\n", "\r\n\r\n"),
		"cut off":          string(stored) + `{"version":1,"ru`,
	} {
		var audit Audit
		if err := audit.readLines("r", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		want := []Use{{Verdict: Fired, Repairs: 1, Types: []string{"time_offset"}, Paths: []string{"day", "hour", "minute", "month", "rfc3339", "second", "unix", "year"}}}
		findings := audit.Findings()
		if diff := cmp.Diff(want, findings[0].Uses, cmp.AllowUnexported(Use{})); diff != "" || findings[0].Rule != ".tfshim.hcl:3" {
			t.Errorf("%s: %s %s", name, findings[0].Rule, diff)
		}
		if (name == "cut off") != slices.Equal(audit.Damaged, []string{"r:2"}) {
			t.Errorf("%s: damaged are %q", name, audit.Damaged)
		}
	}
	for text, want := range map[string]string{
		`{"version":2}`: "r:2: this line has format 2", "Plan: 1 to add": "r:2: this is not", "{}": "r:2: this is not",
		`{"version":"1"}`: "r:2: this is not", `{"version":1,"rule":"f:1"}`: "r:2: this is not",
	} {
		if err := new(Audit).readLines("r", strings.NewReader("\n"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
