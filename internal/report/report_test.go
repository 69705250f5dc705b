package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestFormatVersion1(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	log := NewLog(path, "")
	repair := Repair{Rule: ".tfshim.hcl:3", Verb: "ignore", Provider: "h/n/t", Type: "t_x", RPC: "PlanResourceChange", Paths: []string{`tags["a"]`}, Kept: []string{`tags["a"]`}}
	if err := errors.Join(log.Matched(repair), log.Fired(repair)); err != nil {
		t.Fatal(err)
	}
	want := `{"version":1,"rule":".tfshim.hcl:3","verb":"ignore","provider":"h/n/t","type":"t_x","rpc":"PlanResourceChange","paths":["tags[\"a\"]"],"kept":["tags[\"a\"]"]}` + "\n"
	if diff := cmp.Diff(want, string(read(t, path))); diff != "" {
		t.Error(diff)
	}
}

func TestWritersDoNotMixLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "report")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			// Logs share nothing but the file, as processes do.
			log := NewLog(path, "")
			for range 25 {
				if err := log.Fired(Repair{RPC: "ReadResource", Paths: slices.Repeat([]string{"a.long.path"}, 2000)}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	lines := slices.Collect(bytes.Lines(read(t, path)))
	if len(lines) != 200 || slices.ContainsFunc(lines, func(line []byte) bool { return !json.Valid(line) }) {
		t.Errorf("%d lines, not all whole", len(lines))
	}
}

func TestSummary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tally")
	log := NewLog("", path)
	idle, busy := Repair{Rule: "f:2", Verb: "stable"}, Repair{Rule: "f:9", Verb: "ignore"}
	err := errors.Join(log.Matched(idle), log.Matched(busy))
	busy.Type, busy.RPC, busy.Kept = "t_x", "PlanResourceChange", []string{"tags.a"}
	if err = errors.Join(err, log.Fired(busy), log.Fired(busy)); err != nil {
		t.Fatal(err)
	}
	want := []string{
		"ignore (f:9) fired 2 times on t_x",
		"  not in the configuration, and left on the server: tags.a",
		"stable (f:2) had matching resources and never fired",
	}
	if diff := cmp.Diff(want, Summarize(bytes.NewReader(append(read(t, path), `{"rule":"cut o`...)))); diff != "" {
		t.Error(diff)
	}
}
