package normalize_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// The engine and the project's packages below it may import only what computes. A library's own imports are its affair.
func TestTheEngineIsPure(t *testing.T) {
	listed, err := exec.Command("go", "list", "-deps", "-f", `{{if and .Module .Module.Main}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	impure := regexp.MustCompile(`^(context|os|net|log|syscall)\b|rand\b|grpc|protobuf|/hcl|msgpack|/internal/(wire|rules|repair)$`)
	for line := range strings.Lines(strings.TrimSpace(string(listed))) {
		paths := strings.Fields(line)
		for _, imported := range paths {
			// net/netip only reads and writes the text of an address.
			if impure.MatchString(imported) && imported != "net/netip" {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
	if !strings.Contains(string(listed), "/internal/walk ") {
		t.Errorf("go list did not show the engine's dependencies:\n%s", listed)
	}
}
