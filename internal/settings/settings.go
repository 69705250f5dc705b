// Package settings is what tfshim takes from its variables, and the root module and rules file that follow from them.
package settings

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfshim/tfshim/internal/cache"
	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/workdir"
)

// The variables that tfshim reads.
const (
	VarRules       = "TFSHIM_RULES"
	VarDisable     = "TFSHIM_DISABLE"
	VarTrace       = "TFSHIM_TRACE"
	VarTraceValues = "TFSHIM_TRACE_VALUES"
	VarReport      = "TFSHIM_REPORT"
	VarCache       = "TFSHIM_CACHE"
	VarRehearse    = "TFSHIM_REHEARSE"
	VarTrim        = "TFSHIM_TRIM"
	VarAuto        = "TFSHIM_AUTO"
	VarAutoPresets = "TFSHIM_AUTO_PRESETS"
	// VarTally is set by `run` for its plugins, not by users.
	VarTally      = "TFSHIM_TALLY"
	VarConfigFile = "TF_CLI_CONFIG_FILE"
	varReattach   = "TF_REATTACH_PROVIDERS"
)

// Settings is all that tfshim takes from its variables. A path is absolute, or empty if not set.
type Settings struct {
	RulesFile   string
	Disabled    bool
	TraceDir    string
	TraceValues bool
	ReportFile  string
	TallyFile   string
	Cache       cache.Dir
	// Rehearse is "warn", "fail" or, for no rehearsal, empty.
	Rehearse string
	// Trim gives core empty schemas for the types that a command does not use.
	Trim bool
	Auto rules.AutoSwitches

	// dataDir is TF_DATA_DIR as given: a relative one is relative to the root module.
	dataDir    string
	reattached string
	User       install.User
	SearchPath []string
	TempDir    string
	// Variables is the whole environment, as NAME=VALUE, for the programs that we start.
	Variables []string
}

// Read reads the variables of this process.
func Read() Settings {
	return Settings{
		RulesFile:   settingPath(os.Getenv(VarRules)),
		Disabled:    IsOn(os.Getenv(VarDisable)),
		TraceDir:    settingPath(os.Getenv(VarTrace)),
		TraceValues: IsOn(os.Getenv(VarTraceValues)),
		ReportFile:  settingPath(os.Getenv(VarReport)),
		TallyFile:   os.Getenv(VarTally),
		Cache:       cacheDir(os.Getenv(VarCache)),
		Rehearse:    rehearsalOf(os.Getenv(VarRehearse)),
		Trim:        IsOn(os.Getenv(VarTrim)),
		Auto:        rules.AutoSwitches{On: IsOn(os.Getenv(VarAuto)), NoPresets: !IsOn(cmp.Or(os.Getenv(VarAutoPresets), "on"))},
		reattached:  os.Getenv(varReattach),
		dataDir:     os.Getenv("TF_DATA_DIR"),
		User: install.User{
			Home:          homeDir(),
			ConfigFile:    Absolute(cmp.Or(os.Getenv(VarConfigFile), os.Getenv("TERRAFORM_CONFIG"))),
			AppData:       os.Getenv("APPDATA"),
			XDGConfigHome: os.Getenv("XDG_CONFIG_HOME"),
			XDGDataHome:   os.Getenv("XDG_DATA_HOME"),
			Getenv:        os.Getenv,
		},
		SearchPath: filepath.SplitList(os.Getenv("PATH")),
		TempDir:    Absolute(os.TempDir()),
		Variables:  os.Environ(),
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
	return filepath.Join(workdir.OwnDir(Absolute(".")), path)
}

// IsOn reports whether a variable that is a switch is set, and not to a word such as "off".
func IsOn(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(strings.TrimSpace(value)))
}

func rehearsalOf(setting string) string {
	switch {
	case !IsOn(setting):
		return ""
	case strings.EqualFold(strings.TrimSpace(setting), "fail"):
		return "fail"
	}
	return "warn"
}

// Absolute makes a path absolute. An empty path stays empty.
func Absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

func cacheDir(setting string) cache.Dir {
	if IsOn(setting) {
		return cache.Dir(settingPath(setting))
	}
	if setting != "" {
		return ""
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return cache.Dir(filepath.Join(dir, "tfshim"))
	}
	return ""
}
