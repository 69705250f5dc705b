package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/rules"
)

const (
	varRules       = "TFSHIM_RULES"
	varDisable     = "TFSHIM_DISABLE"
	varTrace       = "TFSHIM_TRACE"
	varTraceValues = "TFSHIM_TRACE_VALUES"
	varReport      = "TFSHIM_REPORT"
	varCache       = "TFSHIM_CACHE"
	// varTally is set by `run` for its plugins, not by users.
	varTally      = "TFSHIM_TALLY"
	varConfigFile = "TF_CLI_CONFIG_FILE"
)

// environment is all that tfshim takes from its variables. A path is absolute, or empty if not set.
type environment struct {
	rules       string
	disable     bool
	trace       string
	traceValues bool
	report      string
	tally       string
	cache       cache.Dir

	// dataDir is TF_DATA_DIR as given: a relative one is relative to the root module.
	dataDir    string
	user       install.User
	searchPath []string
	tempDir    string
	// variables is the whole environment, as NAME=VALUE, for the programs that we start.
	variables []string
}

func readEnvironment() environment {
	home, _ := os.UserHomeDir()
	return environment{
		rules:       absolute(os.Getenv(varRules)),
		disable:     isOn(os.Getenv(varDisable)),
		trace:       absolute(os.Getenv(varTrace)),
		traceValues: isOn(os.Getenv(varTraceValues)),
		report:      absolute(os.Getenv(varReport)),
		tally:       os.Getenv(varTally),
		cache:       cacheDir(os.Getenv(varCache)),
		dataDir:     os.Getenv("TF_DATA_DIR"),
		user: install.User{
			Home:          home,
			ConfigFile:    absolute(cmp.Or(os.Getenv(varConfigFile), os.Getenv("TERRAFORM_CONFIG"))),
			AppData:       os.Getenv("APPDATA"),
			XDGConfigHome: os.Getenv("XDG_CONFIG_HOME"),
			XDGDataHome:   os.Getenv("XDG_DATA_HOME"),
			Getenv:        os.Getenv,
		},
		searchPath: filepath.SplitList(os.Getenv("PATH")),
		tempDir:    absolute(os.TempDir()),
		variables:  os.Environ(),
	}
}

func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

func cacheDir(setting string) cache.Dir {
	if setting == "off" {
		return ""
	}
	if setting != "" {
		return cache.Dir(absolute(setting))
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return cache.Dir(filepath.Join(dir, "tfshim"))
	}
	return ""
}

// project returns the root module in dir; "" is the working directory. Links are resolved,
// so that a command and the plugins that core starts for it see the same parent folders.
func (e environment) project(dir string) (install.Project, error) {
	working, err := os.Getwd()
	if err != nil {
		return install.Project{}, err
	}
	if !filepath.IsAbs(dir) {
		// Not filepath.Join, which would cancel ".." against a link.
		dir = working + string(filepath.Separator) + dir
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return install.Project{}, fmt.Errorf("finding the root module: %w", err)
	}
	return install.NewProject(resolved, e.dataDir), nil
}

// loadRules returns the rules that apply to a project, or nil if there is no rules file.
func (e environment) loadRules(project install.Project) (*rules.File, error) {
	if e.rules != "" {
		return rules.Load(e.rules)
	}
	if path, found := rules.Find(project.Dir); found {
		return rules.Load(path)
	}
	// Terragrunt clones a module's repository into its cache, and that repository's root would end the search.
	if unit, _, cached := strings.Cut(project.Dir, string(filepath.Separator)+".terragrunt-cache"+string(filepath.Separator)); cached {
		if path, found := rules.Find(unit); found {
			return rules.Load(path)
		}
	}
	return nil, nil
}

// requireRules is loadRules for a command that has nothing to do without them.
func (e environment) requireRules(project install.Project) (*rules.File, error) {
	file, err := e.loadRules(project)
	if err == nil && file == nil {
		err = fmt.Errorf("there is no .tfshim.hcl in %s or above it; write one, or name it with --rules", project.Dir)
	}
	return file, err
}

// pathValue is a flag that makes its path absolute.
type pathValue struct{ path *string }

func (v pathValue) String() string { return "" }
func (v pathValue) Type() string   { return "path" }

func (v pathValue) Set(path string) error {
	*v.path = absolute(path)
	return nil
}

// rulesFlag gives a command the flag --rules, which overrides the variable in env.
func rulesFlag(cmd *cobra.Command, env *environment) {
	cmd.Flags().Var(pathValue{&env.rules}, "rules", "the rules `FILE` (default: the nearest .tfshim.hcl; also "+varRules+")")
	_ = cmd.MarkFlagFilename("rules", "hcl")
}

// chdirFlag gives a command the flag --chdir, whose value is for environment.project.
func chdirFlag(cmd *cobra.Command) *string {
	dir := cmd.Flags().String("chdir", "", "the root module's `DIR` (default: the working directory)")
	_ = cmd.MarkFlagDirname("chdir")
	return dir
}
