package main

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tfshim/tfshim/internal/lab"
)

// TestScenarios runs each file in testdata under each CLI that it declares. docs/contributing/testing.md lists the commands.
func TestScenarios(t *testing.T) {
	if testing.Short() {
		t.Skip("scenarios run real CLIs and providers")
	}
	suite := newSuite(t)
	for _, file := range suite.files(t) {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(file)
			lab.Check(t, err)
			if trimsAll() {
				archive.Comment = []byte(withTrimmingCompared(string(archive.Comment)))
			}
			for _, spec := range declaredCLIs(string(archive.Comment), os.Getenv("TFSHIM_TEST_CLI")) {
				cli, err := lab.Pinned(spec)
				lab.Check(t, err)
				suite.run(t, archive, cli)
			}
		})
	}
}

// A suite is what scenarios share.
type suite struct {
	lab      *lab.Lab
	clusters clusters
}

func newSuite(t *testing.T) *suite {
	l, err := lab.New()
	lab.Check(t, err)
	s := &suite{lab: l}
	t.Cleanup(s.clusters.close)
	return s
}

func (s *suite) files(t *testing.T) []string {
	dir := filepath.Join(s.lab.Root, "testdata")
	entries, err := os.ReadDir(dir)
	lab.Check(t, err)
	var files []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".txtar" {
			files = append(files, filepath.Join(dir, entry.Name()))
		}
	}
	return files
}

// run runs a scenario in a parallel subtest that is named after the CLI.
func (s *suite) run(t *testing.T, archive *txtar.Archive, cli lab.Tool) {
	script := spellCLI(string(archive.Comment), cli.Command())
	file := filepath.Join(t.TempDir(), cli.Name+"-"+cli.Version+".txtar")
	lab.Check(t, os.WriteFile(file, txtar.Format(&txtar.Archive{Comment: []byte(script), Files: archive.Files}), 0o644))
	testscript.Run(t, testscript.Params{
		Files:               []string{file},
		Cmds:                scenarioCommands(),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup:               func(env *testscript.Env) error { return s.setup(env, cli) },
		Condition:           func(name string) (bool, error) { return isCLI(cli, name) },
	})
}

func (s *suite) setup(env *testscript.Env, cli lab.Tool) error {
	sandbox, err := s.lab.Sandbox(env.WorkDir)
	if err != nil {
		return err
	}
	env.Defer(sandbox.Close)
	// A provider's socket goes in TMPDIR, and a socket's path may be only about 100 bytes long.
	tmp, err := os.MkdirTemp("", "tfshim")
	if err != nil {
		return err
	}
	env.Defer(func() { _ = os.RemoveAll(tmp) })
	env.Vars = append(env.Vars, sandbox.Env()...)
	env.Vars = append(env.Vars, "TMPDIR="+tmp, "MIRROR="+sandbox.Mirror, "PLUGIN_DIR="+sandbox.PluginDir,
		"PLATFORM="+runtime.GOOS+"_"+runtime.GOARCH)
	if trimsAll() {
		env.Setenv("TFSHIM_TRIM", "1")
	}

	current := &scenario{suite: s, t: env.T(), sandbox: sandbox, values: env.Values}
	env.Values[scenarioKey{}] = current
	current.useCLI(cli, env.Setenv)
	tfshim := lab.Tfshim()
	tfshim.Race = os.Getenv("TFSHIM_TEST_RACE") != ""
	return sandbox.AddProgram(tfshim)
}

// A scenario is one run of one file. Each of its methods named CmdSomeName is the script command some-name.
type scenario struct {
	*testscript.TestScript
	suite   *suite
	t       testscript.T
	sandbox *lab.Sandbox
	cli     lab.Tool
	servers []server
	values  map[any]any // what commands keep between calls, each under a key type of its own
}

type scenarioKey struct{}

func scenarioCommands() map[string]func(*testscript.TestScript, bool, []string) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	wordStart := regexp.MustCompile(`([a-z])([A-Z])`)
	for method := range reflect.TypeFor[*scenario]().Methods() {
		name, ok := strings.CutPrefix(method.Name, "Cmd")
		if !ok {
			continue
		}
		command := method.Func.Interface().(func(*scenario, bool, []string))
		commands[strings.ToLower(wordStart.ReplaceAllString(name, "$1-$2"))] = func(ts *testscript.TestScript, neg bool, args []string) {
			current := ts.Value(scenarioKey{}).(*scenario)
			current.TestScript = ts
			command(current, neg, args)
		}
	}
	return commands
}

// usage ends the scenario unless the command was called properly.
func (s *scenario) usage(ok bool, synopsis string) {
	if !ok {
		s.Fatalf("usage: %s", synopsis)
	}
}

// need is Check for an error that may be a missing tool.
func (s *scenario) need(err error) { lab.Check(s.t, err) }

// declaredCLIs reads a script's "# clis:" line. A forced CLI replaces any list that holds the default Terraform: the
// other lists are of bugs and features that only some versions have.
func declaredCLIs(script, forced string) []string {
	clis := []string{"terraform"}
	for line := range strings.Lines(script) {
		if list, ok := strings.CutPrefix(line, "# clis:"); ok {
			clis = strings.Fields(list)
		}
	}
	if forced != "" && slices.Contains(clis, "terraform") {
		return []string{forced}
	}
	return clis
}

// spellCLI makes a script type the command that a user of that CLI would.
func spellCLI(script, command string) string {
	return regexp.MustCompile(`(?m)(\bexec|\s--)( +)terraform( |$)`).ReplaceAllString(script, "${1}${2}"+command+"${3}")
}

// isCLI is the condition [NAME] or [NAME=VERSION].
func isCLI(cli lab.Tool, spec string) (bool, error) {
	_, err := lab.Pinned(spec)
	return spec == cli.Name || spec == cli.String(), err
}
