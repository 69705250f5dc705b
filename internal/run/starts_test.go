package run

import (
	"strings"
	"testing"
)

func TestOnlyALaterProcessOfAWalkNeedsUpstream(t *testing.T) {
	folder := t.TempDir()
	for _, step := range []struct {
		name, line, folder, core, address string
		needs                             bool
	}{
		{"the first process", "-chdir=prod plan", folder, "1", "a.io/b/c", false},
		{"the second", "-chdir=prod plan", folder, "1", "a.io/b/c", true},
		{"the third", "-chdir=prod plan", folder, "1", "a.io/b/c", true},
		{"another provider's first", "-chdir=prod plan", folder, "1", "a.io/b/d", false},
		{"another core's first", "apply", folder, "2", "a.io/b/c", false},
		{"its second", "apply", folder, "2", "a.io/b/c", true},
		{"a console's first", "console", folder, "3", "a.io/b/c", false},
		{"its second", "console", folder, "3", "a.io/b/c", false},
		{"outside a run", "plan", "", "4", "a.io/b/c", false},
		{"outside a run again", "plan", "", "4", "a.io/b/c", false},
		{"after its run has ended", "plan", folder + "/gone", "1", "a.io/b/c", false},
	} {
		if needs := needsUpstream(parseInvocation(strings.Fields(step.line)), step.folder, step.core, step.address); needs != step.needs {
			t.Errorf("%s: %t", step.name, needs)
		}
	}
}
