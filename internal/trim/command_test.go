package trim

import (
	"archive/zip"
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mattn/go-shellwords"

	"github.com/tfshim/tfshim/internal/workdir"
)

const (
	oneType   = `resource "shop_config" "a" {}`
	manifest  = ".terraform/modules/modules.json"
	dataState = ".terraform/terraform.tfstate"
)

func stateWith(name string) string { return `{"version": 4, "resources": [{"type": "` + name + `"}]}` }

func zipOf(t *testing.T, entries map[string]string) string {
	var text bytes.Buffer
	archive := zip.NewWriter(&text)
	for name, contents := range entries {
		entry, err := archive.Create(name)
		if err == nil {
			_, err = entry.Write([]byte(contents))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// commandIn writes a root module. Its file named core, if there is one, plays Terraform.
func commandIn(t *testing.T, line string, files map[string]string) Command {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	words := strings.Fields(line)
	return Command{Program: filepath.Join(dir, "core"), Subcommand: words[0], Args: words[1:], Project: workdir.NewProject(dir, "")}
}

func TestWhichTypesAreInUse(t *testing.T) {
	plan := zipOf(t, map[string]string{
		"tfconfig/m-child/main.tf": `data "shop_saved" "a" {}`, "tfstate": stateWith("shop_state"), "tfstate-prev": stateWith("shop_vanished"),
	})
	for _, test := range []struct {
		name, line string
		files      map[string]string
		want       string
	}{
		{"no state is no obstacle", "plan", map[string]string{"a.tf": oneType}, "shop_config"},
		{"nor is the empty file of a lock", "plan", map[string]string{"a.tf": oneType, stateFile: ""}, "shop_config"},
		{"a longer word is another type", "validate", map[string]string{"a.tf": `resource "shop_config_v2" "a" {}`}, ""},
		{"a label needs no quotes or spaces", "validate", map[string]string{"a.tf": "\uFEFFresource/**/shop_config/**/a{}\r\n"}, "shop_config"},
		{"a long escape is a letter", "validate", map[string]string{"a.tf": `resource "shop\U0000005Fconfig" "a" {}`}, "shop_config"},
		{"a module that is gone is no obstacle", "validate", map[string]string{"a.tf": oneType, manifest: `{"Modules": [{"Dir": "gone"}]}`}, "shop_config"},
		{"a query file counts", "validate -query", map[string]string{"a.tfquery.hcl": `list "shop_config" "a" {}`}, "shop_config"},
		{"other files do not", "validate", map[string]string{"a.tf.bak": oneType, "a.tfvars": oneType, "sub.tf/a.tf": oneType}, ""},
		{
			"the last -state counts", "plan -state=a --state b",
			map[string]string{"a": stateWith("shop_saved"), "b": stateWith("shop_state"), stateFile: stateWith("shop_vanished")}, "shop_state",
		},
		{"a flag's value is no flag", "plan -var -state=a", map[string]string{"a": stateWith("shop_saved"), stateFile: stateWith("shop_state")}, "shop_state"},
		{"a saved plan has its own", "apply -- -plan", map[string]string{"a.tf": oneType, "-plan": plan}, "shop_saved shop_state shop_vanished"},
	} {
		t.Run(test.name, func(t *testing.T) {
			types, err := commandIn(t, test.line, test.files).TypesInUse(t.Context())
			kept := slices.DeleteFunc([]string{"shop_config", "shop_saved", "shop_state", "shop_vanished"}, func(name string) bool { return !types.Keeps(name) })
			if got := strings.Join(kept, " "); got != test.want || err != nil {
				t.Errorf("got %q and %v, want %q", got, err, test.want)
			}
		})
	}
}

func TestANameThatIsNotOneWordIsKept(t *testing.T) {
	for _, name := range []string{"external", "my-shop_thing", "café_thing"} {
		if !(Types{}).Keeps(name) {
			t.Errorf("%s is trimmed", name)
		}
	}
}

func TestWhatCannotBeReadStopsTheTrimmingAndIsNotQuoted(t *testing.T) {
	const secret = "hunter2"
	remote := `{"backend": {"type": "s3", "config": {"path": 1}}}`
	for _, test := range []struct {
		name, line string
		files      map[string]string
		want       string
	}{
		{"a flag that is newer than this build", "plan -newer value", nil, "an argument that tfshim does not know"},
		{"a plan that is no zip", "apply plan", map[string]string{"plan": secret}, "the saved plan"},
		{"a plan with no state", "apply plan", map[string]string{"plan": zipOf(t, map[string]string{"tfconfig/a.tf": oneType})}, "the saved plan"},
		{"a damaged list of modules", "validate", map[string]string{manifest: "{"}, "modules.json"},
		{"a damaged note of the backend", "plan", map[string]string{dataState: secret}, "in a format"},
		{"the cloud backend", "apply", map[string]string{dataState: `{"backend": {"type": "cloud"}}`}, "needs schemas to save state"},
		{"a state store", "plan", map[string]string{dataState: `{"state_store": {"type": "shop_store"}}`}, "a provider stores the state"},
		{"a failed pull", "plan", map[string]string{dataState: remote, "core": "#!/bin/sh\necho " + secret + " >&2; exit 1"}, "`core state pull` failed"},
		{"a newer state", "plan", map[string]string{dataState: remote, "core": "#!/bin/sh\necho '{\"version\": 5}'"}, "the state is in a format"},
		{"a pull that prints more than state", "plan", map[string]string{dataState: remote, "core": "#!/bin/sh\necho " + secret}, "the state is in a format"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.files["core"] != "" && runtime.GOOS == "windows" {
				t.Skip("core is a shell script")
			}
			types, err := commandIn(t, test.line, test.files).TypesInUse(t.Context())
			if types != nil || err == nil {
				t.Fatalf("got %v and %v", types, err)
			}
			if !strings.Contains(err.Error(), test.want) || strings.Contains(err.Error(), secret) {
				t.Errorf("got %q, want %q", err, test.want)
			}
		})
	}
}

func TestAPullGetsItsVariablesWholeAndOnNoCommandLine(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("core is a shell script")
	}
	const given = "phrase=it's \"$HOME\" `id` \\ ;\n-state=other"
	command := commandIn(t, "plan", map[string]string{
		dataState: `{"backend": {"type": "s3"}}`,
		"core":    "#!/bin/sh\necho \"$@\" >arguments\nprintf %s \"$TF_CLI_ARGS_state_pull\" >variable\ntest -s variable",
	})
	command.Args = []string{"-var", given, "-parallelism=2", "-var=size=5"}
	if _, err := command.TypesInUse(t.Context()); err != nil {
		t.Fatal(err)
	}
	if arguments, _ := os.ReadFile(command.path("arguments")); string(arguments) != "state pull\n" {
		t.Errorf("the command line is %q", arguments)
	}
	variable, _ := os.ReadFile(command.path("variable"))
	if words, err := shellwords.Parse(string(variable)); !slices.Equal(words, []string{"-var=" + given, "-var=size=5"}) {
		t.Errorf("core reads %q and %v", words, err)
	}
}

func TestAllPluginsOfACommandGoByOneDecision(t *testing.T) {
	file := filepath.Join(t.TempDir(), "decisions", "core")
	if (&Decision{File: file}).Made() != nil {
		t.Error("a plugin refuses calls although no schema was trimmed")
	}
	names := []string{"shop_a", "shop_b", "shop_c", "shop_d"}
	made := make([]Types, len(names))
	var plugins sync.WaitGroup
	for i, name := range names {
		decision := &Decision{File: file, Command: commandIn(t, "validate", map[string]string{"a.tf": name})}
		plugins.Go(func() { made[i] = decision.Make(t.Context()) })
	}
	plugins.Wait()
	later := (&Decision{File: file}).Made()
	if len(later) != 1 || slices.ContainsFunc(made, func(types Types) bool { return !maps.Equal(types, later) }) {
		t.Errorf("the plugins made %v, and a later one reads %v", made, later)
	}
}

func TestADecisionThatCannotBeSharedTrimsNothing(t *testing.T) {
	decision := &Decision{File: filepath.Join(t.TempDir(), "gone", "decisions", "core"), Command: commandIn(t, "validate", nil)}
	if types := decision.Make(t.Context()); types != nil {
		t.Errorf("got %v", types)
	}
}
