package contract_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tfshim/tfshim/internal/contract"
	"github.com/tfshim/tfshim/internal/lab"
	"github.com/tfshim/tfshim/internal/lab/script"
)

const scriptedAddress = "registry.terraform.io/tfshim/scripted"

// rootModule gives generated configurations their local.zero.
const rootModule = `
terraform {
  required_providers {
    scripted = { source = "` + scriptedAddress + `" }
  }
}
resource "terraform_data" "zero" { input = 0 }
locals { zero = terraform_data.zero.output }
`

// core is a real Terraform or OpenTofu with the scripted provider installed.
type core struct {
	sandbox *lab.Sandbox
	command string
}

// An outcome is what core did with one resource in one command.
type outcome struct {
	action  contract.Action
	errors  []diagnostic
	plans   []script.Call
	applied bool
}

type diagnostic struct{ Severity, Summary, Detail string }

func startCore(t *testing.T, l *lab.Lab, tool lab.Tool) *core {
	sandbox, err := l.Sandbox(t.TempDir())
	lab.Check(t, err)
	t.Cleanup(sandbox.Close)
	lab.Check(t, sandbox.AddTool(tool.String()))
	provider, err := l.Build(lab.Fixture("scripted"))
	lab.Check(t, err)
	_, err = sandbox.AddProvider(provider, scriptedAddress, "1.0.0")
	lab.Check(t, err)
	c := &core{sandbox, tool.Command()}
	c.write(t, "main.tf", []byte(rootModule))
	if output, err := sandbox.Command(c.command, "init").CombinedOutput(); err != nil {
		t.Fatalf("init: %v\n%s", err, output)
	}
	return c
}

// plan starts afresh with these resources. It leaves a saved plan only if core accepts them all.
func (c *core) plan(t *testing.T, trials []*trial) map[string]*outcome {
	type instance struct {
		Attributes struct{} `json:"attributes"`
	}
	type resource struct {
		Mode      string      `json:"mode"`
		Type      string      `json:"type"`
		Name      string      `json:"name"`
		Provider  string      `json:"provider"`
		Instances [1]instance `json:"instances"`
	}
	// The state needs no attributes, since the provider's upgrade supplies them.
	state := struct {
		Version   int        `json:"version"`
		Lineage   string     `json:"lineage"`
		Resources []resource `json:"resources"`
	}{Version: 4, Lineage: "differential"}
	config, replies := []byte(rootModule), script.Script{}
	for _, trial := range trials {
		replies[trial.typeName()] = trial.script(t, trial.plan)
		if !trial.delete {
			config = fmt.Appendf(config, "resource %q \"it\" {\n%s}\n", trial.typeName(), trial.body)
		}
		if !trial.state.IsNull() {
			state.Resources = append(state.Resources,
				resource{Mode: "managed", Type: trial.typeName(), Name: "it", Provider: fmt.Sprintf("provider[%q]", scriptedAddress)})
		}
	}
	c.write(t, "main.tf", config)
	c.write(t, "terraform.tfstate", toJSON(t, state))
	return c.run(t, replies, "plan", "-json", "-out=saved")
}

func (c *core) apply(t *testing.T, trials []*trial) map[string]*outcome {
	replies := script.Script{}
	for _, trial := range trials {
		replies[trial.typeName()] = trial.script(t, trial.replan)
	}
	return c.run(t, replies, "apply", "-json", "saved")
}

// run returns the outcomes by resource type. Core goes on past a failed resource, so one command judges them all.
func (c *core) run(t *testing.T, replies script.Script, args ...string) map[string]*outcome {
	c.write(t, script.File, toJSON(t, replies))
	c.write(t, script.CallsFile, nil)
	cmd := c.sandbox.Command(c.command, args...)
	var stderr strings.Builder
	cmd.Stderr, cmd.Env = &stderr, append(cmd.Env, "TF_LOG_SDK=off")
	output, err := cmd.Output()
	if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 || stderr.Len() > 0 {
		t.Fatalf("%s: %v\n%s", args[0], err, &stderr)
	}
	outcomes := map[string]*outcome{}
	for name := range replies {
		outcomes[name] = &outcome{action: contract.NoOp}
	}
	readMessages(t, output, outcomes)
	calls, err := os.ReadFile(filepath.Join(c.sandbox.Dir, script.CallsFile))
	lab.Check(t, err)
	for _, call := range fromJSONLines[script.Call](t, calls) {
		if o := outcomes[call.Type]; call.Apply {
			o.applied = true
		} else {
			o.plans = append(o.plans, call)
		}
	}
	return outcomes
}

func readMessages(t *testing.T, output []byte, outcomes map[string]*outcome) {
	type message struct {
		Type       string
		Diagnostic diagnostic
		Change     struct {
			Action   contract.Action
			Resource struct {
				Type string `json:"resource_type"`
			}
		}
	}
	typeName := regexp.MustCompile(`scripted_seed\d+`)
	for _, m := range fromJSONLines[message](t, output) {
		if o := outcomes[m.Change.Resource.Type]; o != nil && m.Type == "planned_change" {
			o.action = m.Change.Action
		}
		if m.Diagnostic.Severity != "error" {
			continue
		}
		o := outcomes[typeName.FindString(m.Diagnostic.Summary+m.Diagnostic.Detail)]
		if o == nil {
			t.Fatalf("an error that names no resource: %+v", m.Diagnostic)
		}
		o.errors = append(o.errors, m.Diagnostic)
	}
}

func (c *core) write(t *testing.T, name string, content []byte) {
	lab.Check(t, os.WriteFile(filepath.Join(c.sandbox.Dir, name), content, 0o600))
}

func toJSON[T any](t *testing.T, value T) []byte {
	text, err := json.Marshal(value)
	lab.Check(t, err)
	return text
}

func fromJSONLines[T any](t *testing.T, text []byte) []T {
	var values []T
	for line := range bytes.Lines(text) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatalf("%v: %s", err, line)
		}
		values = append(values, value)
	}
	return values
}
