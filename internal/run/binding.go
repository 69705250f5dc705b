package run

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/savedplan"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/wire"
	"github.com/tfshim/tfshim/internal/workdir"
)

// varStartedUnder is set by `run` for its plugins, not by users.
const varStartedUnder = "TFSHIM_STARTED_UNDER"

// checkSavedPlan fails if the command applies a plan that was made under other rules. file may be nil.
// It also says whether the command applies a saved plan at all.
func checkSavedPlan(env settings.Settings, call invocation, project workdir.Project, file *rules.File) (applies bool, err error) {
	for _, path := range call.possiblePlans(project.Dir, env.User.Getenv) {
		bindings, isPlan, err := savedplan.Bindings(path)
		if err != nil {
			return true, err
		}
		for _, binding := range bindings {
			if err := binding.Check(env.DigestOf(file, binding.Provider)); err != nil {
				return true, fmt.Errorf("%s was not applied: %w. %s. Make the plan again, or apply it under the rules that made it",
					path, err, whichRules(env, project, file, binding))
			}
		}
		applies = applies || isPlan
	}
	return applies, nil
}

func whichRules(env settings.Settings, project workdir.Project, file *rules.File, saved wire.Binding) string {
	switched := env
	switched.Auto.On = !env.Auto.On
	switch isAutoAlone := switched.DigestOf(file, saved.Provider) == saved.Rules; {
	case env.Disabled:
		return settings.VarDisable + " is set"
	case isAutoAlone && env.Auto.On:
		return "It was made without --auto or " + settings.VarAuto
	case isAutoAlone:
		return "It was made with --auto or " + settings.VarAuto
	case file == nil:
		return fmt.Sprintf("There is no %s in %s or above it", rules.FileName, project.OwnDir())
	}
	return "The rules come from " + file.Path
}

// startedUnder tells the plugins under which rules `run` started a command of core's. The zero value says that `run` checked nothing.
type startedUnder struct {
	// Dir is the root module. A provisioner may start core in another.
	Dir string `json:"dir"`
	// Digests holds the digest of each locked provider's rules, by address.
	Digests map[string]string `json:"digests"`
	// Constrained are the providers whose version constraints `run` has checked, so that their plugins need not.
	Constrained []string `json:"constrained"`
}

// variable returns NAME=VALUE. The zero value is passed on too, or a run inside a provisioner would inherit the outer run's value.
func (s startedUnder) variable() string {
	// Strings always encode.
	text, _ := json.Marshal(s)
	return varStartedUnder + "=" + string(text)
}

// inheritedStart returns what the `run` around this plugin has passed on, if there is one for this root module.
func inheritedStart(env settings.Settings, project workdir.Project) startedUnder {
	var started startedUnder
	if json.Unmarshal([]byte(env.User.Getenv(varStartedUnder)), &started) != nil || started.Dir != project.Dir {
		return startedUnder{}
	}
	return started
}

// bindSaved returns what to call once core has ended, to bind any plan that it has saved by then.
// Core's exit code would not tell: `plan -help` succeeds and leaves an old plan, and a failed plan may be saved.
func (s startedUnder) bindSaved(call invocation, getenv func(string) string) func() error {
	var paths []string
	if s.Dir != "" {
		paths = call.plansToSave(s.Dir, getenv)
	}
	before := map[string]os.FileInfo{}
	for _, path := range paths {
		before[path], _ = os.Stat(path)
	}
	return func() error {
		for _, path := range slices.DeleteFunc(paths, func(path string) bool { return isUntouched(path, before[path]) }) {
			if err := savedplan.Bind(path, s.Digests); err != nil {
				return fmt.Errorf("do not apply %s, since tfshim could not note in the file which rules made the plan: %w", path, err)
			}
		}
		return nil
	}
}

func isUntouched(path string, before os.FileInfo) bool {
	now, err := os.Stat(path)
	if err != nil || before == nil {
		return false
	}
	return now.ModTime().Equal(before.ModTime()) && now.Size() == before.Size()
}
