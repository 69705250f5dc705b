package main

import (
	"strings"
	"testing"
)

func TestDeclaredCLIs(t *testing.T) {
	for _, test := range []struct{ name, script, forced, want string }{
		{"the default is Terraform", "exec true\n", "", "terraform"},
		{"a list is taken as written", "# Why.\n# clis: terraform=1.5.7  opentofu\r\n", "", "terraform=1.5.7 opentofu"},
		{"a forced CLI replaces the default", "exec true\n", "opentofu", "opentofu"},
		{"and a list that holds it", "# clis: terraform opentofu\n", "terraform=1.5.7", "terraform=1.5.7"},
		{"but not a list of particular versions", "# clis: terraform=0.12.31\n", "opentofu", "terraform=0.12.31"},
	} {
		if got := strings.Join(declaredCLIs(test.script, test.forced), " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestOnlyTheCommandIsRespelledForOpenTofu(t *testing.T) {
	for line, want := range map[string]string{
		"! exec terraform plan":                 "! exec tofu plan",
		"exec tfshim run --x -- terraform plan": "exec tfshim run --x -- tofu plan",
		"exec terraform":                        "exec tofu",
		"exec terraform-docs terraform":         "exec terraform-docs terraform",
		"cp terraform.tfstate before":           "cp terraform.tfstate before",
		"cli terraform":                         "cli terraform",
	} {
		if got := spellCLI(line, "tofu"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
