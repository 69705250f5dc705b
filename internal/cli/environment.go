package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/install"
)

const (
	varRules       = "TFSHIM_RULES"
	varDisable     = "TFSHIM_DISABLE"
	varTrace       = "TFSHIM_TRACE"
	varTraceValues = "TFSHIM_TRACE_VALUES"
	varReport      = "TFSHIM_REPORT"
	varCache       = "TFSHIM_CACHE"
	varRehearse    = "TFSHIM_REHEARSE"
	// varTally is set by `run` for its plugins, not by users.
	varTally      = "TFSHIM_TALLY"
	varConfigFile = "TF_CLI_CONFIG_FILE"
	varReattach   = "TF_REATTACH_PROVIDERS"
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
	// rehearse is "warn", "fail" or, for no rehearsal, empty.
	rehearse string

	// dataDir is TF_DATA_DIR as given: a relative one is relative to the root module.
	dataDir    string
	reattached string
	user       install.User
	searchPath []string
	tempDir    string
	// variables is the whole environment, as NAME=VALUE, for the programs that we start.
	variables []string
}

func readEnvironment() environment {
	return environment{
		rules:       settingPath(os.Getenv(varRules)),
		disable:     isOn(os.Getenv(varDisable)),
		trace:       settingPath(os.Getenv(varTrace)),
		traceValues: isOn(os.Getenv(varTraceValues)),
		report:      settingPath(os.Getenv(varReport)),
		tally:       os.Getenv(varTally),
		cache:       cacheDir(os.Getenv(varCache)),
		rehearse:    rehearsalOf(os.Getenv(varRehearse)),
		reattached:  os.Getenv(varReattach),
		dataDir:     os.Getenv("TF_DATA_DIR"),
		user: install.User{
			Home:          homeDir(),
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

// homeDir asks the user database where HOME is not set, as core does.
func homeDir() string {
	if home, err := os.UserHomeDir(); err == nil {
		return home
	}
	if current, err := user.Current(); err == nil {
		return current.HomeDir
	}
	return ""
}

// settingPath makes one of our variables absolute. Terragrunt starts us in a cache that it may delete, so there the unit counts.
func settingPath(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(install.OwnDir(absolute(".")), path)
}

func isOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
}

func rehearsalOf(setting string) string {
	switch {
	case !isOn(setting):
		return ""
	case strings.EqualFold(strings.TrimSpace(setting), "fail"):
		return "fail"
	}
	return "warn"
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
		return cache.Dir(settingPath(setting))
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return cache.Dir(filepath.Join(dir, "tfshim"))
	}
	return ""
}

// project returns the root module in dir or, for a Terragrunt unit, the one in its cache.
func (e environment) project(dir string) (install.Project, error) {
	project, err := e.projectAt(dir)
	if err != nil || project.Initialized() {
		return project, err
	}
	if cached, found := install.UnitProject(project.Dir, e.dataDir); found {
		return cached, nil
	}
	return project, nil
}

// projectAt returns the root module of a core that runs in dir; "" is the working directory. Links are resolved,
// so that a command and the plugins that core starts for it see the same parent folders.
func (e environment) projectAt(dir string) (install.Project, error) {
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
