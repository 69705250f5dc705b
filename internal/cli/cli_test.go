package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/install"
)

func TestExitCodes(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, test := range []struct {
		line string
		code int
		says string
	}{
		{"--help", exitOK, "tfshim run -- terraform apply"},
		{"version --json", exitOK, `"platform"`},
		{"completion bash", exitOK, "__start_tfshim"},
		{"completion csh", exitUsage, `unknown command "csh"`},
		{"doktor", exitUsage, "doctor"},
		{"run", exitUsage, "name the command"},
		{"run --trase x -- terraform", exitUsage, "unknown flag"},
		{"run --trace-values -- terraform", exitUsage, "needs --trace"},
		{"run --rehearse=always -- terraform", exitUsage, "--rehearse=fail"},
		{"report", exitUsage, "at least 1"},
		{"report missing", exitProblem, "neither missing nor missing.seen"},
		{"run -- terragrunt apply", exitUsage, "Put a link"},
		{"run -- terraform plan", exitProblem, "no program named terraform"},
		{"install --cli pulumi", exitUsage, "write terraform or tofu"},
		{"install", exitProblem, "there is no .tfshim.hcl"},
		{"wrap binary", exitUsage, "go together"},
		{"wrap binary --out dir --all", exitUsage, "none of the others"},
		{"wrap binary --out dir", exitProblem, "must be named terraform-provider-TYPE"},
		{"wrap", exitProblem, "Run `init` first"},
		{"doctor --json", exitProblem, `"ok": false`},
	} {
		t.Run(test.line, func(t *testing.T) {
			var output strings.Builder
			root := rootCommand(environment{})
			root.SetOut(&output)
			root.SetErr(&output)
			if code := execute(root, strings.Fields(test.line)); code != test.code || !strings.Contains(output.String(), test.says) {
				t.Errorf("got %d, want %d and %q in:\n%s", code, test.code, test.says, &output)
			}
		})
	}
}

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
			if err != nil || call.core(nil) != install.OpenTofu || call.dir != test.dir ||
				call.installsProviders() != test.installs || call.startsProviders() != test.starts {
				t.Errorf("got %+v, %v", call, err)
			}
		})
	}
}
