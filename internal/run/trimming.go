package run

import (
	"path/filepath"

	"github.com/tfshim/tfshim/internal/install"
	"github.com/tfshim/tfshim/internal/parent"
	"github.com/tfshim/tfshim/internal/settings"
	"github.com/tfshim/tfshim/internal/trim"
	"github.com/tfshim/tfshim/internal/workdir"
)

// trimmingFolder is in the session's folder. The plugins share their decisions in it.
const trimmingFolder = "trimming"

// trims reports whether a command of core's gets trimmed schemas. The kill switch turns that off too.
func trims(env settings.Settings, call invocation) bool {
	return env.Trim && !env.Disabled && len(call.words) > 0 && trim.Serves(call.words[0])
}

// Trimming returns nil where core gets every schema. Each core has a decision of its own,
// since a script or a provisioner can start several under one `run`.
func (c Core) Trimming(env settings.Settings, project workdir.Project) *trim.Decision {
	folder, call := env.User.Getenv(varSession), c.call
	if folder == "" || !trims(env, call) || !c.identified {
		return nil
	}
	return &trim.Decision{File: filepath.Join(folder, trimmingFolder, c.identity), Command: trim.Command{
		Program:    parent.Program(),
		Subcommand: call.words[0],
		Args:       call.argsOf(call.words[0], env.User.Getenv),
		Variables:  env.Variables,
		Project:    project,
		Workspace:  env.User.Getenv("TF_WORKSPACE"),
	}}
}

func (r runner) tellOfTrimming(session *install.Session) {
	for _, obstacle := range trim.Obstacles(session.File(trimmingFolder)) {
		r.say("no schema was trimmed: %s", obstacle)
	}
}
