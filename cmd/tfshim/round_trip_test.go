package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfshim/tfshim/internal/lab"
)

// noRoundTrip holds the scenarios that explain cannot repair by itself, with what it must say instead.
func noRoundTrip() map[string]string {
	const lostWrite = "the write may have been lost"
	return map[string]string{
		"align":                  "align {}",
		"google-conditional":     "align {}",
		"combined-recovery":      lostWrite,
		"combined-replacement":   lostWrite,
		"kubernetes-manifest":    lostWrite,
		"unreturned":             lostWrite,
		"empty-blocks":           "If the two mean the same there, add: empty_blocks { paths = [backup] }",
		"kubernetes-sidecar":     onlyDrift,
		"kubernetes-shared-data": "which is sensitive, so they are not named here",
		"edit-documents":         "it must name a key there, and those are masked",
		"read-again":             "read_again {}",
		"read-again-sdk":         "read_again {}",
		"replace":                "replace { if_unknown = [content] }",
		"equivalent-whole":       "with paths = [privileges], whole = true",
		"on-plan-error":          "own error",
	}
}

// repairedFromLog lists the scenarios whose log alone gives rules to which the trace has nothing to add.
func repairedFromLog() []string {
	return []string{
		"alpha-custom-resources", "aws-tags-all", "google-block-count", "google-node-pool-defaults", "helm-chart-bump", "ignore-no-resend", "ignore-values",
		"postpone", "postpone-crd", "postpone-unknown-input", "read-back", "time-rotating", "time-unknown-input",
	}
}

// onlyDrift is the one reason that is no failure, and so goes with exit code 0.
const onlyDrift = "One plan cannot tell a real change from a diff that never ends"

// onlyByPreset is the scenario whose one plan looks like drift to replay, which tries no presets.
const onlyByPreset = "document-aws-auth"

// needsValues is the scenario whose rule must quote a value.
const needsValues = "ignore-items"

// TestRoundTrips takes each scenario up to the step where the provider's bug shows, with a trace and no rules.
// With the rules that explain writes, the apply must then pass and leave an empty plan.
func TestRoundTrips(t *testing.T) {
	if testing.Short() {
		t.Skip("round trips run real CLIs and providers")
	}
	suite, unseen := newSuite(t), noRoundTrip()
	for _, file := range suite.files(t) {
		name := strings.TrimSuffix(filepath.Base(file), ".txtar")
		archive, err := txtar.ParseFile(file)
		lab.Check(t, err)
		script, ok := roundTrip(string(archive.Comment), unseen[name], slices.Contains(repairedFromLog(), name))
		if !ok {
			continue
		}
		if delete(unseen, name); name == needsValues {
			script = "env TFSHIM_TRACE_VALUES=1\n" + script
		}
		if name == onlyByPreset {
			// Replay owes no verdict on drift, so what must see this failure is explain, which has to name the preset.
			script = strings.Replace(script, "! exec tfshim replay trace\n", "", 1) + "grep kubernetes/aws-auth written.hcl\n"
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cli, err := lab.Pinned(declaredCLIs(string(archive.Comment), os.Getenv("TFSHIM_TEST_CLI"))[0])
			lab.Check(t, err)
			for i := range archive.Files {
				if archive.Files[i].Name == ".tfshim.hcl" {
					archive.Files[i].Name = "setup.hcl"
				}
			}
			suite.run(t, &txtar.Archive{Comment: []byte(script), Files: archive.Files}, cli)
		})
	}
	for name := range unseen {
		t.Errorf("%s is listed as an exception, and is no scenario with a breaks step", name)
	}
}

// roundTrip rewrites a scenario's script. The scenario's own rules, as setup.hcl, serve only the steps that prepare the bug.
func roundTrip(script, instead string, fromLog bool) (string, bool) {
	lines := strings.Split(script, "\n")
	starting := func(from int, prefix string) int {
		return from + slices.IndexFunc(lines[from:], func(line string) bool { return strings.HasPrefix(line, prefix) })
	}
	at := starting(0, "breaks ")
	if at < 0 {
		return "", false
	}
	const traced = "exec tfshim run --trace trace -- terraform "
	repaired := starting(at, "exec tfshim ")
	step := regexp.MustCompile(`^breaks ('[^']*'|\S+) (\w+)(.*)`).FindStringSubmatch(lines[at])
	text, command, arguments := step[1], step[2], step[3]

	var out []string
	for _, line := range lines[:at] {
		line = strings.Replace(line, "exec tfshim run -- ", "exec tfshim run --rules setup.hcl --trace trace -- ", 1)
		out = append(out, regexp.MustCompile(`^exec terraform (plan|apply)`).ReplaceAllString(line, traced+"$1"))
		// Where the CLI has no dev_overrides, the scenario's way of wrapping the provider comes forward.
		if strings.HasPrefix(line, "exec terraform init") && strings.HasPrefix(lines[repaired], "exec tfshim wrap") {
			out = append(out, lines[repaired:starting(repaired, "exec terraform init")+1]...)
		}
	}
	out = append(out, "! "+traced+command+arguments, "says "+text, "save-output failed.log")
	// These lines check the failure and clean up after it. Further runs of the bare provider are left out.
	bare := false
	for _, line := range lines[at+1 : repaired] {
		bare = strings.HasPrefix(line, "! exec terraform") || bare && strings.HasPrefix(line, "says ")
		if !bare {
			out = append(out, line)
		}
	}

	out = append(out, "explains-log failed.log")
	if instead != "" {
		explain := "! exec tfshim explain trace"
		if instead == onlyDrift {
			explain = strings.TrimPrefix(explain, "! ")
		}
		return strings.Join(append(out, explain, "says '"+instead+"'", "! says unreturned", ""), "\n"), true
	}
	if fromLog {
		out = append(out, "exec tfshim explain failed.log --rules log.hcl --write", "exec tfshim explain trace --rules log.hcl", "says 'nothing to add'")
	}
	arguments = regexp.MustCompile(` (plan|-auto-approve|-detailed-exitcode)\b`).ReplaceAllString(arguments, "")
	return strings.Join(append(out,
		"! exec tfshim replay trace",
		"exec tfshim explain trace --write",
		"! grep unreturned .tfshim.hcl",
		"cp .tfshim.hcl written.hcl",
		"exec tfshim explain trace --write",
		"cmp .tfshim.hcl written.hcl",
		"exec tfshim run -- terraform apply -auto-approve"+arguments,
		"exec tfshim run -- terraform plan -detailed-exitcode"+regexp.MustCompile(` -replace=\S+`).ReplaceAllString(arguments, ""),
		"",
	), "\n"), true
}
