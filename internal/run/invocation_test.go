package run

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/workdir"
)

func TestInvocation(t *testing.T) {
	bin := t.TempDir()
	tofu := filepath.Join(bin, "tofu")
	if err := os.WriteFile(tofu, nil, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(tofu, filepath.Join(bin, "terraform")); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		line, dir        string
		installs, starts bool
	}{
		{"-chdir=init plan", "init", false, true},
		{"-chdir=prod init -upgrade", "prod", true, true},
		{"--chdir=prod plan", "prod", false, true},
		{"-chdir init plan", "init", false, true},
		{"--chdir prod init", "prod", true, true},
		{"plan -chdir=prod", "prod", false, true},
		{"-chdir", "", false, false},
		{"apply init", "", false, true},
		{"providers lock", "", true, true},
		{"providers schema -json", "", false, true},
		{"a-subcommand-of-the-future", "", false, true},
		{"login", "", false, false},
		{"-version", "", false, false},
	} {
		t.Run(test.line, func(t *testing.T) {
			call, err := newInvocation("terraform", strings.Fields(test.line), []string{bin})
			if err != nil || call.core(nil) != workdir.OpenTofu || call.dir != test.dir ||
				call.installsProviders() != test.installs || call.startsProviders() != test.starts {
				t.Errorf("got %+v, %v", call, err)
			}
		})
	}
}
