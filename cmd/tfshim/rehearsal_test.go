package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfshim/tfshim/internal/lab"
)

// TestRehearsals takes each scenario whose re-plan fails up to that step. A rehearsal must then predict the failure,
// and predict none under the scenario's rules.
func TestRehearsals(t *testing.T) {
	if testing.Short() {
		t.Skip("rehearsals run real CLIs and providers")
	}
	// Here the re-plan that fails is a consumer's, over a value that its producer changes only in Apply.
	const notItsOwn = "computed-block"
	failing := regexp.MustCompile(`(?m)^breaks '(?:Provider produced inconsistent final plan'|.*'(?: apply plan\nsays 'Provider produced inconsistent final plan')) ?(?:apply (?:plan|-auto-approve)(.*))?`)
	suite, found := newSuite(t), 0
	for _, file := range suite.files(t) {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		archive, err := txtar.ParseFile(file)
		lab.Check(t, err)
		script := string(archive.Comment)
		step := failing.FindStringSubmatch(script)
		if step == nil || name == notItsOwn {
			continue
		}
		found++
		before, after, _ := strings.Cut(script, step[0])
		plan := "exec tfshim run -- terraform plan" + step[1]
		// Where the CLI has no dev_overrides, the scenario's way of wrapping the provider comes forward.
		if wrap := regexp.MustCompile(`(?m)^exec tfshim wrap(?s:.*?)^exec terraform init.*\n`).FindString(after); wrap != "" {
			before, plan = before+wrap, "exec terraform plan"+step[1]
		}
		archive.Comment = []byte(before + strings.Join([]string{
			"env TFSHIM_REHEARSE=fail", plan,
			"env TFSHIM_DISABLE=1", "! " + plan, "says 'tfshim predicts an inconsistent final plan'", "",
		}, "\n"))
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cli, err := lab.Pinned(declaredCLIs(script, os.Getenv("TFSHIM_TEST_CLI"))[0])
			lab.Check(t, err)
			suite.run(t, archive, cli)
		})
	}
	if found == 0 {
		t.Error("no scenario has a re-plan that fails")
	}
}
