package run

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/modules"
	"github.com/tfshim/tfshim/internal/rules"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/workdir"
)

// preflight makes the checks that must pass before core starts. session is nil where no provider is overridden.
// A script is not checked here, since its arguments are not core's. The link or the plugin checks each command in the script.
func (r runner) preflight(call invocation, session *install.Session) (startedUnder, error) {
	if !call.isCore() || !call.runsConfiguration() {
		return startedUnder{}, nil
	}
	project, err := r.env.ProjectAt(call.dir)
	if err != nil {
		return startedUnder{}, err
	}
	locked, err := project.Locked()
	if err != nil {
		return startedUnder{}, err
	}
	file, err := r.env.LoadRules(project)
	if err != nil && !r.env.Disabled {
		return startedUnder{}, err
	}
	started := startedUnder{Dir: project.Dir, Digests: map[string]string{}}
	for _, address := range settings.AddressesOf(locked) {
		started.Digests[address] = r.env.DigestOf(file, address)
	}
	saved, err := checkSavedPlan(r.env, call, project, file)
	// A saved plan has its own copy of the configuration, which was checked when the plan was made.
	if err != nil || saved || session == nil {
		return started, err
	}
	started.Constrained = session.StandsInFor
	return started, modules.CheckConstraints(project, started.Constrained)
}

// Preflight is the plugin's part of the checks, for the ways in that start core without us. self is argv[0].
//
// With a refusal the plugin gives no schema, so that core stops before any provider writes.
// With an objection the plugin still gives its schema, so that commands such as `show` work.
func (c Core) Preflight(env settings.Settings, project workdir.Project, file *rules.File, self, address string) (objection, refusal error) {
	call, known := c.call, c.hasArgs
	started := inheritedStart(env, project)
	digest, inRun := started.Digests[address]
	if inRun && digest != env.DigestOf(file, address) {
		return nil, fmt.Errorf("the rules for %s have changed since this command started, so its plan no longer holds. Run the command again", address)
	}
	saved, err := checkSavedPlan(env, call, project, file)
	if err != nil {
		return nil, err
	}
	// A wrap under other rules is always an objection if a plan file is saved or applied. Otherwise there are two exceptions:
	// the kill switch must work without a new wrap, and under `run` a change of rules has been caught above.
	planFile := !known || saved || len(call.plansToSave(project.Dir, env.User.Getenv)) > 0
	if planFile || !env.Disabled && !inRun {
		objection = project.CheckWrap(self, address, env.DigestOf(file, address))
	}
	checked := saved || slices.Contains(started.Constrained, address) || !project.StandsInForLocked(self)
	if checked || known && !call.runsConfiguration() {
		return objection, nil
	}
	return errors.Join(objection, modules.CheckConstraints(project, []string{address})), nil
}
