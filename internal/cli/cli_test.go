package cli

import (
	"strings"
	"testing"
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
